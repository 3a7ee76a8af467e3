import type { Engine } from '@cadastre/lake/query/engine';
import { computedOnce, MANY_TESTS } from '@cadastre/lake/query/select';
import { unionRelation } from '@cadastre/lake/query/union';
import type { Reads } from './references.ts';

/** A `SELECT` of the rows of one table's assets, as suits the statement that reads it. */
export async function tableRelation(
  engine: Engine,
  assets: Parameters<typeof unionRelation>[1],
  { timesNamed }: Reads,
  needed: Parameters<typeof unionRelation>[2],
): Promise<string> {
  const often = assets.flatMap(({ survey }) =>
    survey.columns.filter(({ name }) => survey.partitionKey.includes(name) && timesNamed(name) > MANY_TESTS),
  );
  return computedOnce(await unionRelation(engine, assets, needed), often);
}

import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import { comparerOf } from '@cadastre/contract/values';
import { InputError } from '@cadastre/core/errors';
import { grouped, sameName } from '@cadastre/core/text';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Engine } from '../query/engine.ts';
import { type Group, groupsOf } from '../query/groups.ts';
import { keySql, withKey } from '../query/key-sql.ts';
import { identifier } from '../query/quote.ts';
import type { WritePlan } from './plan.ts';

export const MAX_COMBINATIONS = 100_000;

/** Puts the rows in a table of the engine, in the order of the key and then of `within`, and gives its name. */
export async function sortByKey(engine: Engine, plan: WritePlan, within: readonly KeyColumn[] = []): Promise<string> {
  const { key } = plan;
  if (plan.columns.every(({ name }) => findColumn(key, name)))
    throw new InputError('Every column is in the partition key. Leave at least one out of it.');
  const staged = engine.freshName();
  const order = [...namesOf(key).map(identifier), ...within.map(keySql)].map((value) => `${value} NULLS LAST`);
  if (plan.keepsOrder && order.length > 0) order.push('row_number() OVER ()');
  const rowsInOrder = `FROM (${withKey(plan.relation, key)}) ${order.length ? `ORDER BY ${order}` : ''}`;
  await engine.run(`CREATE TABLE ${staged} AS ${rowsInOrder}`);
  return staged;
}

/**
 * As `sortByKey`, with the rows of each partition in the relation's order, which must have no column named `rowid`. It
 * loads them first, since that takes a third of the time of a sort, and a night's rows often come in the key's order.
 */
export async function loadByKey(engine: Engine, { relation, key }: WritePlan): Promise<string> {
  const [loaded, sorted] = [engine.freshName(), engine.freshName()];
  await engine.run(`CREATE TABLE ${loaded} AS ${withKey(relation, key)}`);
  if (key.length === 0) return loaded;
  const names = namesOf(key).map(identifier);
  const order = names.map((name) => `${name} NULLS LAST`);
  const overlaps = `SELECT 1 FROM ${loaded} GROUP BY ${names} QUALIFY min(rowid) < lag(max(rowid)) OVER (ORDER BY ${order}) LIMIT 1`;
  if ((await engine.texts(overlaps)).length === 0) return loaded;
  await engine
    .run(`CREATE TABLE ${sorted} AS FROM ${loaded} ORDER BY ${order}, rowid`)
    .finally(() => engine.run(`DROP TABLE ${loaded}`));
  return sorted;
}

/** The groups of a staged table in the order of its rows, given columns that start with its key. */
export async function stagedGroups(engine: Engine, staged: string, columns: readonly Column[]): Promise<Group[]> {
  const groups = await groupsOf(engine, `FROM ${staged}`, columns, MAX_COMBINATIONS + 1);
  if (groups.length > MAX_COMBINATIONS) {
    throw new InputError(
      `${namesOf(columns).join(', ')} have more than ${grouped(MAX_COMBINATIONS)} combinations, which ` +
        'is the limit for a key and its dimensions. Use columns with fewer values.',
    );
  }
  const comparers = columns.map(({ type }) => comparerOf(type));
  return groups.sort((a, b) => {
    for (const [i, compare] of comparers.entries()) {
      const order = compare(a.values[i] ?? null, b.values[i] ?? null);
      if (order !== 0) return order;
    }
    return 0;
  });
}

export interface Slicer {
  /** What follows `FROM` for a run of the rows, which keep the table's name. */
  slice(offset: number, rows: number): string;
  /** SQL that orders a slice's rows as the table has them. */
  readonly position: string;
}

export async function slicerOf(engine: Engine, staged: string): Promise<Slicer> {
  const hidesRowid = (await engine.texts(`DESCRIBE ${staged}`)).some(([name]) => sameName(name ?? '', 'rowid'));
  return {
    // OFFSET counts its way past every earlier row, so it is only for a table with a rowid of its own.
    slice: (offset, rows) =>
      hidesRowid
        ? `(FROM ${staged} LIMIT ${rows} OFFSET ${offset}) AS ${staged}`
        : `${staged} WHERE rowid >= ${offset} AND rowid < ${offset + rows}`,
    position: hidesRowid ? 'row_number() OVER ()' : 'rowid',
  };
}

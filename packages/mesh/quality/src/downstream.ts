import type { Contracts } from '@cadastre/catalog/contracts/contracts';
import { lineageOf } from '@cadastre/catalog/lineage/lineage';
import { memoized } from '@cadastre/core/collections';
import type { OwnedResult } from './checks/model.ts';

type Downstream = (table: string) => NonNullable<OwnedResult['downstream']>;

/** Gives the tables that are made from a table, at any distance, with their owners. */
export async function downstreamIn(contracts: Contracts): Promise<Downstream> {
  const { nodes, graph } = await lineageOf(contracts);
  return memoized((table: string) =>
    graph.downstream([nodes.named(table).name]).map(({ name }) => ({ name, owner: nodes.named(name).owner })),
  );
}

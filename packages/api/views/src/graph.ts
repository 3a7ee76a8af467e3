import { distinct } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Graph, GraphKind } from './schemas/graph.ts';
import type { Snapshot, Table } from './snapshot.ts';

type Edge = Graph['edges'][number];

/** Every link of one kind. Tables without one are left out. */
export function graphOf({ tables, contracts, assetsByName }: Snapshot, kind: GraphKind): Graph {
  // As in `Contracts.target`, an entity's name comes before an asset's.
  const byName = new Map(tables.map((table) => [fold(table.name), table.name]));
  for (const { name, contract } of tables) if (contract) byName.set(fold(contract.entity), name);
  const resolve = (name: string): string => {
    const found = byName.get(fold(name)) ?? contracts.target(name)?.entry?.name ?? name;
    byName.set(fold(name), found);
    return found;
  };
  const edgesOf = ({ name, entry, contract }: Table): Edge[] =>
    kind === 'relationships'
      ? (contract?.relationships ?? []).map((one) => ({
          from: name,
          to: resolve(one.target_table),
          fromColumn: one.source_column,
          toColumn: one.target_column,
          type: one.relationship_type,
        }))
      : [
          ...(contract?.lineage.upstream ?? entry?.inputs ?? []).map((from) => ({ from: resolve(from), to: name })),
          ...(contract?.lineage.downstream ?? []).map((to) => ({ from: name, to: resolve(to) })),
        ];
  const edges = distinct(tables.flatMap(edgesOf));
  const known = new Map(tables.map((table) => [table.name, table]));
  const nodes = [...new Set(edges.flatMap(({ from, to }) => [from, to]))].map((name): Graph['nodes'][number] => {
    const [asset, table] = [assetsByName.get(name), known.get(name)];
    return {
      name,
      kind: asset ? 'asset' : table ? 'reference' : 'external',
      owner: asset?.owner ?? table?.contract?.owner ?? null,
      troubled: asset ? asset.gravity > 0 : (table?.checks ?? []).some(({ status }) => status === 'failed'),
    };
  });
  return { nodes, edges, omitted: 0 };
}

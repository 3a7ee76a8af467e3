import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { type LineageEdge, lineageOf } from '@cadastre/catalog/lineage/lineage';
import { openCatalog } from '@cadastre/catalog/open';
import { distinct } from '@cadastre/core/collections';
import type { Workspace } from '@cadastre/workspace/workspace';

export interface Reached {
  readonly asset: string;
  readonly owner: string | null;
  /** The asset that it depends on, and how. */
  readonly through: string;
  readonly by: LineageEdge['by'] | 'relationship';
}

/** What depends on some assets in a workspace, nearest first. Lineage is followed to its end; a relationship is one step. */
export async function downstreamOf(workspace: Workspace, assets: readonly string[]): Promise<Reached[]> {
  const { nodes, graph, relationships } = lineageOf(await Contracts.read(await openCatalog(workspace)));
  const starts = assets.map((name) => nodes.named(name).name);
  const fed = graph
    .downstream(starts)
    .map(({ name, distance, edge }) => ({ name, distance, through: edge.from, by: edge.by }));
  const distances = new Map([
    ...starts.map((name) => [name, 0] as const),
    ...fed.map(({ name, distance }) => [name, distance] as const),
  ]);
  const referring = relationships.flatMap(({ from, to }) => {
    const distance = distances.get(to);
    if (distance === undefined || starts.includes(from)) return [];
    return { name: from, distance: distance + 1, through: to, by: 'relationship' as const };
  });
  const nearestFirst = [...fed, ...referring].sort((a, b) => a.distance - b.distance);
  return distinct(nearestFirst, ({ name }) => name).map(({ name, through, by }) => ({
    asset: name,
    owner: nodes.named(name).owner,
    through,
    by,
  }));
}

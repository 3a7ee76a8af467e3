import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts, tableNameOf } from '@cadastre/catalog/contracts/contracts';
import { openCatalog } from '@cadastre/catalog/open';
import { unionNamed } from '@cadastre/catalog/unions';
import { InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';

export interface Reached {
  readonly asset: string;
  readonly owner: string | null;
  /** The asset that it depends on, and how. */
  readonly through: string;
  readonly by: 'lineage' | 'relationship' | 'union';
}

function unionEdges(catalog: Catalog): Reached[] {
  const { unions } = readConfig(catalog.workspace);
  return Object.keys(unions).flatMap((asset) => {
    try {
      return (unionNamed(catalog, unions, asset) ?? []).map(
        ({ name }): Reached => ({ asset, owner: null, through: name, by: 'union' }),
      );
    } catch (error) {
      // A union whose members are not catalogued yet cannot be queried, so nothing reaches it.
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

async function edgesIn(workspace: Workspace): Promise<Reached[]> {
  const catalog = await openCatalog(workspace);
  const { entities } = await Contracts.read(catalog);
  const tables = new Map(entities.map((entity) => [fold(entity.contract.entity), tableNameOf(entity)]));
  const tableOf = (name: string): string => tables.get(fold(name)) ?? name;
  const declared = entities.flatMap((entity) => {
    const { owner, lineage, relationships = [] } = entity.contract;
    const asset = tableNameOf(entity);
    return [
      ...lineage.upstream.map((name): Reached => ({ asset, owner, through: tableOf(name), by: 'lineage' })),
      ...(lineage.downstream ?? []).map(
        (name): Reached => ({ asset: tableOf(name), owner: null, through: asset, by: 'lineage' }),
      ),
      ...relationships.map(
        ({ target_table }): Reached => ({ asset, owner, through: tableOf(target_table), by: 'relationship' }),
      ),
    ];
  });
  return [...declared, ...unionEdges(catalog)];
}

/** What depends on some assets in a workspace, nearest first. Lineage is followed to its end; a relationship is one step. */
export async function downstreamOf(workspace: Workspace, assets: readonly string[]): Promise<Reached[]> {
  const edges = await edgesIn(workspace);
  const carriers = new Set(assets.map(fold));
  const reached = new Map<string, Reached>();
  for (const name of carriers) {
    for (const edge of edges.filter(({ through }) => fold(through) === name)) {
      const asset = fold(edge.asset);
      if (!reached.has(asset) && !carriers.has(asset)) reached.set(asset, edge);
      if (edge.by !== 'relationship') carriers.add(asset);
    }
  }
  return [...reached.values()];
}

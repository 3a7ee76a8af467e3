import { stampOf } from '@cadastre/lake/local-files';
import { Catalog } from './catalog.ts';
import type { Workspace } from './workspace.ts';

const opened = new WeakMap<Workspace, { readonly stamp: string; readonly catalog: Catalog }>();

/** The workspace's catalog as it is now. A workspace gets the same object again until its catalog changes. */
export async function openCatalog(workspace: Workspace): Promise<Catalog> {
  const stamp = stampOf(workspace.statePath('catalog.json'));
  const known = opened.get(workspace);
  if (known?.stamp === stamp) return known.catalog;
  const catalog = new Catalog(workspace);
  opened.set(workspace, { stamp, catalog });
  return catalog;
}

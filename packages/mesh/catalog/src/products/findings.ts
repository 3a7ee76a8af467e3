import { existsSync } from 'node:fs';
import { InputError } from '@cadastre/core/errors';
import { readConfig } from '@cadastre/workspace/config';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import { isInstalledPath, listedPackages } from './listed.ts';

/** Something that is wrong with another team's package, and whose it is. */
export interface PackageFinding {
  readonly asset: string;
  readonly package: string | null;
  readonly version: string | null;
  readonly owner: string | null;
  readonly reason: string;
}

export function packageFindings({ workspace, entries }: Catalog): PackageFinding[] {
  const mismatchOf = ({ publishedAs, origin, package: own }: Entry): string | undefined =>
    publishedAs && isInstalledPath(workspace, workspace.absolute(origin.source))
      ? `it was packed as ${own?.version} without being published, and its manifest is that of ${publishedAs}. Its owner has to release it again`
      : undefined;
  return entries.flatMap((entry) => {
    const { name: asset, package: own, owner } = entry;
    const reason = entry.packageFault ? entry.error : mismatchOf(entry);
    return reason ? { asset, package: own?.name ?? null, version: own?.version ?? null, owner, reason } : [];
  });
}

/** A checkout with no catalog has nothing to compare, which must not pass for all being well. */
export function refuseUnbuilt({ workspace, entries }: Catalog, { needsLakes }: { needsLakes: boolean }): void {
  if (entries.length > 0 || existsSync(workspace.statePath('catalog.json'))) return;
  const config = readConfig(workspace);
  const { files, lacking } = listedPackages(workspace, config);
  if (files.length + lacking.length + (needsLakes ? config.lakes.length : 0) > 0)
    throw new InputError('The catalog has not been built in this checkout. Run "cadastre build" first.');
}

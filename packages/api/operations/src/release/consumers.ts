import { existsSync } from 'node:fs';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import type { Reached } from '@cadastre/catalog/lineage/reach';
import { openCatalog } from '@cadastre/catalog/open';
import { distinct, groupBy } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import type { AssetChange } from '@cadastre/release/compare';
import { consumersOf } from '@cadastre/views/consumers';
import { readConfig } from '@cadastre/workspace/config';
import { Workspace } from '@cadastre/workspace/workspace';
import { Context } from '../context.ts';
import { askServer } from '../remote/requests.ts';

export interface PlatformOption {
  /** The folder or the server of the catalog that knows the consumers. By default, `platform` in `cadastre.yaml`. */
  readonly catalog?: string;
}

type Breakages = Parameters<typeof consumersOf>[1];

async function onPlatform(context: Context, platform: string, breakages: Breakages): Promise<Reached[]> {
  if (!/^https?:\/\//i.test(platform)) {
    const workspace = existsSync(platform) ? Workspace.find(platform) : undefined;
    const catalog = workspace && (await openCatalog(workspace));
    if (!catalog?.entries.length)
      throw new InputError(
        `${platform} has no catalog. Give the platform's workspace, and run "cadastre build" there.`,
      );
    return consumersOf(await Contracts.read(catalog), breakages);
  }
  const remote = new Context(context.folder, { server: platform });
  const reached: Reached[] = [];
  try {
    for (const { asset: name, version, columns: column } of breakages)
      reached.push(
        ...(await askServer<{ consumers: Reached[] }>(remote, 'consumers', { name, version, column })).consumers,
      );
    return reached;
  } finally {
    await remote.close();
  }
}

/** What the major changes to a version break, in the workspace and on the platform. */
export async function brokenBy(
  context: Context,
  workspace: Workspace | undefined,
  changes: readonly AssetChange[],
  version: string | undefined,
  { catalog }: PlatformOption,
): Promise<Reached[]> {
  const breakages = [
    ...groupBy(
      changes.filter(({ bump }) => bump === 'major'),
      ({ asset }) => asset,
    ),
  ].map(([asset, own]) => ({
    asset,
    version,
    columns: own.every(({ column }) => column !== undefined) ? own.map(({ column = '' }) => column) : undefined,
  }));
  if (breakages.length === 0) return [];
  const configured = workspace && readConfig(workspace).platform;
  const platform =
    context.path(catalog) ??
    (configured && (/^https?:/i.test(configured) ? configured : workspace.absolute(configured)));
  const here = workspace ? await consumersOf(await Contracts.read(await openCatalog(workspace)), breakages) : [];
  return distinct([...here, ...(platform ? await onPlatform(context, platform, breakages) : [])], ({ asset }) => asset);
}

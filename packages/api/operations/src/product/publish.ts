import { build as aggregate } from '@cadastre/catalog/scan/update';
import { isRule } from '@cadastre/contract/contract';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { Publisher, PublishOptions } from '@cadastre/product/job';
import { type Failure, type MeshPublisher, publishAll as publishMesh } from '@cadastre/product/mesh/publish-all';
import { type Publication as PackagePublication, type Published, publishPackage } from '@cadastre/product/publish';
import { RELEASING } from '@cadastre/release/programs';
import { readConfig } from '@cadastre/workspace/config';
import { Workspace } from '@cadastre/workspace/workspace';
import { type Built, build } from '../catalog/build.ts';
import type { Context } from '../context.ts';
import { emitterFor } from '../openlineage/receiver.ts';

export type { PublishOptions };

export interface PublishedAsset extends Omit<Published, 'manifest'> {
  readonly name: string;
  readonly partitionKey: readonly string[];
  readonly files: number;
  readonly rows: number;
  readonly fingerprint: string;
}

export interface Publication {
  readonly published: readonly PublishedAsset[];
  /** Assets that the package published before and no longer defines. */
  readonly removed: readonly string[];
}

export interface MeshPublication extends Publication {
  /** Packages that were refused or held back. The others are published all the same. */
  readonly failed: readonly Failure[];
  readonly catalog: Built;
}

type FolderPublisher = (path: string, options: PublishOptions, only?: readonly string[]) => Promise<PackagePublication>;

/** The packages of one command share an emitter, so that a receiver which is down is waited for once. */
async function folderPublisher(context: Context, library: object, home?: Workspace): Promise<FolderPublisher> {
  const emitter = await emitterFor(home, context.warn);
  return async (path, options, only) => {
    const { force, rewrite, set, erase, replace, acceptDrop, current } = options;
    const publisher = {
      ...{ force, rewrite, set, erase, replace, acceptDrop, current, only },
      workspace: Workspace.find(path) ?? context.findWorkspace(),
      warn: context.warn,
    };
    const work = (onStart?: Publisher['onStart']) => publishPackage(path, { ...publisher, onStart }, library);
    if (!emitter) return work();
    return (await import('../openlineage/publish-runs.ts')).reportPublish(emitter, publisher.workspace, work);
  };
}

function reportOf({ warn }: Context, publications: readonly PackagePublication[]): Publication {
  const assets = publications.flatMap((one) => one.assets);
  for (const { name, contract } of assets.map(({ manifest }) => manifest)) {
    for (const { name: column, not_carried = [] } of contract.fields) {
      for (const what of not_carried)
        warn(
          `${name}.${column}: ${what} ${isRule(what) ? 'is checked when publishing, but ' : ''}is no part of the contract.`,
        );
    }
  }
  const published = assets.map(({ manifest: { name, fingerprint, survey }, ...rest }) => {
    const { partitionKey, rows } = survey;
    return { name, partitionKey, files: fileIndexOf(survey).count, rows, fingerprint, ...rest };
  });
  return { published, removed: publications.flatMap(({ removed }) => removed) };
}

/** The product's file gets `library` when it imports `cadastre`. */
export async function publish(
  context: Context,
  library: object,
  target = '.',
  options: PublishOptions = {},
): Promise<Publication> {
  if (process.env[RELEASING]) return { published: [], removed: [] };
  const path = context.path(target);
  const publishFolder = await folderPublisher(context, library, Workspace.find(path) ?? context.findWorkspace());
  return reportOf(context, [await publishFolder(path, options)]);
}

export async function publishAll(
  context: Context,
  library: object,
  outline: MeshPublisher['outline'],
  { force, current }: Pick<PublishOptions, 'force' | 'current'> = {},
): Promise<MeshPublication> {
  const workspace = context.workspaceToChange();
  // Inputs may be tables of the lakes in the settings, which a fresh checkout has not scanned.
  const { lakes } = await context.catalog();
  if (readConfig(workspace).lakes.some(({ path }) => !lakes.some((lake) => lake.path === path)))
    await aggregate(workspace);
  const publishFolder = await folderPublisher(context, library, workspace);
  const { publications, failed } = await publishMesh(workspace, {
    outline,
    publish: (folder, only) => publishFolder(folder, { force, current }, only),
  });
  return { ...reportOf(context, publications), failed, catalog: await build(context) };
}

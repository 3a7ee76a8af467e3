import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { currentVersion, type History } from '@cadastre/contract/history';
import type { Manifest } from '@cadastre/contract/manifest';
import { filesFolder, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { at, groupBy } from '@cadastre/core/collections';
import { InputError, StorageError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { isDiskFull, stampOf, systemReason } from '@cadastre/system/files';
import { withLock } from '@cadastre/system/lock';
import { shortPath } from '@cadastre/system/paths';
import { inSteps, pauseProgress } from '@cadastre/system/progress';
import { refuseReadOnly, whyReadOnly } from '@cadastre/system/read-only';
import { removeAbandoned, type ScratchFolder, scratchFolder } from '@cadastre/system/scratch';
import type { Product } from './define.ts';
import { ENTRY_POINT, writeEntryPoints } from './entry-points.ts';
import { refuseFailing } from './gate.ts';
import { KnownTables } from './inputs.ts';
import { type Job, type Publisher, refuseUnusedOptions } from './job.ts';
import { packaged } from './manifest.ts';
import { inputsFirst, outlineOf } from './order.ts';
import { packageOf, refuseRemoval, removeOthers, switchEntryPoints, switchVersion } from './package-files.ts';
import { type Plan, planOf } from './plan.ts';
import { nextHistory, Preparation, type Prepared, storeFiles } from './prepare.ts';
import { assetFolderOf, localManifest } from './versions/base.ts';
import { DataFolder } from './versions/data-folder.ts';
import { withReleases } from './versions/history.ts';
import { tableOf } from './versions/parts.ts';

export interface Published {
  readonly manifest: Manifest;
  /** Where the files are. */
  readonly folder: string;
  /** Its number in the product's history. */
  readonly version: number;
  /** False if this very version was already published. */
  readonly changed: boolean;
  /** How many files had to be stored. The others are shared with earlier versions. */
  readonly written: number;
  /** These rows were rolled back, and so were not published again. */
  readonly held: boolean;
}

export interface Publication {
  readonly assets: readonly Published[];
  /** Assets that the package published before and no longer defines. */
  readonly removed: readonly string[];
}

interface Work extends Job {
  /** The package's products, the default one first. */
  readonly plans: readonly Plan[];
  /** The plans are all that the package defines. */
  readonly isAll: boolean;
  /** The names of those to publish. By default, all. */
  readonly only?: readonly string[];
  /** Set if the rows can be read again. It tells whether the package has been published since they first were. */
  isOvertaken?(): boolean;
}

const isPacking = (): boolean => /^pre(pack|publishOnly)$/.test(process.env.npm_lifecycle_event ?? '');

/** It changes with every publish. */
const stampIn = (folder: string): string => stampOf(join(folder, PUBLISHED_FOLDER, ENTRY_POINT));

/** Every product is checked and stored in full before any replaces its last version. `undefined` if another writer came first. */
async function attempt(
  work: Work,
  products: readonly Preparation[],
  folders: readonly DataFolder[],
  drafts: ScratchFolder,
  mustRestart: () => boolean,
): Promise<Publication | undefined> {
  const [published, own] = [join(work.folder, PUBLISHED_FOLDER), packageOf(work.folder)];
  const tables = new KnownTables(work.workspace, work.folder);
  const versions: { prepared: Prepared; manifest: Manifest }[] = [];
  for await (const [i, product] of inSteps(
    [...products.entries()],
    ([, { plan }]) => `Publishing ${plan.product.name}`,
  )) {
    const prepared = await product.prepare(at(folders, i), tables);
    const manifest = packaged(prepared.manifest, { package: own, store: product.store, inputs: prepared.inputs });
    tables.add({ manifest, open: async () => tableOf(manifest, prepared.parts) });
    versions.push({ prepared, manifest });
  }
  for (const { prepared } of versions) await refuseFailing(work, prepared, tables);

  const stored: ((typeof versions)[number] & { written: number; history: History })[] = [];
  for (const version of versions) {
    const { prepared } = version;
    const written = await storeFiles(work, prepared);
    stored.push({
      ...version,
      written,
      history: withReleases(prepared.data.history, await nextHistory(prepared), own?.version, isPacking()),
    });
  }
  const names = work.plans.map(({ product }) => product.name);
  // The lock's file stays out of the folder that is packed.
  return withLock(work.folder, async () => {
    // All that takes space is written before the first step that publishes.
    const staged = drafts.pathOf('entry-points');
    const manifestOf = (name: string): Manifest | [] =>
      versions.find(({ manifest }) => manifest.name === name)?.manifest ??
      localManifest(assetFolderOf(work.folder, name)) ??
      [];
    writeEntryPoints(staged, names.flatMap(manifestOf));
    if (mustRestart()) return undefined;
    if (folders.length > 1) for (const data of folders) if (await data.isOvertaken()) return undefined;
    for (const { prepared, history } of stored) if (!(await prepared.data.commit(history))) return undefined;
    const assets = stored.map(({ prepared, manifest, history, written }) => ({
      manifest,
      folder: filesFolder(manifest, assetFolderOf(work.folder, manifest.name)),
      version: currentVersion(history).number,
      changed: switchVersion(published, staged, manifest, history, drafts) || written > 0,
      written,
      held: prepared.state === 'held',
    }));
    switchEntryPoints(published, staged);
    assets.sort((a, b) => names.indexOf(a.manifest.name) - names.indexOf(b.manifest.name));
    return { assets, removed: work.isAll ? removeOthers(published, names, drafts) : [] };
  });
}

/**
 * Rows that are appended are put on top of whatever another publisher did meanwhile. Rows that replace others may be
 * older than that publisher's, so then this gives `undefined`, for them to be read again.
 */
async function publishDrafts(work: Work, drafts: ScratchFolder): Promise<Publication | undefined> {
  const products = inputsFirst(work.plans.map((plan) => ({ ...outlineOf(plan.contract), plan })))
    .filter(({ name }) => work.only?.includes(name) ?? true)
    .map(({ plan }) => new Preparation(work, plan, plan === work.plans[0], drafts));
  const replaces = work.isOvertaken && products.some(({ plan }) => plan.product.mode !== 'append');
  const mustRestart = (): boolean => Boolean(replaces && work.isOvertaken?.());
  let first: string | undefined;
  for (;;) {
    const folders = await Promise.all(products.map(({ store, assetFolder }) => DataFolder.open(store ?? assetFolder)));
    const versions = String(folders.map(({ history }) => history?.current));
    first ??= versions;
    if (mustRestart() || (replaces && versions !== first)) return undefined;
    const publication = await attempt(work, products, folders, drafts, mustRestart).catch(async (error) => {
      // A refusal may be as much out of date as a result.
      for (const data of folders) if (await data.isOvertaken().catch(() => false)) return undefined;
      throw error;
    });
    if (publication) return publication;
  }
}

async function publishPlans(work: Work): Promise<Publication | undefined> {
  const { folder, plans } = work;
  const twice = [...groupBy(plans, ({ product }) => fold(product.name)).values()].find((same) => same.length > 1);
  if (twice)
    throw new InputError(`${shortPath(folder)} defines two products named "${twice[0].product.name}". Rename one.`);
  refuseUnusedOptions(work, plans);
  await work.onStart?.(folder, work.only ?? plans.map(({ product }) => product.name));
  const published = join(folder, PUBLISHED_FOLDER);
  refuseReadOnly(whyReadOnly(folder) ?? whyReadOnly(published));
  if (work.isAll)
    refuseRemoval(
      published,
      plans.map(({ product }) => product.name),
    );
  for (const one of [folder, published]) removeAbandoned(one);
  let drafts: ScratchFolder | undefined;
  try {
    mkdirSync(folder, { recursive: true });
    // A first publish that is refused leaves no folder. One that is there may be another disk, which a rename cannot reach.
    drafts = scratchFolder(existsSync(published) ? published : folder);
    return await publishDrafts(work, drafts);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    throw new StorageError(`${shortPath(published)} cannot be written: ${systemReason(error)}.`);
  } finally {
    drafts?.remove();
  }
}

const jobOf = (publisher: Publisher, folder: string): Job => ({
  ...publisher,
  // An erasure is a rewrite that reads no new rows.
  ...(publisher.erase && { rewrite: true, current: true }),
  folder,
  warn: publisher.warn ?? (() => {}),
});

/** Publishes a product into the `published` folder below a folder. */
export async function publish(product: Product, folder: string, publisher: Publisher = {}): Promise<Published> {
  const plans = [planOf(product, () => 'defineProduct')];
  return at((await publishPlans({ ...jobOf(publisher, resolve(folder)), plans, isAll: false }))?.assets ?? [], 0);
}

/** Publishes what the product file of a folder, or a given file, exports. The file gets `library` as `cadastre`. */
export async function publishPackage(
  target: string,
  publisher: Publisher & Pick<Work, 'only'> = {},
  library?: object,
): Promise<Publication> {
  const { loadProducts, locate } = await import('./load.ts');
  const before = stampIn(locate(resolve(target)).folder);
  await pauseProgress();
  const { folder, isMain, definitions, placeOf } = await loadProducts(target, library);
  const plans = definitions.map((definition) => planOf(definition, (path) => placeOf(path, definition)));
  const isOvertaken = (): boolean => stampIn(folder) !== before;
  const publication = await publishPlans({ ...jobOf(publisher, folder), plans, isAll: isMain, isOvertaken });
  return publication ?? publishPackage(target, publisher, library);
}

import { leafOf, mapLeaves, parseType, typeText } from '@cadastre/contract/type-tree';
import { InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { FileLayoutSpec, TableLayout } from '@cadastre/cost/layout';
import { withBoundedEngine } from '@cadastre/lake/query/bounded';
import { type Content, contentOf } from '@cadastre/lake/query/content';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { relationOf } from '@cadastre/lake/query/relation';
import { type Surveyed, surveyPath } from '@cadastre/lake/survey/survey-path';
import { digestOf } from '@cadastre/lake/tables/digest';
import { listTable } from '@cadastre/lake/tables/listing';
import { isSeries } from '@cadastre/lake/tables/series';
import { writeTable } from '@cadastre/lake/write/write';
import { openStorage } from '@cadastre/storage/schemes';
import { joinPath, withSlashes } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Catalog } from '../catalog.ts';
import { wholeAsset } from '../drift/current.ts';
import type { Entry } from '../entry.ts';
import { openCatalog } from '../open.ts';
import { PrivacyPolicy } from '../privacy/policy.ts';
import { checkedLayout, planOf, type RepartitionPlan } from './plan.ts';
import { AssetChanged, release, relocate, reserve } from './relocate.ts';

export interface RepartitionOptions extends FileLayoutSpec {
  /** Write the new layout and switch to it. Without this, nothing changes. */
  readonly apply?: boolean;
  /** Where to write; by default beside the old files. */
  readonly to?: string;
  readonly onProgress?: (step: string) => void;
}

export interface Repartition extends RepartitionPlan {
  readonly applied: boolean;
  /** What the old files and the new were both found to hold. */
  readonly verified?: Content;
  /** The files and folders that hold the old layout and nothing else of the catalog's. */
  readonly oldFiles?: readonly string[];
}

const ATTEMPTS = 3;

/** Parquet has no 128-bit integers. */
const asWritten = (type: string): string =>
  typeText(mapLeaves(parseType(type), (leaf) => (leaf.type === 'HUGEINT' ? leafOf('DECIMAL(38,0)') : leaf)));

/** Reads both layouts in full, the new one as a scan will find it. Throws unless they hold the same. */
export async function compareLayouts(engine: Engine, old: Surveyed, written: Surveyed): Promise<Content> {
  const differ = (how: string): InputError =>
    new InputError(`The new layout ${how}, so nothing was changed. Try another key.`);
  const { columns } = old.survey;
  const odd = columns.find(
    ({ name, type }, i) =>
      written.survey.columns[i]?.name !== name || written.survey.columns[i]?.type !== asWritten(type),
  );
  if (odd || written.survey.columns.length !== columns.length)
    throw differ(odd ? `does not keep ${odd.name} as ${odd.type}` : 'has more columns than the old');
  const before = await contentOf(engine, await relationOf(engine, old), columns);
  const after = await contentOf(engine, await relationOf(engine, written, undefined, columns), columns);
  if (before.rows !== after.rows)
    throw differ(`has ${count(after.rows, 'row')} and the old ${count(before.rows, 'row')}`);
  if (before.checksum !== after.checksum) throw differ('has other values than the old');
  return after;
}

interface Job {
  readonly catalog: Catalog;
  readonly entry: Entry;
  readonly old: Surveyed;
  /** Of the listing from before the old files were surveyed. */
  readonly digest: string;
  readonly layout: TableLayout;
  readonly target: string;
}

async function digestNow(catalog: Catalog, entry: Entry): Promise<string> {
  return digestOf(await listTable(await catalog.tableOf(entry)));
}

/** The old files are only read, and the catalog switches to the new ones last, so it is safe to stop at any point. */
async function rewrite(engine: Engine, job: Job, { onProgress }: RepartitionOptions) {
  const { catalog, entry, old, layout, target } = job;
  const { workspace } = catalog;
  const refuseChanged = async (now: Catalog): Promise<void> => {
    if ((await digestNow(now, entry)) === job.digest) return;
    // The files are the same, and another command changed which of them count.
    if (now !== catalog && (await digestNow(catalog, entry)) === job.digest) throw new AssetChanged(entry);
    throw new StorageError(
      `${entry.name} was written to meanwhile, so it stays as it is. Stop its writers and try again.`,
    );
  };
  const storage = await openStorage(target);
  const scratch = await storage.stage().catch((error) => {
    throw new StorageError(`${messageOf(error)}. Give another place with --to.`);
  });
  const draft = withSlashes(scratch.pathOf('files'));
  try {
    onProgress?.('Writing the new layout');
    const [relation, dimensions] = [await relationOf(engine, old), layout.key.filter(({ derived }) => !derived)];
    const { columns } = old.survey;
    await writeTable(engine, { ...layout, relation, columns, dimensions, keepsOrder: true }, draft);
    onProgress?.('Comparing it with the old');
    const written = await surveyPath(engine, draft);
    await refuseChanged(catalog);
    const verified = await compareLayouts(engine, old, written);
    onProgress?.('Switching the catalog');
    await reserve(workspace, entry, target);
    await storage.commit(
      draft,
      (await fileIndexOf(written.survey).all()).map(({ path }) => path),
    );
    const confirm = async (now: Catalog, rows: number): Promise<void> => {
      if (rows !== verified.rows) throw new StorageError(`${target} does not hold what was written there. Try again.`);
      await refuseChanged(now);
    };
    const oldFiles = await relocate(workspace, { entry, survey: old.survey, location: target, confirm }).catch(
      async (error) => {
        await release(workspace, target);
        throw error;
      },
    );
    if (!isSeries(catalog.locationOf(entry))) return { verified, oldFiles };
    // In a shell, a series' path would match other files than its own.
    const files = await fileIndexOf(old.survey).all();
    return { verified, oldFiles: files.map(({ path }) => joinPath(old.storage.location, path)) };
  } catch (error) {
    throw error instanceof Error && 'syscall' in error
      ? error
      : engineFailure(error, `${entry.name} cannot be rewritten`);
  } finally {
    scratch.remove();
  }
}

async function repartitionOnce(
  workspace: Workspace,
  asset: string,
  key: readonly string[] | undefined,
  options: RepartitionOptions,
): Promise<Repartition> {
  const catalog = await openCatalog(workspace);
  const entry = catalog.require(asset);
  return withBoundedEngine(async (engine) => {
    // Where this listing fails, the survey fails too, and says why.
    const digest = await digestNow(catalog, entry).catch(() => '');
    const old = await wholeAsset(catalog, entry, engine);
    const privacy = (await PrivacyPolicy.now(catalog, 'operator')).asset(entry);
    const layout = checkedLayout(privacy, old, { ...options, key });
    const plan = await planOf(engine, catalog, entry, old, layout, options.to);
    const target = plan.to.location;
    if (!options.apply || target === null) return { ...plan, applied: false };
    return {
      ...plan,
      applied: true,
      ...(await rewrite(engine, { catalog, entry, old, digest, layout, target }, options)),
    };
  });
}

/**
 * Plans a new layout for an asset, by default under its own key, and with `apply` writes it beside the old layout and switches to it. If
 * another command moves, forgets or redescribes the asset meanwhile, it starts again from what that left.
 */
export async function repartition(
  workspace: Workspace,
  asset: string,
  key: readonly string[] | undefined,
  options: RepartitionOptions = {},
): Promise<Repartition> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await repartitionOnce(workspace, asset, key, options);
    } catch (error) {
      if (!(error instanceof AssetChanged) || attempt === ATTEMPTS) throw error;
      options.onProgress?.(`Starting again, because another command changed ${asset}`);
    }
  }
}

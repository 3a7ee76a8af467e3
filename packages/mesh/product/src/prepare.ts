import { currentVersion, type History } from '@cadastre/contract/history';
import type { InputVersion, Manifest } from '@cadastre/contract/manifest';
import { HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import { at } from '@cadastre/core/collections';
import { withBoundedEngine } from '@cadastre/lake/query/bounded';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { noticeName } from '@cadastre/lake/tables/product/withdrawal';
import { withLease } from '@cadastre/storage/cache/lease';
import { absoluteLocation, isLocal } from '@cadastre/storage/schemes';
import { progressCounter } from '@cadastre/system/progress';
import type { ScratchFolder } from '@cadastre/system/scratch';
import pMap from 'p-map';
import { batchOf, writeDraft } from './draft.ts';
import { governed } from './governance.ts';
import type { KnownTables } from './inputs.ts';
import type { Job } from './job.ts';
import { describe } from './manifest.ts';
import { type Materials, type NextVersion, nextVersion } from './next-version.ts';
import type { Plan } from './plan.ts';
import { sourcesDigest } from './rows/digest.ts';
import { openSource } from './rows/source.ts';
import { type Staging, stageRows } from './rows/stage.ts';
import { assetFolderOf, type Base, baseOf } from './versions/base.ts';
import type { DataFolder } from './versions/data-folder.ts';
import { withCurrent, withVersion } from './versions/history.ts';
import { isIntact } from './versions/parts.ts';
import { stagePublished } from './versions/rewrite.ts';

const UPLOADS_AT_ONCE = 8;

const textOf = (inputs: readonly InputVersion[] = []): string =>
  JSON.stringify(inputs, ['name', 'version', 'fingerprint']);

/** A version that is worked out, and of which nothing is stored yet. */
export interface Prepared extends NextVersion {
  readonly data: DataFolder;
  readonly base?: Base;
  readonly inputs?: readonly InputVersion[];
}

/** One product of a publish. Its rows are read once, however often another writer makes it start from a newer version. */
export class Preparation {
  readonly assetFolder: string;
  readonly store?: string;
  private drafted?: { readonly from: string; readonly rows: ReturnType<Materials['newRows']> };
  private folders = 0;

  constructor(
    private readonly job: Job,
    readonly plan: Plan,
    /** The package's `read` is this asset's. */
    private readonly isDefault: boolean,
    private readonly drafts: ScratchFolder,
  ) {
    const { name, location } = plan.product;
    this.assetFolder = assetFolderOf(job.folder, name);
    this.store = location && `${absoluteLocation(location, job.folder)}/${name}`;
  }

  prepare(data: DataFolder, tables: KnownTables): Promise<Prepared> {
    const { name, rows } = this.plan.product;
    const where = 'file' in rows ? `${name} (${rows.file})` : name;
    return withBoundedEngine((engine) =>
      this.prepareOn(engine, where, data, tables).catch(async (error) => {
        throw engineFailure(await engine.explained(error), where);
      }),
    );
  }

  private async prepareOn(engine: Engine, where: string, data: DataFolder, tables: KnownTables): Promise<Prepared> {
    const { job } = this;
    const resolved = job.current && !job.rewrite ? undefined : await tables.inputsOf(engine, this.plan);
    const { plan, columnLineage } = resolved
      ? await governed(engine, this.plan, resolved, job.warn)
      : { plan: this.plan };
    const described = describe(plan, this.isDefault);
    const { name, mode = 'replace' } = plan.product;
    const staging: Staging = { engine, plan, where };
    const base = await baseOf(data, this.assetFolder, !job.current && (mode === 'replace' || job.replace === true));
    const surroundings = { ...job, inputs: resolved ?? [] };
    const from = String(surroundings.inputs.map(({ digest }) => digest));
    const folder = (): string => this.drafts.pathOf(`rows/${name}/${this.folders++}`);
    const readRows = async (): ReturnType<Materials['newRows']> => {
      const staged = await stageRows(staging, await openSource(engine, plan, surroundings));
      const batch = mode === 'append' ? await batchOf(staging, staged) : undefined;
      return { ...(await writeDraft(staging, staged, folder())), batch };
    };
    const next = await nextVersion(job, {
      plan,
      described,
      columnLineage,
      data,
      base,
      // Rows that were read for an earlier attempt may be older than their sources are now.
      sources:
        job.current || this.drafted
          ? undefined
          : await sourcesDigest(engine, plan, [described, columnLineage], surroundings),
      newRows: () => {
        if (!this.drafted || ('sql' in plan.product.rows && this.drafted.from !== from))
          this.drafted = { from, rows: readRows() };
        return this.drafted.rows;
      },
      rewritten: async ({ manifest, parts }) =>
        writeDraft(staging, await stagePublished(staging, manifest, parts, job), folder()),
    });
    const [before, now] = [
      data.history && currentVersion(data.history).inputs,
      surroundings.inputs.map(({ version }) => version),
    ];
    const isAsBefore = job.current || next.state === 'held' || !next.last || textOf(before) === textOf(now);
    const inputs = isAsBefore ? before : now;
    return { ...next, data, base, inputs: inputs?.length ? inputs : undefined };
  }
}

/** Puts a version's new files in the data folder, where nothing reads them yet, and counts them. */
export async function storeFiles({ force }: Job, { data, manifest, parts }: Prepared): Promise<number> {
  const target = await data.storageOf(manifest);
  const absent = parts.filter(({ storage }) => storage.location !== target.location);
  const done = progressCounter(`files of ${manifest.name} stored`, absent.length);
  let stored = 0;
  const store = async (part: (typeof parts)[number]): Promise<void> => {
    const { path, bytes, sha256 } = part.record;
    // An earlier version, or a run that was cut short, may have put it there.
    const there = await target.stat(path);
    const isRead = force || isLocal(target.location);
    if (there?.bytes !== bytes || (isRead && !(await isIntact({ ...part, storage: target, file: there })))) {
      await withLease(async (lease) =>
        target.write(path, at(await part.storage.localPaths([part.file ?? part.record], lease), 0), sha256),
      );
      stored++;
    }
    done();
  };
  await pMap(absent, store, { concurrency: UPLOADS_AT_ONCE });
  return stored;
}

/** Stores the manifests that the next history names, and gives that history. */
export async function nextHistory({ data, base, manifest, inputs, state, last }: Prepared): Promise<History> {
  let { history } = data;
  if (!history && base && !base.isElsewhere)
    history = withVersion(undefined, undefined, base.manifest, await data.addManifest(base.manifest));
  // A withdrawn version that had no file of its own comes back under the same names.
  const notice = noticeName(manifest);
  if (state === 'made' && history?.withdrawn?.includes(notice)) {
    await data.storage.remove(`${HISTORY_FOLDER}/${notice}`);
    history = { ...history, withdrawn: history.withdrawn.filter((other) => other !== notice) };
  }
  const isStored = history && JSON.stringify(manifest) === JSON.stringify(base?.manifest) && !base?.isElsewhere;
  const isNew = manifest.fingerprint !== base?.manifest.fingerprint;
  const before: Manifest | undefined = history && base?.manifest;
  const next = history && isStored ? history : withVersion(history, before, manifest, await data.addManifest(manifest));
  const updated = withCurrent(next, { inputs: inputs && [...inputs], ...(isNew && { isChecked: true }) });
  return state === 'made' ? { ...updated, last, isRolledBack: undefined } : updated;
}

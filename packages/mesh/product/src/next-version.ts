import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findColumn } from '@cadastre/contract/columns';
import { newErasures } from '@cadastre/contract/diff/contracts';
import type { History } from '@cadastre/contract/history';
import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, RELEASED_FOLDER } from '@cadastre/contract/package-layout';
import { sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import { isLocal } from '@cadastre/storage/schemes';
import { joinPath, shortPath, splitPath } from '@cadastre/system/paths';
import type { Draft } from './draft.ts';
import { hashOf } from './hash.ts';
import { type Job, publishCommand } from './job.ts';
import { type Described, versionManifest } from './manifest.ts';
import type { Plan } from './plan.ts';
import type { Base } from './versions/base.ts';
import { type DataFolder, nameFor } from './versions/data-folder.ts';
import { contentOf, expiryIn, merged } from './versions/merge.ts';
import { isIntact, type Part, partitionOf, refuseLost, rowsIn, surveyOf } from './versions/parts.ts';
import { type Misfit, misfitOf } from './versions/rewrite.ts';

/** A job that is run again after this many others is appended again. */
const MOST_BATCHES = 10_000;

/** What a product's next version is made from. The functions do the costly work, and are called only if it is needed. */
export interface Materials {
  readonly plan: Plan;
  readonly described: Described;
  readonly columnLineage?: Manifest['columnLineage'];
  readonly data: DataFolder;
  readonly base?: Base;
  /** A hash of the sources, if they can be told without reading rows. */
  readonly sources?: string;
  newRows(): Promise<Draft & { readonly batch?: string }>;
  rewritten(base: Base): Promise<Draft>;
}

export interface NextVersion {
  readonly manifest: Manifest;
  readonly parts: readonly Part[];
  /** `held` is a version that was gone back to, and `kept` one whose rows were not read again. */
  readonly state: 'made' | 'kept' | 'held';
  readonly last?: History['last'];
}

function refuseLoss(job: Job, { plan: { product }, base, data }: Materials): void {
  const { name, mode = 'replace' } = product;
  if (job.replace) return;
  const startAnew = `run "${publishCommand(job, '--replace')}"`;
  if (mode === 'replace' && base?.manifest.mode) {
    throw new InputError(
      `${name} was published with mode '${base.manifest.mode}', and these rows would replace its ${count(base.manifest.survey.rows, 'row')}. ` +
        `Put the mode back or, if that is meant, ${startAnew}.`,
    );
  }
  if (mode !== 'replace' && !base && existsSync(join(job.folder, RELEASED_FOLDER, name))) {
    throw new InputError(
      `${name} has been released, and its rows are not at ${shortPath(data.root)}. Put that folder back or, to start from no rows, ${startAnew}.`,
    );
  }
}

function refuseMisfit(job: Job, name: string, { obstacles, unfilled }: Misfit): void {
  if (obstacles.length === 0 || job.rewrite) return;
  const flags = ['--rewrite', ...unfilled.map((column) => `--set '${column}=<SQL>'`)].join(' ');
  throw new InputError(
    `${name}: the published partitions cannot follow the definition, because ${obstacles.join(', and ')}. ` +
      `Nothing was published. To rewrite them, run "${publishCommand(job, flags)}".`,
  );
}

/** Files that are to be read again count as lost if their bytes have changed. In a bucket that would be a download, so only `force` asks it. */
async function verified(job: Job, parts: readonly Part[], isWanted: (part: Part) => boolean): Promise<Part[]> {
  const checked: Part[] = [];
  for (const part of parts) {
    const isRead = job.force || (isLocal(part.storage.location) && isWanted(part));
    checked.push(isRead && !(await isIntact(part)) ? { ...part, file: undefined } : part);
  }
  return checked;
}

/** Gives each file that is not yet in the data folder its path there. A partition keeps the folder that it has. */
function placed(
  { storage, epoch }: DataFolder,
  parts: readonly Part[],
  published: readonly Part[],
  batch?: string,
): Part[] {
  const folders = new Map(published.map((part) => [partitionOf(part), splitPath(part.record.path).folder]));
  const kept = new Set(published);
  return parts.map((part) => {
    if (part.storage === storage) return part;
    const { path, sha256 } = part.record;
    const folder = folders.get(partitionOf(part)) ?? splitPath(path).folder;
    const name = nameFor(epoch, [path, sha256, kept.has(part) ? undefined : batch]);
    return { ...part, record: { ...part.record, path: joinPath(folder, `${name}.parquet`) } };
  });
}

const LOST = 'Put them back, publish their rows again, or go back with "cadastre rollback".';

/** Works out a product's next version. It writes nothing but drafts. */
export async function nextVersion(job: Job, materials: Materials): Promise<NextVersion> {
  const { plan, described, columnLineage, data, base, sources } = materials;
  const { name, mode = 'replace' } = plan.product;
  const { last, isRolledBack } = data.history ?? {};
  const isInPlace = base !== undefined && !base.isElsewhere;
  const unchanged = (from: Base, state: NextVersion['state']): NextVersion => {
    refuseLost(name, from.parts, LOST);
    return { ...from, state, last };
  };
  if (job.erase && mode === 'replace' && Object.keys(job.erase).some((column) => findColumn(plan.columns, column)))
    throw new InputError(
      `${name} is made anew by each publish. Remove the rows from its source, and publish it without --erase.`,
    );
  if (job.current && !(job.rewrite && mode !== 'replace' && base)) {
    if (isInPlace) return unchanged(base, 'kept');
    throw new InputError(`${name} has no version at ${shortPath(data.root)}. Publish it without --current.`);
  }
  refuseLoss(job, materials);
  const mayHold = isInPlace && !job.force && !job.rewrite && !job.replace;
  if (mayHold && sources !== undefined && sources === last?.sources) {
    if (isRolledBack) return unchanged(base, 'held');
    const parts = await verified(job, base.parts, () => mode === 'replace');
    if (parts.every(({ file }) => file)) return unchanged(base, 'kept');
  }

  const keeps = mode !== 'replace' && !job.replace ? base : undefined;
  const misfit = base && misfitOf(base.manifest, plan);
  if (keeps && misfit) refuseMisfit(job, name, misfit);
  // Rows that filled whole partitions under the old key may be only a part of one under the new.
  const readsRows = !(keeps && job.rewrite && (job.current || (misfit?.hasNewKey && mode === 'partitions')));
  if (!readsRows && !job.current)
    job.warn(
      `${name}: only the published rows were rewritten. From now on, new rows replace whole partitions of the new key.`,
    );
  const draft = readsRows ? await materials.newRows() : undefined;
  const added = draft?.parts ?? [];
  const rows = hashOf([described, mode, draft?.batch ?? added.map(contentOf)]);
  if (mayHold && isRolledBack && rows === last?.rows) return unchanged(base, 'held');

  const rewrites = keeps && (misfit || job.rewrite);
  if (rewrites) refuseLost(name, keeps.parts, LOST);
  const rewritten = rewrites ? await materials.rewritten(keeps) : undefined;
  const contents = new Set(added.map(contentOf));
  const published =
    rewritten?.parts ??
    (await verified(job, misfit ? [] : (base?.parts ?? []), (part) => contents.has(contentOf(part))));
  const batches = keeps?.manifest.batches ?? [];
  const known = new Set(published.map(contentOf));
  const isRepeated = batches.includes(draft?.batch ?? '') || added.every((part) => known.has(contentOf(part)));
  const all = merged(keeps ? mode : 'replace', published, added, isRepeated);

  const isExpired = expiryIn(plan, all);
  const kept = mode === 'replace' ? all : all.filter((part) => !isExpired(part));
  const late = mode === 'replace' ? 0 : rowsIn(added.filter(isExpired));
  if (late > 0)
    job.warn(`${name}: ${count(late, 'new row')} had already expired under the retention, and were left out.`);
  refuseLost(name, kept, LOST);
  if (keeps?.isElsewhere)
    job.warn(`${name}: its published rows are copied to ${shortPath(data.root)}. The old files stay.`);

  const remaining = new Set(kept.map(partitionOf));
  const expired = published.filter(
    (part) => isExpired(part) && (mode !== 'replace' || !remaining.has(partitionOf(part))),
  );
  const erased = base ? sum(newErasures(base.manifest.contract, plan.contract), (erasure) => erasure.rows) : 0;
  const allowed = job.acceptDrop || job.erase ? Infinity : rowsIn(expired) + erased;
  const shortfall = Math.min(allowed, (base?.manifest.survey.rows ?? 0) - rowsIn(kept));
  const parts = placed(data, kept, published, draft?.batch);
  const manifest = versionManifest(described, surveyOf((draft ?? (rewritten as Draft)).survey, parts), {
    mode: mode === 'replace' ? undefined : mode,
    columnLineage,
    droppedRows: (base?.manifest.droppedRows ?? 0) + Math.max(rowsIn(expired), shortfall) || undefined,
    batches:
      mode === 'append'
        ? [...new Set([...batches, ...(draft?.batch ? [draft.batch] : [])])].slice(-MOST_BATCHES)
        : undefined,
  });
  const next = { state: 'made', last: draft && { sources, rows } } as const;
  // A version from release 0.1 stays in its own folder until it changes.
  const isSame =
    isInPlace &&
    mode === 'replace' &&
    !base.manifest.mode &&
    manifest.fingerprint === base.manifest.fingerprint &&
    base.manifest.location !== DATA_FOLDER;
  return isSame && kept.every((part) => published.includes(part))
    ? { ...base, manifest: { ...base.manifest, columnLineage }, ...next }
    : { manifest, parts, ...next };
}

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Coverage, FileRecord } from '@cadastre/contract/survey';
import { at, distinct, sum } from '@cadastre/core/collections';
import { InputError, PartialTableError } from '@cadastre/core/errors';
import { shellWord } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { COMPACT_BYTES, mergesOf } from '@cadastre/cost/merges';
import { COVERAGE_KEY, ORDER_KEY } from '@cadastre/lake/files/reading';
import { withBoundedEngine } from '@cadastre/lake/query/bounded';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { relationOf } from '@cadastre/lake/query/relation';
import { type Surveyed, surveyPath } from '@cadastre/lake/survey/survey-path';
import { formatsOf, recogniseFormat } from '@cadastre/lake/tables/formats';
import { listTable } from '@cadastre/lake/tables/listing';
import { writeTable } from '@cadastre/lake/write/write';
import { UnreadableError } from '@cadastre/storage/storage';
import { withLock } from '@cadastre/system/lock';
import { splitPath, withSlashes } from '@cadastre/system/paths';
import { inSteps } from '@cadastre/system/progress';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Catalog } from '../catalog.ts';
import { wholeAsset } from '../drift/current.ts';
import { verifyEntry } from '../drift/verify.ts';
import { openCatalog } from '../open.ts';
import { type Handover, handoverOf } from '../repartition/handover.ts';
import { compareLayouts } from '../repartition/repartition.ts';
import { surveyAndUpdate } from '../scan/survey-and-update.ts';
import { type LeftAlone, type Merge, planMerges } from './plan.ts';
import { recover, swap } from './swap.ts';

export interface CompactOptions {
  /** Merge the files. Without this, nothing changes. */
  readonly apply?: boolean;
  /** The size of a merged file in megabytes, by default 128. Files of less than half that are small. */
  readonly fileMb?: number;
}

export interface Compaction extends Handover {
  readonly asset: string;
  readonly rows: number;
  readonly filesBefore: number;
  readonly filesAfter: number;
  /** The small files that are merged, and the folders that they are in. */
  readonly merged: { readonly files: number; readonly bytes: number; readonly partitions: readonly string[] };
  readonly leftAlone: readonly LeftAlone[];
  /** Whether any file was replaced. */
  readonly applied: boolean;
}

function coverageOf(files: readonly FileRecord[]): Coverage | undefined {
  const recorded = distinct(files.map(({ coverage }) => coverage?.dimensions ?? null));
  const [dimensions] = recorded;
  if (!dimensions || recorded.length > 1) return undefined;
  return { dimensions, combinations: distinct(files.flatMap(({ coverage }) => coverage?.combinations ?? [])) };
}

/** Writes a merged file in the files' own types, whatever types the table is read with, and compares it with them. */
async function draftOf(engine: Engine, { storage, survey }: Surveyed, { files, layout }: Merge, folder: string) {
  const { columns, order } = at(survey.schemas, files[0].schema);
  const asStored = { columns, files, partitionKey: [], rejected: [], chosen: undefined, unreadable: undefined };
  const sources: Surveyed = { storage, survey: { ...survey, ...asStored } };
  const coverage = coverageOf(files);
  const facts = (rows: number): Record<string, unknown> => ({
    ...(coverage && { [COVERAGE_KEY]: { rows, ...coverage } }),
    ...(order && { [ORDER_KEY]: order }),
  });
  const relation = await relationOf(engine, sources);
  await writeTable(engine, { ...layout, relation, columns, key: [], dimensions: [], facts }, folder);
  await compareLayouts(engine, sources, await surveyPath(engine, folder, { declared: columns }));
  return join(folder, 'part-0.parquet');
}

/** Brings one entry in line with its files. Other assets keep whatever drift they have, for `drift` to report. */
async function updateEntry(workspace: Workspace, name: string): Promise<void> {
  await surveyAndUpdate(workspace, {}, async ({ before, reader, surveys }) => {
    const [catalog, verifiedAt] = [new Catalog(workspace, before), new Date().toISOString()];
    const entry = catalog.require(name);
    const verdict = await verifyEntry(catalog, entry, reader);
    if (verdict.state !== 'checked' || !verdict.survey) return { after: before };
    const measured = { ...(await surveys.add(verdict.survey)), digest: verdict.digest, verifiedAt };
    const entries = before.entries.map((other) => (other === entry ? { ...entry, ...measured } : other));
    return { after: { ...before, entries } };
  });
}

async function compactOn(engine: Engine, workspace: Workspace, asset: string, options: CompactOptions) {
  const catalog = await openCatalog(workspace);
  const entry = catalog.require(asset);
  const table = await catalog.tableOf(entry);
  const fileBytes = options.fileMb === undefined ? COMPACT_BYTES : options.fileMb * 1e6;
  const current = await wholeAsset(catalog, entry, engine);
  const files = await fileIndexOf(current.survey).all();
  const report = (merges: readonly (readonly FileRecord[])[], leftAlone: readonly LeftAlone[] = []): Compaction => {
    const small = merges.flat();
    const partitions = [...new Set(small.map(({ path }) => splitPath(path).folder))];
    return {
      asset: entry.name,
      rows: current.survey.rows,
      filesBefore: files.length,
      filesAfter: files.length - small.length + merges.length,
      merged: { files: small.length, bytes: sum(small, ({ bytes }) => bytes), partitions },
      leftAlone,
      applied: false,
    };
  };
  const handover = await handoverOf(catalog, entry, current);
  if (handover.product ?? handover.engine) {
    const merges = mergesOf(files, { bytes: fileBytes }, handover.engine !== undefined).filter(
      ({ length }) => length > 1,
    );
    return { ...report(merges), ...(merges.length > 0 && handover) };
  }
  const { isText, title } = formatsOf(current.survey).file;
  const refusal = isText ? `its files are ${title}` : recogniseFormat(table, await listTable(table)).compactRefusal;
  if (refusal) {
    throw new InputError(
      `${entry.name} cannot be compacted in place, because ${refusal}. ` +
        `To write it anew as Parquet, run "cadastre repartition ${shellWord(entry.name)} --apply".`,
    );
  }
  const { merges, leftAlone } = await planMerges(table, current, fileBytes);
  const planned = report(
    merges.map((merge) => merge.files),
    leftAlone,
  );
  if (!options.apply) return planned;
  await recover(workspace, current.storage);
  for await (const merge of inSteps(merges, () => 'Writing a merged file')) {
    const folder = withSlashes(engine.scratchPath());
    await swap(workspace, current.storage, merge, await draftOf(engine, current, merge, folder));
    rmSync(folder, { recursive: true });
    engine.endQuery();
  }
  await updateEntry(workspace, entry.name);
  return { ...planned, applied: merges.length > 0 };
}

/** Plans how an asset's small files are merged within their folders, and with `apply` merges them. */
export function compact(workspace: Workspace, asset: string, options: CompactOptions = {}): Promise<Compaction> {
  const run = (): Promise<Compaction> =>
    withBoundedEngine((engine) =>
      compactOn(engine, workspace, asset, options).catch(async (error) => {
        if (error instanceof UnreadableError) throw new PartialTableError(`${asset}: ${error.message}.`);
        throw engineFailure(await engine.explained(error), `${asset} cannot be compacted`);
      }),
    );
  return options.apply ? withLock(workspace.statePath('compaction'), run) : run();
}

import {
  canReuse,
  type FileRecord,
  type FileSchema,
  type RejectedFile,
  recordsIn,
  type Survey,
} from '@cadastre/contract/survey';
import { at, memoized } from '@cadastre/core/collections';
import { isLocal } from '@cadastre/storage/schemes';
import { UnreadableError } from '@cadastre/storage/storage';
import { progressCounter } from '@cadastre/system/progress';
import pMap from 'p-map';
import { type FileFields, PackedRecord, packRecords } from '../file-index/packed-record.ts';
import { MOST_INLINE, splitFiles } from '../file-index/split.ts';
import type { FileReader } from '../files/read-files.ts';
import { type Parts, type Reading, schemaNumbering } from '../files/reading.ts';
import type { PlannedFile, TableLocation, TablePlan } from '../tables/format.ts';
import { formatsOf } from '../tables/formats.ts';
import { ENOUGH_TASKS, partsFor, share } from '../threads/share.ts';
import { startThreadsAfter, type Thread } from '../threads/thread.ts';
import { readWith } from './read-with.ts';

/** What a file holds, and the number of its schema in the new survey. */
interface Found {
  readonly content: FileRecord | Reading;
  readonly schema: number;
}

/** Looks up records without holding them all. It has to be asked in path order, and finds nothing out of order. */
function cursorOver({ files }: Pick<Survey, 'files'>): (path: string) => FileRecord | undefined {
  const records = recordsIn(files);
  let current = records.next().value;
  return (path) => {
    while (current && current.path < path) current = records.next().value;
    return current?.path === path ? current : undefined;
  };
}

const LEAST_SHARED = 16;

/** The runs that will be segments, or shorter ones if there are too few of those to keep every core busy. */
function runsOf(files: readonly PlannedFile[], isShared: boolean): PlannedFile[][] {
  const runs = [...splitFiles(files, ({ file }) => file.path)];
  return isShared && runs.length < ENOUGH_TASKS ? partsFor(files, LEAST_SHARED) : runs;
}

/** Schemas are numbered as threads meet them, and a table's columns go by the order of its paths. */
function inOrderOfFiles({ schemas, files }: Parts): Parts {
  const used = [...new Set(files.map(({ schema }) => schema))];
  const places = new Map(used.map((schema, place) => [schema, place]));
  const renumbered = (file: FileRecord): FileRecord => {
    const schema = places.get(file.schema);
    return schema === file.schema ? file : PackedRecord.with(file, { schema });
  };
  return { schemas: used.map((schema) => at(schemas, schema)), files: files.map(renumbered) };
}

/** Reads a plan's files, except those that an earlier survey has unchanged. Partition values stay as the plan has them. */
export async function readPlanned(
  table: TableLocation,
  plan: TablePlan,
  reader: FileReader,
  earlier?: Survey,
): Promise<Parts & { rejected: RejectedFile[] }> {
  const { storage, options = {} } = table;
  const previous = earlier?.readWith === readWith(table) && !earlier?.mapping && !plan.metadata ? earlier : undefined;
  const format = formatsOf(plan).file;
  const [schemas, rejected]: [FileSchema[], RejectedFile[]] = [[], [...plan.rejected]];
  const numberOf = schemaNumbering(schemas);
  const foundIn = (parts: Pick<Survey, 'schemas' | 'files'>, isValid: typeof canReuse) => {
    const [recordAt, numberAt] = [cursorOver(parts), memoized((i: number) => numberOf(at(parts.schemas, i)))];
    return ({ file }: PlannedFile): Found | undefined => {
      const record = recordAt(file.path);
      return record && isValid(record, file) ? { content: record, schema: numberAt(record.schema) } : undefined;
    };
  };
  const unchanged = previous && foundIn(previous, canReuse);
  const read = async ({ file, partition, content: planned }: PlannedFile): Promise<Found | undefined> => {
    try {
      const content = plan.metadata ? planned : await reader.read(storage, file, format, options);
      return content && { content, schema: numberOf(content.schema) };
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return void rejected.push({ ...file, outcome: 'failed', reason: error.message, partition });
    }
  };
  const isShared = format.hasFooter && !plan.metadata && isLocal(storage.location);
  const isPacked = plan.files.length > MOST_INLINE && table.format !== 'product';

  const done = progressCounter('files read', plan.files.length);
  const readRun = async (run: readonly PlannedFile[], thread?: Thread): Promise<FileRecord[]> => {
    const found = run.map((planned) => unchanged?.(planned));
    const unread = (): number[] => [...found.keys()].filter((i) => !found[i]);
    const [open, began] = [unread(), performance.now()];
    if (thread && open.length > 0) {
      const files = open.map((i) => at(run, i).file);
      const readThere = foundIn(await reader.readIn(thread, storage, files), () => true);
      for (const i of open) found[i] = readThere(at(run, i));
    }
    done(run.length - unread().length);
    const readOne = async (i: number): Promise<void> => {
      found[i] = await read(at(run, i));
      done();
    };
    if (format.hasFooter && storage.concurrency > 1)
      await pMap(unread(), readOne, { concurrency: storage.concurrency });
    else for (const i of unread()) await readOne(i);
    if (isShared && !thread && open.length > 0) startThreadsAfter(performance.now() - began, waiting);

    const [fields, contents]: [FileFields[], Found['content'][]] = [[], []];
    found.forEach((one, i) => {
      if (!one) return;
      const [{ file, partition, partial, deletes }, { content, schema }] = [at(run, i), one];
      const [{ path, bytes, stamp }, { rows, leaves, coverage, notes }] = [file, content];
      fields.push({ path, bytes, stamp, rows, schema, partition, partial, deletes, leaves, coverage, notes });
      contents.push(content);
    });
    const plain = ({ leaves, coverage, notes, ...own }: FileFields, i: number): FileRecord => ({
      ...own,
      stats: at(contents, i).stats,
      leaves,
      coverage,
      notes,
    });
    return isPacked ? packRecords(fields, contents) : fields.map(plain);
  };

  const runs = [...runsOf(plan.files, isShared).entries()];
  let waiting = runs.length;
  const results: FileRecord[][] = [];
  const work = async ([i, run]: (typeof runs)[number], thread?: Thread): Promise<void> => {
    waiting--;
    results[i] = await readRun(run, thread);
  };
  if (isShared) await share(runs, work);
  else for (const run of runs) await work(run);
  const parts = inOrderOfFiles({ schemas, files: results.flat() });
  const settled = await format.reconcile?.(parts, options, {
    declared: table.declared ?? [],
    reread: (file, given) => reader.reread(storage, file, format, given),
  });
  return { ...(settled ?? parts), rejected: [...rejected, ...(settled?.rejected ?? [])] };
}

import { canReuse, type FileRecord, type FileSchema, type RejectedFile, type Survey } from '@cadastre/contract/survey';
import { at, memoized } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import pMap from 'p-map';
import type { FileReader } from '../files/read-files.ts';
import type { Parts, Reading } from '../files/reading.ts';
import type { PlannedFile, TableLocation, TablePlan } from '../tables/format.ts';
import { formatsOf } from '../tables/formats.ts';
import { readWith } from './read-with.ts';

/** Reads a plan's files, except those that an earlier survey has unchanged. Partition values stay as the plan has them. */
export async function readPlanned(
  table: TableLocation,
  plan: TablePlan,
  reader: FileReader,
  earlier?: Survey,
): Promise<Parts & { rejected: RejectedFile[] }> {
  const { storage, options = {} } = table;
  const previous = earlier?.readWith === readWith(table) && !earlier?.mapping && !plan.metadata ? earlier : undefined;
  const known = previous && (await fileIndexOf(previous).lookUp(plan.files.map(({ file }) => file.path)));
  const unchanged = (file: StoredFile): Reading | undefined => {
    const record = known?.get(file.path);
    if (!previous || !record || !canReuse(record, file)) return undefined;
    return { ...record, schema: at(previous.schemas, record.schema) };
  };
  const format = formatsOf(plan).file;
  const rejected: RejectedFile[] = [...plan.rejected];
  const read = async ({ file, partition }: PlannedFile): Promise<Reading | undefined> => {
    try {
      return unchanged(file) ?? (await reader.read(storage, file, format, options));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      rejected.push({ ...file, outcome: 'failed', reason: error.message, partition });
      return undefined;
    }
  };
  const readings = plan.metadata
    ? plan.files.map(({ content }) => content)
    : await pMap(plan.files, read, { concurrency: format.hasFooter ? storage.concurrency : 1 });
  const schemas: FileSchema[] = [];
  const numberOfText = memoized((text: string) => schemas.push(JSON.parse(text)) - 1);
  const numberOf = memoized((schema: FileSchema) => numberOfText(JSON.stringify(schema)));
  const files: FileRecord[] = [];
  readings.forEach((reading, i) => {
    if (!reading) return;
    const { file, content, ...placement } = at(plan.files, i);
    const { rows, stats, leaves, coverage, notes } = reading;
    const { path, bytes, stamp } = file;
    const schema = numberOf(reading.schema);
    files.push({ path, bytes, stamp, rows, schema, ...placement, stats, leaves, coverage, notes });
  });
  const parts = { schemas, files };
  const settled = await format.reconcile?.(parts, options, {
    declared: table.declared ?? [],
    reread: (file, given) => reader.reread(storage, file, format, given),
  });
  return { ...(settled ?? parts), rejected: [...rejected, ...(settled?.rejected ?? [])] };
}

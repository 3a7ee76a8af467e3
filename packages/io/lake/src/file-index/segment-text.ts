import { storedText } from '@cadastre/contract/format-version';
import type { FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { memoized } from '@cadastre/core/collections';
import { type FileFields, PackedRecord, type RareFields, rareFieldsOf } from './packed-record.ts';
import { type StatsBlock, statsText } from './stats-block.ts';

// A segment is one line of JSON with a list for each field. The lists of statistics come last, after the first tab, so
// that the rest can be parsed without them.

/** A segment without its statistics. */
export interface SegmentHead {
  readonly paths: readonly string[];
  readonly bytes: readonly number[];
  readonly stamps: readonly (string | null)[];
  readonly rows: readonly number[];
  /** Places in a list that is kept outside, so that a segment stays the same when its table gains a schema. */
  readonly schemas: readonly number[];
  /** A list for each key column. */
  readonly partitions: readonly (readonly Value[])[];
  /** By row. */
  readonly rare: Readonly<Record<number, RareFields>>;
}

/** `schemas` are the table's numbers of those that the files have. */
export function headOf(files: readonly FileFields[]): { head: SegmentHead; schemas: number[] } {
  const schemas: number[] = [];
  const placeOf = memoized((schema: number) => schemas.push(schema) - 1);
  const rare: Record<number, RareFields> = {};
  files.forEach((file, row) => {
    const fields = rareFieldsOf(file);
    if (fields) rare[row] = fields;
  });
  const head = {
    paths: files.map(({ path }) => path),
    bytes: files.map(({ bytes }) => bytes),
    stamps: files.map(({ stamp }) => stamp ?? null),
    rows: files.map(({ rows }) => rows),
    schemas: files.map(({ schema }) => placeOf(schema)),
    partitions: (files[0]?.partition ?? []).map((_, i) => files.map(({ partition }) => partition[i] ?? null)),
    rare,
  };
  return { head, schemas };
}

export function recordsOf(head: SegmentHead, schemas: readonly number[], block: StatsBlock): FileRecord[] {
  return head.paths.map((path, row) => {
    const fields = {
      path,
      bytes: head.bytes[row] as number,
      stamp: head.stamps[row] ?? undefined,
      rows: head.rows[row] as number,
      schema: schemas[head.schemas[row] as number] as number,
      partition: head.partitions.map((values) => values[row] as Value),
    };
    const rare = head.rare[row];
    return new PackedRecord(rare ? { ...fields, ...rare } : fields, block, row);
  });
}

const END = '\t]}';

export function segmentText(head: SegmentHead, files: readonly FileRecord[]): string {
  const stats = PackedRecord.blockOf(files)?.text() ?? statsText(files);
  return `${storedText('segment', { ...head, stats: [] }).slice(0, -']}'.length)}\t${stats}${END}`;
}

/** A whole JSON document, whose `stats` are empty. */
export const headTextIn = (segment: Buffer): string => segment.toString('utf8', 0, segment.indexOf('\t')) + END;

export const statsTextIn = (segment: Buffer): string =>
  segment.toString('utf8', segment.indexOf('\t') + 1, segment.length - END.length);

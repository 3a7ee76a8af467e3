import type { FileList, FileRecord, FileSegment } from '@cadastre/contract/survey';
import { PackedRecord, packRecords } from './packed-record.ts';

/** A table with up to so many files keeps their records in its survey. Stored catalogs rely on it, so it can only fall. */
export const MOST_INLINE = 100;

/** A segment has about twice the least. */
const SEGMENT_FILES = { least: 512, most: 4096 };

/** FNV-1a, without its weakest bits. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 8;
}

/**
 * Cuts files, which are in path order, into the runs that make segments. A run ends at a path with a certain hash, so a
 * file that is added or removed changes its own run and seldom another.
 */
export function* splitFiles<T>(files: readonly T[], pathOf: (file: T) => string): Generator<T[]> {
  const { least, most } = SEGMENT_FILES;
  for (let start = 0; start < files.length; ) {
    const limit = Math.min(start + most, files.length);
    let end = Math.min(start + least, limit);
    while (end < limit && hashOf(pathOf(files[end - 1] as T)) % least !== 0) end++;
    yield files.slice(start, end);
    start = end;
  }
}

const splitRecords = (files: readonly FileRecord[]): Iterable<FileRecord[]> => splitFiles(files, ({ path }) => path);

/** Changes every record. Those of a large table are packed again, so that only one run is decoded at a time. */
export function mapRecords(files: readonly FileRecord[], change: (file: FileRecord) => FileRecord): FileRecord[] {
  if (files.length <= MOST_INLINE) return files.map(change);
  return Array.from(splitRecords(files), (run) => {
    const changed = run.map(change);
    return packRecords(changed, changed);
  }).flat();
}

/** The files as a survey gives them out, to be read in any order. */
export function fileListOf(files: readonly FileRecord[]): FileList {
  if (files.length <= MOST_INLINE) return files;
  const segmentOf = (run: FileRecord[]): FileSegment => {
    const packed = PackedRecord.blockOf(run) ? run : packRecords(run, run);
    return { count: packed.length, records: () => packRecords(packed, packed, false) };
  };
  return { segments: Array.from(splitRecords(files), segmentOf) };
}

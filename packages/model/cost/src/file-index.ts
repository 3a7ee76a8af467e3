import { coverageOf } from '@cadastre/contract/coverage';
import {
  type Coverage,
  type FileRecord,
  type InlineSurvey,
  recordsIn,
  type Survey,
  segmentsIn,
} from '@cadastre/contract/survey';
import { sum } from '@cadastre/core/collections';
import type { Predicate } from './predicate.ts';
import { keyOf, keyRangesTest, type PruneLevel, pruner } from './prune.ts';

/**
 * A table's file records, always in path order. Ask the narrowest question that will do: all but `all` hold one segment
 * at a time. Two answers may give two objects for one file, so compare records of different answers by their paths.
 */
export interface FileIndex {
  readonly count: number;
  /** The files that a predicate has to read. Segments whose key ranges rule it out are not loaded. */
  matching(predicate: Predicate, level: PruneLevel): Promise<readonly FileRecord[]>;
  /** The records of those paths that the table has. */
  lookUp(paths: readonly string[]): Promise<ReadonlyMap<string, FileRecord>>;
  /** Which combinations of its dimensions the table holds. */
  coverage(): Promise<Coverage>;
  /** Every record, some at a time. */
  batches(): AsyncIterable<readonly FileRecord[]>;
  /** For work that needs every file at once, such as a full scan. */
  all(): Promise<readonly FileRecord[]>;
}

export function fileIndexOf(survey: Survey): FileIndex {
  const { files } = survey;
  const segments = segmentsIn(files);
  return {
    count: sum(segments, ({ count }) => count),
    async matching(predicate, level) {
      const [mayMatch, prune] = [keyRangesTest(keyOf(survey), predicate), pruner(survey, predicate, level)];
      return segments.flatMap(({ ranges, records }) => (!ranges || mayMatch(ranges) ? prune(records()) : []));
    },
    async lookUp(paths) {
      const [wanted, found] = [new Set(paths), new Map<string, FileRecord>()];
      if (wanted.size > 0) for (const file of recordsIn(files)) if (wanted.has(file.path)) found.set(file.path, file);
      return found;
    },
    coverage: async () => coverageOf(survey),
    async *batches() {
      for (const segment of segments) yield segment.records();
    },
    all: async () => ('segments' in files ? segments.flatMap((segment) => segment.records()) : files),
  };
}

/** A survey whose index gives each record as `change` makes it. Segments can be skipped only if it `keepsPartitions`. */
export function mapFiles(survey: Survey, change: (file: FileRecord) => FileRecord, keepsPartitions = false): Survey {
  const { files } = survey;
  if (!('segments' in files)) return { ...survey, files: files.map(change) };
  const segments = files.segments.map(({ count, ranges, records }) => ({
    count,
    ranges: keepsPartitions ? ranges : undefined,
    records: () => records().map(change),
  }));
  return { ...survey, files: { segments } };
}

/** The survey with every record loaded. */
export async function inlined(survey: Survey): Promise<InlineSurvey> {
  return { ...survey, files: await fileIndexOf(survey).all() };
}

import { coverageOf } from '@cadastre/contract/coverage';
import type { Coverage, FileRecord, Survey } from '@cadastre/contract/survey';
import type { Predicate } from './predicate.ts';
import { type PruneLevel, prune } from './prune.ts';

/**
 * A table's file records, always in path order. Ask the narrowest question that will do: an index that is kept in a
 * database can answer all but `all` without loading every record.
 */
export interface FileIndex {
  readonly count: number;
  /** The files that a predicate has to read. */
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

/** The index over the records that a survey's own document holds. */
export function fileIndexOf(survey: Survey): FileIndex {
  const { files } = survey;
  return {
    count: files.length,
    matching: async (predicate, level) => prune(survey, predicate, level),
    async lookUp(paths) {
      const wanted = new Set(paths);
      return new Map(files.filter(({ path }) => wanted.has(path)).map((file) => [file.path, file]));
    },
    coverage: async () => coverageOf(survey),
    async *batches() {
      yield files;
    },
    all: async () => files,
  };
}

/** A survey whose index gives each record as `change` makes it. */
export function mapFiles(survey: Survey, change: (file: FileRecord) => FileRecord): Survey {
  return { ...survey, files: survey.files.map(change) };
}

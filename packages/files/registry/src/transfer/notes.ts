import type { FileRow } from '../store/dialect.ts';

/** Of a file that is a row of a draft: its place in the batch, and what publishing it takes. */
export type FileNote = readonly [
  index: number,
  /** Its place in the batch's `groups`. */
  group: number,
  size: FileRow['size'],
];

/** What many of a batch's files have in common. */
export interface FileGroup {
  readonly namespace: string;
  /** DIDs. */
  readonly datasets: readonly string[];
  readonly retired: boolean;
  readonly hasOwnId: boolean;
}

/** All that a draft keeps of a batch besides the rows of its new files. */
export interface BatchNotes {
  /** The records that are not such rows, each with its place in the batch. */
  readonly lines: readonly (readonly [index: number, line: string])[];
  /** In the order of the rows. */
  readonly files: readonly FileNote[];
  readonly groups: readonly FileGroup[];
  /** Those that the rows' records name, by id or DID. */
  readonly links: readonly (readonly [parent: string, child: string])[];
  /** The rows' metadata keys, and whether each holds a list or a dictionary. */
  readonly keys: readonly (readonly [key: string, isNested: boolean])[];
  /** Stands for the categories that all the rows were found to meet, if they were. */
  readonly categories: string | null;
}

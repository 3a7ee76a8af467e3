import { StorageError } from '@cadastre/core/errors';

export interface StoredFile {
  /** Below the storage's location, with `/` between folders. */
  readonly path: string;
  readonly bytes: number;
  /** Changes whenever the content may have. */
  readonly stamp?: string;
}

/** A path, and why it was left out. */
export interface Omission {
  readonly path: string;
  readonly reason: string;
}

export interface Listing {
  readonly files: readonly StoredFile[];
  /** What was seen and is not a file to read, such as a link to a folder above. */
  readonly passed: readonly Omission[];
  /** What could not be listed. Its content is unknown, not empty. */
  readonly errors: readonly Omission[];
}

/** A folder on disk or a prefix in a bucket. It is only ever read. */
export interface Storage {
  readonly location: string;
  /** How many reads are worth having under way at once. */
  readonly concurrency: number;
  /** Every file below, leaving out the folders that `enter` declines. Throws `MissingError` if the location is gone. */
  list(enter?: (folder: string) => boolean): Promise<Listing>;
  /** Whether the location itself is there. */
  exists(): Promise<boolean>;
  stat(path: string): Promise<StoredFile | undefined>;
  read(path: string, start: number, end: number): Promise<Uint8Array>;
  /** Paths on this machine that the engine can open, fetching the files first if need be. */
  localPaths(files: readonly StoredFile[]): Promise<string[]>;
}

/** The location is not there, which storage said plainly. */
export class MissingError extends StorageError {
  constructor(location: string) {
    super(`${location} is not there`);
  }
}

/** The bytes were read, and are not a table that can be used. The message gives the cause and the fix. */
export class UnreadableError extends Error {}

export function isRemote(location: string): boolean {
  return location.startsWith('s3://');
}

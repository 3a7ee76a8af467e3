import { StorageError } from '@cadastre/core/errors';
import type { ScratchFolder } from '@cadastre/system/scratch';
import type { Excerpter } from './cache/excerpt.ts';
import type { Lease } from './cache/lease.ts';

export interface StoredFile {
  /** Below the storage's location, with `/` between folders. */
  readonly path: string;
  readonly bytes: number;
  /** Changes whenever the content may have. */
  readonly stamp?: string;
  /** Why it cannot be opened, where the listing already shows that. */
  readonly fault?: string;
}

export const BROKEN_LINK = 'a link to something that is not there';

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

/** A small file that several writers may change. */
export interface StoredText {
  readonly text: string;
  /** Stands for this content in `replaceText`. */
  readonly tag: string;
}

/** A folder on disk or a prefix in a bucket. */
export interface Storage {
  readonly location: string;
  /** How many reads are worth having under way at once. */
  readonly concurrency: number;
  /** How much to read at once when it is not known how much is needed, weighing a second request against a long one. */
  readonly readAheadBytes: number;
  /** Every file below, leaving out the folders that `enter` declines. Throws `MissingError` if the location is gone. */
  list(enter?: (folder: string) => boolean): Promise<Listing>;
  /** Whether the location itself is there. */
  exists(): Promise<boolean>;
  stat(path: string): Promise<StoredFile | undefined>;
  /** Throws `UnreadableObjectError` if this object alone is at fault, so that a survey can go on without it. */
  read(path: string, start: number, end: number): Promise<Uint8Array>;
  /**
   * Paths on this machine that the engine can open, fetching the files first if need be. Copies last as long as the lease.
   * With an excerpter, they may lack what it does not choose.
   */
  localPaths(files: readonly StoredFile[], lease: Lease, excerpter?: Excerpter): Promise<string[]>;
  /** Copies a file of this machine to `path`, where it appears only when it is whole. Give its SHA-256 if that is known. */
  write(path: string, source: string, sha256?: string): Promise<void>;
  readText(path: string): Promise<StoredText | undefined>;
  /** Writes a file only if it still has this tag or, with none, is not there. False if another writer came first. */
  replaceText(path: string, text: string, tag: string | undefined): Promise<boolean>;
  /** A file that is gone already is no error. */
  remove(path: string): Promise<void>;
  /** For a location that is not there yet: a folder on this machine to write its files below. The caller removes it. */
  stage(): Promise<ScratchFolder>;
  /** Puts the files of a folder in the one from `stage` at the location: all at once on disk, and one by one in a bucket. */
  commit(staged: string, paths: readonly string[]): Promise<void>;
}

/** The location is not there, which storage said plainly. */
export class MissingError extends StorageError {
  constructor(location: string) {
    super(`${location} is not there`);
  }
}

/** The bytes were read, and are not a table that can be used. The message gives the cause and the fix. */
export class UnreadableError extends Error {}

/** One object in a bucket is archived or gone, while the others may be sound. The message gives only the cause. */
export class UnreadableObjectError extends UnreadableError {
  constructor(
    readonly url: string,
    cause: string,
  ) {
    super(cause);
  }
}

/** An `UnreadableObjectError` as a `StorageError` that names the object. Other errors stay as they are. */
export function withUrl(error: unknown): unknown {
  return error instanceof UnreadableObjectError
    ? new StorageError(`${error.url} cannot be read: ${error.message}`)
    : error;
}

/** `Storage.read` for work that cannot go on without the file. Any fault is a `StorageError` that names it. */
export function readRequired(storage: Storage, path: string, start: number, end: number): Promise<Uint8Array> {
  return storage.read(path, start, end).catch((error) => Promise.reject(withUrl(error)));
}

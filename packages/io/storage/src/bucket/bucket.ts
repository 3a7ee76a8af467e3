import type { Readable } from 'node:stream';
import type { Fault, StoreWords } from './faults.ts';

export interface ObjectInfo {
  readonly key: string;
  readonly bytes: number;
  /** Changes with the content, and when the object is archived or restored, so that a survey looks at it again. */
  readonly stamp?: string;
  /** It only marks a folder. */
  readonly isFolder?: boolean;
}

export interface ListRequest {
  readonly prefix: string;
  /** Stop at the next `/`, and give what lies deeper as `folders`. */
  readonly isOneLevel?: boolean;
  readonly limit?: number;
  readonly token?: string;
  /** Start at about this key, which need not be an object's. A token takes its place. */
  readonly after?: string;
}

/** It may be empty and still have a `next`. */
export interface Page {
  readonly objects: readonly ObjectInfo[];
  /** Whole prefixes, each ending in `/`. */
  readonly folders: readonly string[];
  readonly next?: string;
}

export interface GetRequest {
  /** The end is exclusive. */
  readonly range?: { readonly start: number; readonly end: number };
  /** Fail if the object no longer has this stamp. */
  readonly stamp?: string;
}

export interface Download {
  readonly body: Readable;
  /** Stands for this content in a `Condition`. */
  readonly tag: string;
}

/** Write only if the object has this tag or, with none, is not there. */
export interface Condition {
  readonly tag: string | undefined;
}

/** A local file that is too large for one request. */
export interface LargeFile {
  readonly path: string;
  readonly partBytes: number;
  /** Sends every part, several at once and each with retries, and gives the results in order. */
  eachPart<T>(send: (part: Buffer, index: number) => Promise<T>): Promise<T[]>;
  retried<T>(request: () => Promise<T>): Promise<T>;
}

/**
 * What differs between object stores. A method makes one attempt and throws the SDK's own error, which `faultOf`
 * explains. Every write carries a checksum that the server tests.
 */
export interface Bucket {
  readonly words: StoreWords;
  /** Otherwise a listing takes no `after`, and only a prefix that ends in `/`. */
  readonly startsAnywhere: boolean;
  list(request: ListRequest): Promise<Page>;
  head(key: string): Promise<ObjectInfo>;
  get(key: string, request: GetRequest): Promise<Download>;
  put(key: string, content: Buffer, condition?: Condition): Promise<void>;
  /** The object appears only when it is whole. */
  putInParts(key: string, file: LargeFile): Promise<void>;
  delete(key: string): Promise<void>;
  faultOf(error: unknown): Fault;
}

/** How long an answer may take to begin. An upload has to be sent first, perhaps beside many others on a slow line. */
export const UPLOAD_SECONDS = 600;
export const ANSWER_SECONDS = 30;

/** An entity tag has no space, so `etagIn` finds it again. */
export const stampWith = (etag: string | undefined, isArchived: boolean): string | undefined =>
  isArchived ? `${etag} archived` : etag;

export const etagIn = (stamp: string | undefined): string | undefined => stamp?.split(' ')[0];

import { createWriteStream } from 'node:fs';
import { tmpdir } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { CadastreError, InputError, StorageError } from '@cadastre/core/errors';
import { systemReason } from '@cadastre/system/files';
import { joinPath } from '@cadastre/system/paths';
import { type ScratchFolder, scratchFolder } from '@cadastre/system/scratch';
import { cachedCopies } from '../cache/cache.ts';
import type { ByteRange, Excerpter } from '../cache/excerpt.ts';
import type { Lease } from '../cache/lease.ts';
import { cacheFailure, type Piece, type Remote } from '../cache/remote.ts';
import {
  type Listing,
  MissingError,
  type Storage,
  type StoredFile,
  type StoredText,
  UnreadableObjectError,
} from '../storage.ts';
import type { Bucket, Download, GetRequest, ObjectInfo } from './bucket.ts';
import { BucketError, type Cause, explain, isObjectFault } from './faults.ts';
import { filesBelow, firstObject } from './listing.ts';
import type { BucketOptions } from './options.ts';
import { piecesOf, retried } from './retry.ts';
import { upload } from './upload.ts';

const isCausedBy = (error: unknown, ...causes: Cause[]): boolean =>
  error instanceof BucketError && causes.includes(error.cause);

const isFile = ({ key, isFolder }: ObjectInfo): boolean => !isFolder && !key.endsWith('/');

/** A prefix in a bucket of any object store. */
export class BucketStorage implements Storage, Remote {
  readonly concurrency = 32;
  readonly readAheadBytes = 65_536;

  /** `prefix` is empty, or ends in `/`. */
  constructor(
    readonly location: string,
    private readonly bucket: Bucket,
    private readonly prefix: string,
    private readonly options: BucketOptions,
  ) {}

  async list(enter?: (folder: string) => boolean): Promise<Listing> {
    const files = await filesBelow(this.bucket, this.prefix, enter).catch(this.failure(''));
    if (!files && this.prefix) throw new MissingError(this.location);
    return { files: files ?? [], passed: [], errors: [] };
  }

  async exists(): Promise<boolean> {
    return (await firstObject(this.bucket, this.prefix).catch(this.failure(''))) !== undefined || !this.prefix;
  }

  async stat(path: string): Promise<StoredFile | undefined> {
    const key = this.prefix + path;
    const object = await retried(this.bucket, () => this.bucket.head(key))
      .catch((error) => {
        if (isCausedBy(error, 'no-object')) return undefined;
        // A refused HEAD has no body to say why, and a listing has.
        if (isCausedBy(error, 'denied', 'bad-credentials', 'encrypted', 'other')) return this.listed(key);
        throw error;
      })
      .catch(this.failure(path));
    return object && isFile(object) ? this.fileOf(object) : undefined;
  }

  async read(path: string, start: number, end: number): Promise<Uint8Array> {
    return start === end ? new Uint8Array() : (await this.range({ path }, { start, end })).bytes;
  }

  localPaths(files: readonly StoredFile[], lease: Lease, excerpter?: Excerpter): Promise<string[]> {
    return cachedCopies(this, files, lease, excerpter);
  }

  async range({ path, stamp }: Omit<StoredFile, 'bytes'>, range: ByteRange, tag?: string): Promise<Piece> {
    try {
      const piece = await this.get(path, { range, stamp }, async ({ body, tag }) => ({
        bytes: await buffer(piecesOf(body)),
        tag,
      }));
      if (piece.bytes.length !== range.end - range.start || piece.tag !== (tag ?? piece.tag))
        throw new BucketError('changed');
      return piece;
    } catch (error) {
      if (!(error instanceof BucketError && isObjectFault(error.cause))) return this.failure(path)(error);
      throw new UnreadableObjectError(joinPath(this.location, path), this.reasonOf(error));
    }
  }

  /** The stamp keeps a newer object from being cached under the name of the one that was listed. */
  download({ path, stamp }: StoredFile, target: string): Promise<void> {
    return this.get(path, { stamp }, ({ body }) =>
      pipeline(piecesOf(body), createWriteStream(target)).catch((error) => {
        throw error instanceof BucketError ? error : cacheFailure(this, path, error);
      }),
    ).catch(this.failure(path));
  }

  write(path: string, source: string, sha256?: string): Promise<void> {
    return this.writing(path, (key) => upload(this.bucket, key, source, sha256));
  }

  readText(path: string): Promise<StoredText | undefined> {
    return this.get(path, {}, async ({ body, tag }) => ({ text: String(await buffer(piecesOf(body))), tag })).catch(
      (error) => (isCausedBy(error, 'no-object') ? undefined : this.failure(path)(error)),
    );
  }

  replaceText(path: string, text: string, tag: string | undefined): Promise<boolean> {
    return this.writing(path, async (key) => {
      let attempts = 0;
      try {
        await retried(this.bucket, () => {
          attempts++;
          return this.bucket.put(key, Buffer.from(text), { tag });
        });
        return true;
      } catch (error) {
        if (!isCausedBy(error, 'changed', 'no-object')) throw error;
        // An attempt whose answer was lost may itself be the write that came first.
        return attempts > 1 && (await this.readText(path))?.text === text;
      }
    });
  }

  remove(path: string): Promise<void> {
    return this.writing(path, (key) =>
      retried(this.bucket, () => this.bucket.delete(key)).catch((error) => {
        if (!isCausedBy(error, 'no-object')) throw error;
      }),
    );
  }

  async stage(): Promise<ScratchFolder> {
    return scratchFolder(tmpdir(), { removeOnSignal: true });
  }

  async commit(staged: string, paths: readonly string[]): Promise<void> {
    for (const path of paths) await this.write(path, joinPath(staged, path));
  }

  private fileOf({ key, bytes, stamp }: ObjectInfo): StoredFile {
    return { path: key.slice(this.prefix.length), bytes, stamp };
  }

  /** An object as a listing shows it. A role that may list only below `key/` sees a folder there, and no object. */
  private async listed(key: string): Promise<ObjectInfo | undefined> {
    const first = await firstObject(this.bucket, key).catch((error) =>
      isCausedBy(error, 'denied') ? firstObject(this.bucket, `${key}/`) : Promise.reject(error),
    );
    return first?.key === key ? first : undefined;
  }

  private async get<T>(path: string, request: GetRequest, take: (download: Download) => Promise<T>): Promise<T> {
    const key = this.prefix + path;
    try {
      return await retried(this.bucket, async () => take(await this.bucket.get(key, request)));
    } catch (error) {
      // S3 tells only those who may list the whole bucket that a key is missing, and refuses all others.
      const isMissing = isCausedBy(error, 'denied') && !(await this.listed(key).catch(() => true));
      throw isMissing ? new BucketError('no-object') : error;
    }
  }

  private async writing<T>(path: string, write: (key: string) => Promise<T>): Promise<T> {
    if (this.options.anonymous) {
      throw new InputError(
        `${this.location} cannot be written without credentials. Take "anonymous" out of "buckets" in cadastre.yaml.`,
      );
    }
    return write(this.prefix + path).catch(this.failure(path, 'written'));
  }

  private reasonOf(error: unknown): string {
    return error instanceof BucketError ? explain(error, this.bucket.words, this.options) : systemReason(error);
  }

  private failure(path: string, verb: 'read' | 'written' = 'read'): (error: unknown) => never {
    return (error) => {
      if (error instanceof CadastreError) throw error;
      throw new StorageError(`${joinPath(this.location, path)} cannot be ${verb}: ${this.reasonOf(error)}`);
    };
  }
}

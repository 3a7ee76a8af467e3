import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { joinPath } from '@cadastre/system/paths';
import { type ScratchFolder, scratchFolder } from '@cadastre/system/scratch';
import pMap from 'p-map';
import { cachedCopies } from '../cache/cache.ts';
import type { Lease } from '../cache/lease.ts';
import { sha256Of } from '../checksum.ts';
import { DiskStorage } from '../disk/disk.ts';
import { type Listing, MissingError, type Storage, type StoredFile, type StoredText } from '../storage.ts';
import { isConflict, isNotFound, isTransient, retried, s3Client, s3Failure } from './client.ts';

/** The most that S3 takes in one request. */
const MAX_OBJECT_BYTES = 5 * 2 ** 30;

export class S3Storage implements Storage {
  readonly concurrency = 16;
  readonly readAheadBytes = 65_536;
  private readonly bucket: string;
  private readonly prefix: string;
  private readonly client: S3Client = s3Client();

  constructor(readonly location: string) {
    const [, bucket, path = ''] = /^s3:\/\/([^/]+)\/?(.*?)\/?$/s.exec(location) ?? [];
    if (!bucket) throw new InputError(`${location} names no bucket. Write it as s3://bucket/prefix.`);
    this.bucket = bucket;
    this.prefix = path && `${path}/`;
  }

  async list(enter?: (folder: string) => boolean): Promise<Listing> {
    const files: StoredFile[] = [];
    let seen = 0;
    // With `enter`, go level by level so that folders it declines cost nothing. Otherwise one flat listing is cheapest.
    const listFolder = async (folder: string): Promise<string[]> => {
      const below: string[] = [];
      let token: string | undefined;
      do {
        const page = await this.attempt(folder, () =>
          this.client.send(
            new ListObjectsV2Command({
              Bucket: this.bucket,
              Prefix: this.prefix + folder,
              Delimiter: enter && '/',
              ContinuationToken: token,
            }),
          ),
        );
        for (const { Key = '', Size = 0, ETag } of page.Contents ?? []) {
          if (!Key.endsWith('/')) files.push({ path: Key.slice(this.prefix.length), bytes: Size, stamp: ETag });
        }
        for (const { Prefix = '' } of page.CommonPrefixes ?? []) below.push(Prefix.slice(this.prefix.length));
        seen += (page.Contents?.length ?? 0) + below.length;
        token = page.IsTruncated ? page.NextContinuationToken : undefined;
      } while (token);
      return below.filter((path) => enter?.(path.slice(0, -1)));
    };
    for (let level = ['']; level.length > 0; ) {
      level = (await pMap(level, listFolder, { concurrency: this.concurrency })).flat();
    }
    if (seen === 0 && this.prefix) throw new MissingError(this.location);
    return { files, passed: [], errors: [] };
  }

  async exists(): Promise<boolean> {
    const command = new ListObjectsV2Command({ Bucket: this.bucket, Prefix: this.prefix, MaxKeys: 1 });
    const page = await this.attempt('', () => this.client.send(command));
    return !this.prefix || Boolean(page.Contents?.length);
  }

  async stat(path: string): Promise<StoredFile | undefined> {
    try {
      const head = await retried(() => this.client.send(new HeadObjectCommand(this.object(path))));
      return { path, bytes: head.ContentLength ?? 0, stamp: head.ETag };
    } catch (error) {
      if (isNotFound(error)) return undefined;
      throw s3Failure(joinPath(this.location, path), error);
    }
  }

  async read(path: string, start: number, end: number): Promise<Uint8Array> {
    if (start === end) return new Uint8Array();
    return this.attempt(path, async () => {
      const { Body } = await this.client.send(
        new GetObjectCommand({ ...this.object(path), Range: `bytes=${start}-${end - 1}` }),
      );
      const bytes = await Body?.transformToByteArray();
      if (bytes?.length !== end - start) throw new Error('it changed while it was being read');
      return bytes;
    });
  }

  localPaths(files: readonly StoredFile[], lease: Lease): Promise<string[]> {
    return cachedCopies(this, files, lease, ({ path, stamp }, target) =>
      this.attempt(path, async () => {
        // The ETag keeps a newer object from being cached under the name of the one that was listed.
        const { Body } = await this.client.send(new GetObjectCommand({ ...this.object(path), IfMatch: stamp }));
        await pipeline(Body as Readable, createWriteStream(target));
      }),
    );
  }

  /** The server checks the object against its SHA-256. */
  async write(path: string, source: string, sha256?: string): Promise<void> {
    const [url, bytes] = [joinPath(this.location, path), statSync(source).size];
    if (bytes > MAX_OBJECT_BYTES) {
      throw new InputError(
        `${url} would be past the limit of ${byteSize(MAX_OBJECT_BYTES)}. Use a finer partition key.`,
      );
    }
    const hash = sha256 ?? (await sha256Of(new DiskStorage(''), { path: source, bytes }));
    const put = {
      ...this.object(path),
      ContentLength: bytes,
      ChecksumSHA256: Buffer.from(hash, 'hex').toString('base64'),
    };
    try {
      await retried(
        () => this.client.send(new PutObjectCommand({ ...put, Body: createReadStream(source) })),
        isTransient,
      );
    } catch (error) {
      throw this.unwritable(path, error);
    }
  }

  async readText(path: string): Promise<StoredText | undefined> {
    try {
      return await retried(async () => {
        const { Body, ETag = '' } = await this.client.send(new GetObjectCommand(this.object(path)));
        return { text: (await Body?.transformToString()) ?? '', tag: ETag };
      });
    } catch (error) {
      if (isNotFound(error)) return undefined;
      throw s3Failure(joinPath(this.location, path), error);
    }
  }

  async replaceText(path: string, text: string, tag: string | undefined): Promise<boolean> {
    const condition = tag === undefined ? { IfNoneMatch: '*' } : { IfMatch: tag };
    try {
      await retried(() => this.client.send(new PutObjectCommand({ ...this.object(path), Body: text, ...condition })));
      return true;
    } catch (error) {
      if (isConflict(error)) return false;
      throw this.unwritable(path, error);
    }
  }

  async remove(path: string): Promise<void> {
    await retried(() => this.client.send(new DeleteObjectCommand(this.object(path)))).catch((error) => {
      throw this.unwritable(path, error);
    });
  }

  async stage(): Promise<ScratchFolder> {
    return scratchFolder(tmpdir(), { removeOnSignal: true });
  }

  async commit(staged: string, paths: readonly string[]): Promise<void> {
    for (const path of paths) await this.write(path, joinPath(staged, path));
  }

  private object(path: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: this.prefix + path };
  }

  private unwritable(path: string, error: unknown): StorageError {
    const reason = messageOf(error).replace(/\.$/, '');
    return new StorageError(`${joinPath(this.location, path)} cannot be written: ${reason}. Try again.`);
  }

  private async attempt<T>(path: string, request: () => Promise<T>): Promise<T> {
    try {
      return await retried(request);
    } catch (error) {
      throw s3Failure(joinPath(this.location, path), error);
    }
  }
}

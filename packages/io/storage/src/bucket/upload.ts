import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import pMap from 'p-map';
import type { Bucket } from './bucket.ts';
import { retried } from './retry.ts';

const MEBIBYTE = 2 ** 20;
/** Parts are held in memory, so that a request can be sent again. */
const PART_BYTES = 8 * MEBIBYTE;
const PARTS_AT_ONCE = 4;
/** S3's limit, which is the lowest. */
const MOST_PARTS = 10_000;

export const digestOf = (algorithm: 'md5' | 'sha256', content: Buffer): Buffer =>
  createHash(algorithm).update(content).digest();

export async function fileDigest(algorithm: 'md5' | 'sha256', path: string): Promise<Buffer> {
  const hash = createHash(algorithm);
  for await (const piece of createReadStream(path)) hash.update(piece);
  return hash.digest();
}

/** After a failure it waits for the parts that are under way, so that none arrives after the upload is aborted. */
async function eachPart<T>(
  path: string,
  size: number,
  partBytes: number,
  send: (part: Buffer, index: number) => Promise<T>,
): Promise<T[]> {
  const started: Promise<T>[] = [];
  const sendPart = (index: number): Promise<T> => {
    const [start, end] = [index * partBytes, (index + 1) * partBytes - 1];
    const content = buffer(createReadStream(path, { start, end, highWaterMark: partBytes }));
    const sending = content.then((part) => send(part, index));
    started.push(sending);
    return sending;
  };
  const indexes = Array(Math.ceil(size / partBytes)).keys();
  return pMap(indexes, sendPart, { concurrency: PARTS_AT_ONCE }).finally(() => Promise.allSettled(started));
}

/** Copies a local file into a bucket, unless it lacks the SHA-256 that it should have. */
export async function upload(bucket: Bucket, key: string, path: string, sha256?: string): Promise<void> {
  const { size } = await stat(path);
  if (sha256 && (await fileDigest('sha256', path)).toString('hex') !== sha256)
    throw new Error('its local copy does not match its checksum');
  if (size <= PART_BYTES) {
    const content = await readFile(path);
    return retried(bucket, () => bucket.put(key, content));
  }
  const partBytes = Math.max(PART_BYTES, Math.ceil(size / MOST_PARTS / MEBIBYTE) * MEBIBYTE);
  return bucket.putInParts(key, {
    path,
    partBytes,
    retried: (request) => retried(bucket, request),
    eachPart: (send) => eachPart(path, size, partBytes, (part, index) => retried(bucket, () => send(part, index))),
  });
}

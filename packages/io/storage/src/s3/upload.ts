import { createReadStream } from 'node:fs';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { isPassing, retried, s3Client } from './client.ts';

/** The most that S3 takes in one request. */
const MAX_OBJECT_BYTES = 5 * 2 ** 30;

/** Uploads a file. The server checks it against its SHA-256, and an object appears only when it is whole. */
export async function uploadFile(source: string, url: string, bytes: number, sha256: string): Promise<void> {
  if (bytes > MAX_OBJECT_BYTES) {
    throw new InputError(`${url} would be past the limit of ${byteSize(MAX_OBJECT_BYTES)}. Use a finer partition key.`);
  }
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.*)$/s.exec(url) ?? [];
  const ChecksumSHA256 = Buffer.from(sha256, 'hex').toString('base64');
  const send = () =>
    s3Client().send(
      new PutObjectCommand({ Bucket, Key, Body: createReadStream(source), ContentLength: bytes, ChecksumSHA256 }),
    );
  try {
    await retried(send, isPassing);
  } catch (error) {
    throw new StorageError(`${url} cannot be written: ${messageOf(error).replace(/\.$/, '')}. Try again.`);
  }
}

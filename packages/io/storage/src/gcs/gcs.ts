import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@cadastre/core/errors';
import { waitLimit } from '@cadastre/system/wait';
import type { FileMetadata, Bucket as SdkBucket } from '@google-cloud/storage';
import {
  ANSWER_SECONDS,
  type Bucket,
  type Condition,
  type Download,
  type GetRequest,
  type LargeFile,
  type ListRequest,
  type ObjectInfo,
  type Page,
  UPLOAD_SECONDS,
} from '../bucket/bucket.ts';
import type { BucketOptions } from '../bucket/options.ts';
import { digestOf, fileDigest } from '../bucket/upload.ts';
import { plainClient, resumingClient } from './client.ts';
import { GCS_WORDS, gcsFault } from './faults.ts';

/** The generation changes with the content alone, while the entity tag also changes with the metadata. */
const infoOf = ({ name = '', size = 0, generation }: FileMetadata): ObjectInfo => ({
  key: name,
  bytes: Number(size),
  stamp: String(generation),
});

/** The server refuses content that lacks this hash. The SDK's own check would remove the object after it has appeared. */
const checkedBy = (md5: Buffer) => ({ validation: false, metadata: { md5Hash: md5.toString('base64') } });

class GcsBucket implements Bucket {
  readonly words = GCS_WORDS;
  readonly startsAnywhere = true;
  readonly faultOf = gcsFault;

  constructor(
    private readonly forReads: SdkBucket,
    private readonly forWrites: SdkBucket,
    private readonly forParts: SdkBucket,
  ) {}

  async list({ prefix, isOneLevel, limit, token, after }: ListRequest): Promise<Page> {
    const [, , answer] = await this.forReads.getFiles({
      autoPaginate: false,
      prefix,
      fields: 'items(name,size,generation),prefixes,nextPageToken',
      ...(isOneLevel && { delimiter: '/' }),
      ...(limit && { maxResults: limit }),
      ...(after && { startOffset: after }),
      ...(token && { pageToken: token }),
    });
    const page = answer as { items?: FileMetadata[]; prefixes?: string[]; nextPageToken?: string };
    return { objects: (page.items ?? []).map(infoOf), folders: page.prefixes ?? [], next: page.nextPageToken };
  }

  async head(key: string): Promise<ObjectInfo> {
    return infoOf((await this.forReads.file(key).getMetadata())[0]);
  }

  async get(key: string, { range, stamp }: GetRequest): Promise<Download> {
    // The bytes as they are stored, which is what a listing gives the size of.
    const options = { decompress: false, validation: false as const, ...(range && { ...range, end: range.end - 1 }) };
    // A download does not take the project to bill from its bucket, as other requests do.
    const { userProject } = this.forReads;
    const source = this.forReads.file(key, { generation: stamp }).createReadStream({ ...options, userProject });
    const body = new PassThrough();
    const ended = pipeline(source, body);
    // A later failure reaches the reader of the body.
    ended.catch(() => undefined);
    const [{ statusCode, headers }] = await once(source, 'response');
    if (statusCode >= 300) await ended;
    return { body, tag: headers['x-goog-generation'] };
  }

  put(key: string, content: Buffer, condition?: Condition): Promise<void> {
    // Generation 0 stands for no object.
    const preconditionOpts = condition && { ifGenerationMatch: condition.tag ?? 0 };
    const options = { ...checkedBy(digestOf('md5', content)), resumable: false, preconditionOpts };
    return pipeline(Readable.from([content]), this.forWrites.file(key).createWriteStream(options));
  }

  async putInParts(key: string, { path, partBytes, retried }: LargeFile): Promise<void> {
    const md5 = await fileDigest('md5', path);
    await retried(() =>
      pipeline(
        createReadStream(path),
        this.forParts.file(key).createWriteStream({ ...checkedBy(md5), resumable: true, chunkSize: partBytes }),
      ),
    );
  }

  async delete(key: string): Promise<void> {
    await this.forReads.file(key).delete();
  }
}

export async function openBucket(name: string, options: BucketOptions): Promise<Bucket> {
  const userProject = options.requesterPays ? process.env.GOOGLE_CLOUD_PROJECT : undefined;
  if (options.requesterPays && !userProject)
    throw new InputError(`The requester pays for gs://${name}. Set GOOGLE_CLOUD_PROJECT to the project to bill.`);
  return new GcsBucket(
    plainClient(options, waitLimit(ANSWER_SECONDS)).bucket(name, { userProject }),
    plainClient(options, UPLOAD_SECONDS).bucket(name, { userProject }),
    resumingClient(options, UPLOAD_SECONDS).bucket(name, { userProject }),
  );
}

import type { Readable } from 'node:stream';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadBucketCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  type ListObjectsV2CommandOutput,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import {
  type Bucket,
  type Condition,
  type Download,
  etagIn,
  type GetRequest,
  type LargeFile,
  type ListRequest,
  type ObjectInfo,
  type Page,
  stampWith,
} from '../bucket/bucket.ts';
import type { BucketOptions } from '../bucket/options.ts';
import { digestOf } from '../bucket/upload.ts';
import { clientMaker } from './client.ts';
import { S3_WORDS, type S3Error, s3Fault } from './faults.ts';

const isArchiveClass = (storageClass?: string): boolean =>
  storageClass === 'GLACIER' || storageClass === 'DEEP_ARCHIVE';

/** Some servers other than AWS test only the MD5. */
const checksumsOf = (content: Buffer) => ({
  ChecksumSHA256: digestOf('sha256', content).toString('base64'),
  ContentMD5: digestOf('md5', content).toString('base64'),
});

class S3Bucket implements Bucket {
  readonly words = S3_WORDS;
  readonly faultOf = s3Fault;
  private client: S3Client;
  private region?: string;
  private located?: Promise<unknown>;

  constructor(
    private readonly common: { readonly Bucket: string; readonly RequestPayer?: 'requester' },
    private readonly clientFor: (region?: string) => S3Client,
  ) {
    this.client = clientFor();
  }

  /** The suffix is reserved for directory buckets, which keep their keys in no order. */
  get startsAnywhere(): boolean {
    return !this.common.Bucket.endsWith('--x-s3');
  }

  async list({ prefix, isOneLevel, limit, token, after }: ListRequest): Promise<Page> {
    const request = {
      Prefix: prefix,
      Delimiter: isOneLevel ? '/' : undefined,
      MaxKeys: limit,
      ContinuationToken: token,
      StartAfter: token ? undefined : after,
    };
    const listWith = (OptionalObjectAttributes?: ['RestoreStatus']): Promise<ListObjectsV2CommandOutput> =>
      this.send((s3) => s3.send(new ListObjectsV2Command({ ...this.common, ...request, OptionalObjectAttributes })));
    let page = await listWith();
    // Not every kind of bucket knows this attribute, so it is asked for only where it matters.
    if (page.Contents?.some(({ StorageClass }) => isArchiveClass(StorageClass)))
      page = await listWith(['RestoreStatus']);
    return {
      objects: (page.Contents ?? []).map(({ Key = '', Size = 0, ETag, StorageClass, RestoreStatus }) => ({
        key: Key,
        bytes: Size,
        stamp: stampWith(ETag, isArchiveClass(StorageClass) && RestoreStatus?.IsRestoreInProgress !== false),
      })),
      folders: (page.CommonPrefixes ?? []).map(({ Prefix = '' }) => Prefix),
      next: page.IsTruncated ? page.NextContinuationToken : undefined,
    };
  }

  async head(Key: string): Promise<ObjectInfo> {
    const head = await this.send((s3) => s3.send(new HeadObjectCommand({ ...this.common, Key })));
    const isArchived = isArchiveClass(head.StorageClass) && !head.Restore?.includes('ongoing-request="false"');
    return { key: Key, bytes: head.ContentLength ?? 0, stamp: stampWith(head.ETag, isArchived) };
  }

  async get(Key: string, { range, stamp }: GetRequest): Promise<Download> {
    const request = { Key, Range: range && `bytes=${range.start}-${range.end - 1}`, IfMatch: etagIn(stamp) };
    const { Body, ETag = '' } = await this.send((s3) => s3.send(new GetObjectCommand({ ...this.common, ...request })));
    return { body: Body as Readable, tag: ETag };
  }

  async put(Key: string, Body: Buffer, condition?: Condition): Promise<void> {
    await this.locate();
    const onlyIf = condition && (condition.tag === undefined ? { IfNoneMatch: '*' } : { IfMatch: condition.tag });
    const request = { ...this.common, Key, Body, ...checksumsOf(Body), ...onlyIf };
    await this.send((s3) => s3.send(new PutObjectCommand(request)));
  }

  async putInParts(Key: string, file: LargeFile): Promise<void> {
    await this.locate();
    const { UploadId } = await file.retried(() =>
      this.send((s3) =>
        s3.send(new CreateMultipartUploadCommand({ ...this.common, Key, ChecksumAlgorithm: 'SHA256' })),
      ),
    );
    const upload = { ...this.common, Key, UploadId };
    try {
      const Parts = await file.eachPart(async (Body, index) => {
        const [PartNumber, checksums] = [index + 1, checksumsOf(Body)];
        const { ETag } = await this.client.send(new UploadPartCommand({ ...upload, ...checksums, PartNumber, Body }));
        return { PartNumber, ETag, ChecksumSHA256: checksums.ChecksumSHA256 };
      });
      await file.retried(() =>
        this.client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } })),
      );
    } catch (error) {
      // Parts that are left behind are billed.
      await this.client.send(new AbortMultipartUploadCommand(upload)).catch(() => undefined);
      throw error;
    }
  }

  async delete(Key: string): Promise<void> {
    await this.send((s3) => s3.send(new DeleteObjectCommand({ ...this.common, Key })));
  }

  /** Learns the region before any content is sent. The answer names it even if the request is refused. */
  private locate(): Promise<unknown> {
    const { Bucket } = this.common;
    this.located ??= this.send((s3) => s3.send(new HeadBucketCommand({ Bucket }))).catch(() => undefined);
    return this.located;
  }

  /** The SDK would follow a redirect for each request anew. This keeps the region that it names. */
  private async send<T>(request: (client: S3Client) => Promise<T>): Promise<T> {
    const { client } = this;
    try {
      return await request(client);
    } catch (error) {
      const region = (error as S3Error).$response?.headers?.['x-amz-bucket-region'];
      if (!region || !/^[\w-]+$/.test(region) || region === (await client.config.region())) throw error;
      if (region !== this.region) [this.region, this.client] = [region, this.clientFor(region)];
      return request(this.client);
    }
  }
}

export async function openBucket(name: string, options: BucketOptions): Promise<Bucket> {
  const RequestPayer = options.requesterPays ? 'requester' : undefined;
  return new S3Bucket({ Bucket: name, RequestPayer }, await clientMaker(options));
}

import type { Readable } from 'node:stream';
import type { BlobItem, ContainerClient, Metadata } from '@azure/storage-blob';
import { waitLimit } from '@cadastre/system/wait';
import {
  ANSWER_SECONDS,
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
  UPLOAD_SECONDS,
} from '../bucket/bucket.ts';
import type { Fault } from '../bucket/faults.ts';
import type { BucketOptions } from '../bucket/options.ts';
import { digestOf } from '../bucket/upload.ts';
import { serviceClient } from './client.ts';
import { AZURE_WORDS, azureFault } from './faults.ts';
import { containerOf } from './url.ts';

interface Properties {
  readonly contentLength?: number;
  readonly etag?: string;
  readonly accessTier?: string;
}

function infoOf(
  key: string,
  { contentLength = 0, etag = '', accessTier }: Properties,
  metadata?: Metadata,
): ObjectInfo {
  return {
    key,
    bytes: contentLength,
    // A header has the tag in quotes, and a listing without.
    stamp: stampWith(`"${etag.replaceAll('"', '')}"`, accessTier === 'Archive'),
    // A hierarchical namespace, and Hadoop's driver without one, keep a folder as an empty blob.
    isFolder: Object.entries(metadata ?? {}).some((entry) => entry.join('=').toLowerCase() === 'hdi_isfolder=true'),
  };
}

/** The SDK waits for an answer without limit. The limit ends with the headers, since a body may be long. */
async function within<T>(seconds: number, request: (abortSignal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), seconds * 1000);
  return request(controller.signal).finally(() => clearTimeout(timer));
}

class AzureBucket implements Bucket {
  readonly words = AZURE_WORDS;
  readonly startsAnywhere = true;
  private readonly seconds = waitLimit(ANSWER_SECONDS);

  constructor(private readonly container: ContainerClient) {}

  list({ prefix, isOneLevel, limit, token, after }: ListRequest): Promise<Page> {
    return within(this.seconds, async (abortSignal) => {
      const options = {
        prefix: prefix || undefined,
        startFrom: token ? undefined : after,
        includeMetadata: true,
        abortSignal,
      };
      const blobs = isOneLevel
        ? this.container.listBlobsByHierarchy('/', options)
        : this.container.listBlobsFlat(options);
      const { value } = await blobs.byPage({ continuationToken: token, maxPageSize: limit }).next();
      const segment: { blobItems: BlobItem[]; blobPrefixes?: { name: string }[] } = value.segment;
      return {
        objects: segment.blobItems.map(({ name, properties, metadata }) => infoOf(name, properties, metadata)),
        folders: (segment.blobPrefixes ?? []).map(({ name }) => name),
        next: value.continuationToken || undefined,
      };
    });
  }

  async head(key: string): Promise<ObjectInfo> {
    const blob = this.container.getBlobClient(key);
    const properties = await within(this.seconds, (abortSignal) => blob.getProperties({ abortSignal }));
    return infoOf(key, properties, properties.metadata);
  }

  async get(key: string, { range, stamp }: GetRequest): Promise<Download> {
    const [blob, conditions] = [this.container.getBlobClient(key), { ifMatch: etagIn(stamp) }];
    const { readableStreamBody, etag = '' } = await within(this.seconds, (abortSignal) =>
      blob.download(range?.start, range && range.end - range.start, { conditions, abortSignal, maxRetryRequests: 0 }),
    );
    return { body: readableStreamBody as Readable, tag: etag };
  }

  async put(key: string, content: Buffer, condition?: Condition): Promise<void> {
    const conditions = condition && (condition.tag === undefined ? { ifNoneMatch: '*' } : { ifMatch: condition.tag });
    const blobHTTPHeaders = { blobContentMD5: digestOf('md5', content) };
    const blob = this.container.getBlockBlobClient(key);
    await within(UPLOAD_SECONDS, (abortSignal) =>
      blob.upload(content, content.length, { conditions, blobHTTPHeaders, abortSignal }),
    );
  }

  async putInParts(key: string, file: LargeFile): Promise<void> {
    const blob = this.container.getBlockBlobClient(key);
    const blocks = await file.eachPart(async (part, index) => {
      const md5 = digestOf('md5', part);
      // Writers of one blob share its staged blocks. With names from the content, their parts cannot mix.
      const id = btoa(`${String(index).padStart(5, '0')}-${md5.toString('hex')}`);
      await within(UPLOAD_SECONDS, (abortSignal) =>
        blob.stageBlock(id, part, part.length, { transactionalContentMD5: md5, abortSignal }),
      );
      return id;
    });
    await file.retried(() => within(UPLOAD_SECONDS, (abortSignal) => blob.commitBlockList(blocks, { abortSignal })));
  }

  async delete(key: string): Promise<void> {
    const blob = this.container.getBlobClient(key);
    await within(this.seconds, (abortSignal) => blob.delete({ abortSignal }));
  }

  faultOf(error: unknown): Fault {
    return azureFault(error, this.container.url);
  }
}

export async function openBucket(authority: string, options: BucketOptions): Promise<Bucket> {
  const place = containerOf(authority);
  return new AzureBucket((await serviceClient(place, options)).getContainerClient(place.container));
}

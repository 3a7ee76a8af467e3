import { setTimeout as sleep } from 'node:timers/promises';
import { S3Client } from '@aws-sdk/client-s3';
import { codeOf, messageOf, StorageError } from '@cadastre/core/errors';
import { isDiskFull, systemReason } from '@cadastre/system/files';
import { announced } from '@cadastre/system/wait';

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 200;

let client: S3Client | undefined;

/** One client for the process, with the SDK's usual credential chain, region and endpoint settings. */
export function s3Client(): S3Client {
  if (client) return client;
  // Users cannot act on the SDK's notice about its future support for this version of Node.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const configuredRegion = new S3Client({}).config.region;
  client = new S3Client({
    region: () => configuredRegion().catch(() => 'us-east-1'),
    followRegionRedirects: true,
    // Servers other than AWS seldom have a host name for each bucket.
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL),
    maxAttempts: ATTEMPTS,
    requestHandler: { connectionTimeout: 5_000, socketTimeout: 30_000 },
  });
  return client;
}

function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

export function isNotFound(error: unknown): boolean {
  return statusOf(error) === 404;
}

/** A conditional write lost: S3 answers 412 if the other write had ended, and 409 if the two overlapped. */
export function isConflict(error: unknown): boolean {
  return statusOf(error) === 412 || statusOf(error) === 409;
}

function brokeOff(error: unknown): boolean {
  return codeOf(error) === 'ECONNRESET' && !('$metadata' in (error as object));
}

/** A fault of the server or the network, which may pass. */
export function isTransient(error: unknown): boolean {
  return (statusOf(error) ?? 500) >= 500;
}

/**
 * The SDK retries a request until its answer begins, unless it sends a stream. This retries what it leaves: by
 * default, an answer that breaks off.
 */
export async function retried<T>(request: () => Promise<T>, isRetryable = brokeOff): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await announced('S3', request());
    } catch (error) {
      if (!isRetryable(error) || attempt === ATTEMPTS) throw error;
      // Uneven, so that requests that failed together do not come back together.
      await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1) * (1 + Math.random()));
    }
  }
}

function fixFor(error: unknown): string {
  const status = statusOf(error);
  if (status === 403 || (error as Error).name === 'CredentialsProviderError') {
    return 'Check AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
  }
  if (status === 412) return 'It changed after it was listed; try again';
  return status === 404 ? 'Check the bucket and the prefix' : 'Check the network and AWS_ENDPOINT_URL';
}

export function s3Failure(url: string, error: unknown): StorageError {
  if (isDiskFull(error))
    return new StorageError(`${url} cannot be cached: ${systemReason(error)}. Make room, or set CADASTRE_CACHE_DIR`);
  return new StorageError(`${url} cannot be read: ${messageOf(error).replace(/\.$/, '')}. ${fixFor(error)}`);
}

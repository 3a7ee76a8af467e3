import { IdempotencyStrategy, Storage, type StorageOptions } from '@google-cloud/storage';
import type { BucketOptions } from '../bucket/options.ts';

/** Without it, the SDK would look for credentials and use any that it finds. */
const NO_CREDENTIALS = { getRequestHeaders: async () => ({}) } as unknown as StorageOptions['authClient'];

/** A client with Application Default Credentials. The SDK sends none to STORAGE_EMULATOR_HOST. */
function client({ anonymous }: BucketOptions, seconds: number, retryOptions: StorageOptions['retryOptions']): Storage {
  const { STORAGE_EMULATOR_HOST, CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE } = process.env;
  const endpoint = STORAGE_EMULATOR_HOST ? undefined : CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE;
  const storage = new Storage({
    ...(endpoint && { apiEndpoint: endpoint.replace(/\/storage\/v1\/?$/, ''), useAuthWithCustomEndpoint: true }),
    ...(anonymous && { authClient: NO_CREDENTIALS }),
    retryOptions,
  });
  // This SDK alone leaves the API's path out for an emulator, and then only in reads.
  storage.baseUrl = `${storage.apiEndpoint}/storage/v1`;
  // The option of that name does not reach resumable uploads.
  storage.interceptors.push({ request: (request) => ({ ...request, timeout: seconds * 1000 }) as never });
  return storage;
}

export const plainClient = (options: BucketOptions, seconds: number): Storage =>
  client(options, seconds, { autoRetry: false });

/** Only the SDK knows how far a resumable upload has come, so it retries the parts itself. */
export const resumingClient = (options: BucketOptions, seconds: number): Storage =>
  client(options, seconds, { idempotencyStrategy: IdempotencyStrategy.RetryAlways, maxRetries: 5, maxRetryDelay: 8 });

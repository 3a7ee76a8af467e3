import {
  AnonymousCredential,
  BlobServiceClient,
  type StoragePipelineOptions,
  StorageSharedKeyCredential,
} from '@azure/storage-blob';
import { InputError } from '@cadastre/core/errors';
import type { BucketOptions } from '../bucket/options.ts';
import { configuredAccounts } from './account.ts';
import type { Container } from './url.ts';

const PIPELINE: StoragePipelineOptions = { retryOptions: { maxTries: 1 } };

function connected(connectionString: string): BlobServiceClient {
  try {
    return BlobServiceClient.fromConnectionString(connectionString, PIPELINE);
  } catch {
    // The SDK's message may quote the string.
    throw new InputError('AZURE_STORAGE_CONNECTION_STRING is no connection string. Copy it again from the account.');
  }
}

/** The Blob endpoint serves accounts with and without a hierarchical namespace. */
export async function serviceClient(
  { account, suffix }: Container,
  options: BucketOptions,
): Promise<BlobServiceClient> {
  const accounts = configuredAccounts();
  const { connectionString, endpoint, key, sas } = accounts.find(({ name }) => name === account) ?? {};
  const fromString = connectionString ? connected(connectionString) : undefined;
  const [url = ''] = (fromString?.url ?? endpoint ?? `https://${account}.blob.${suffix}`).split('?');
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new InputError('AZURE_STORAGE_SERVICE_ENDPOINT is no URL. Write it as https://host.');
  if (options.anonymous) return new BlobServiceClient(url, new AnonymousCredential(), PIPELINE);
  if (fromString) return fromString;
  if (key) return new BlobServiceClient(url, new StorageSharedKeyCredential(account, key), PIPELINE);
  if (sas) return new BlobServiceClient(`${url}?${sas.replace(/^\?/, '')}`, new AnonymousCredential(), PIPELINE);
  if (accounts.some((one) => !one.name && (one.key || one.sas || one.endpoint))) {
    throw new InputError(
      'The environment gives an Azure key, SAS token or endpoint, and not its account. Set AZURE_STORAGE_ACCOUNT.',
    );
  }
  const { DefaultAzureCredential } = await import('@azure/identity');
  return new BlobServiceClient(url, new DefaultAzureCredential(), PIPELINE);
}

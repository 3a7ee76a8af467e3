import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { DeleteObjectCommand } from '@aws-sdk/client-s3';
import type { ContainerClient } from '@azure/storage-blob';
import { afterAll, beforeAll, vi } from 'vitest';
import { AZURE_ACCOUNT, AZURE_KEY, startAzurite } from './azurite.ts';
import { gcsError, MockBucket, startGcs } from './gcs.ts';
import { type Relay, type Reply, startRelay } from './relay.ts';
import { startS3 } from './s3.ts';

/** The refusals that an emulator does not give by itself, as each store's documentation has them. */
export type Refusal = 'busy' | 'timeout' | 'denied' | 'expired';

/** A bucket named `lake` on loopback, behind a relay. */
export interface ObjectStore {
  /** Canonical. */
  readonly url: string;
  /** The environment in which the store's SDK talks to the relay and to nothing else. */
  readonly env: Record<string, string>;
  readonly relay: Relay;
  readonly refusals: Readonly<Record<Refusal, Reply>>;
  /** These two go around the relay, and use none of Cadastre's code. */
  put(key: string, content: Uint8Array | string): Promise<unknown>;
  remove(key: string): Promise<unknown>;
  stop(): unknown;
}

export const xmlError = (status: number, code: string, message: string, more = ''): Reply => ({
  status,
  headers: { 'content-type': 'application/xml', 'x-ms-error-code': code },
  body: `<?xml version="1.0" encoding="UTF-8"?><Error><Code>${code}</Code><Message>${message}</Message>${more}</Error>`,
});

async function s3Store(): Promise<ObjectStore> {
  const s3 = await startS3();
  const relay = await startRelay(s3.port);
  return {
    url: 's3://lake',
    env: { ...s3.env, AWS_ENDPOINT_URL: relay.endpoint, AWS_ENDPOINT_URL_S3: relay.endpoint, AWS_REGION: 'us-east-1' },
    relay,
    refusals: {
      busy: xmlError(503, 'SlowDown', 'Please reduce your request rate.'),
      timeout: xmlError(400, 'RequestTimeout', 'The connection was idle.'),
      denied: xmlError(403, 'AccessDenied', 'Access Denied'),
      expired: xmlError(400, 'ExpiredToken', 'The provided token has expired.'),
    },
    put: s3.put,
    remove: (Key) => s3.client.send(new DeleteObjectCommand({ Bucket: s3.bucket, Key })),
    stop: s3.stop,
  };
}

async function azureStore(): Promise<ObjectStore & { container: ContainerClient }> {
  const azurite = await startAzurite();
  const { containerClient: container } = await azurite.client.createContainer('lake');
  const relay = await startRelay(azurite.port);
  const detail = '<AuthenticationErrorDetail>The token is expired.</AuthenticationErrorDetail>';
  return {
    url: `abfss://lake@${AZURE_ACCOUNT}.dfs.core.windows.net`,
    env: {
      AZURE_STORAGE_CONNECTION_STRING: '',
      AZURE_STORAGE_ACCOUNT: AZURE_ACCOUNT,
      AZURE_STORAGE_KEY: AZURE_KEY,
      AZURE_STORAGE_SERVICE_ENDPOINT: `${relay.endpoint}/${AZURE_ACCOUNT}`,
      // Without a key, no managed identity is looked for.
      AZURE_TOKEN_CREDENTIALS: 'AzureCliCredential',
    },
    relay,
    refusals: {
      busy: xmlError(503, 'ServerBusy', 'The server is busy.'),
      timeout: xmlError(500, 'OperationTimedOut', 'The operation took too long.'),
      denied: xmlError(403, 'AuthorizationPermissionMismatch', 'This request is not authorized.'),
      expired: xmlError(401, 'InvalidAuthenticationInfo', 'Server failed to authenticate the request.', detail),
    },
    container,
    put: (key, content) => container.getBlockBlobClient(key).uploadData(Buffer.from(content)),
    remove: (key) => container.deleteBlob(key),
    stop: azurite.stop,
  };
}

async function gcsStore(folder: string): Promise<ObjectStore> {
  const bucket = new MockBucket();
  const server = await startGcs({ lake: bucket });
  const relay = await startRelay(server.port);
  const [credentials, subject] = [join(folder, 'google.json'), join(folder, 'subject')];
  writeFileSync(subject, 'test-subject');
  const federated = {
    type: 'external_account',
    audience: 'test',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${relay.endpoint}/token`,
    credential_source: { file: subject },
  };
  writeFileSync(credentials, JSON.stringify(federated));
  return {
    url: 'gs://lake',
    env: {
      STORAGE_EMULATOR_HOST: relay.endpoint,
      // These count once a test unsets the emulator.
      CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE: `${relay.endpoint}/storage/v1/`,
      GOOGLE_APPLICATION_CREDENTIALS: credentials,
      GOOGLE_CLOUD_PROJECT: 'test-project',
      METADATA_SERVER_DETECTION: 'none',
      GCE_METADATA_HOST: new URL(relay.endpoint).host,
    },
    relay,
    refusals: {
      busy: gcsError(429, 'rateLimitExceeded', 'Too many requests.'),
      timeout: gcsError(408, 'requestTimeout', 'The request timed out.'),
      denied: gcsError(403, 'forbidden', 'Forbidden'),
      expired: gcsError(401, 'authError', 'Invalid Credentials'),
    },
    put: async (key, content) => bucket.put(key, content),
    remove: async (key) => bucket.objects.delete(key),
    stop: server.stop,
  };
}

/** Copies the files of a folder to the same paths below a prefix. */
export async function putFolder({ put }: Pick<ObjectStore, 'put'>, folder: string, prefix: string): Promise<void> {
  for (const item of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(item.parentPath, item.name);
    if (item.isFile()) await put(`${prefix}/${relative(folder, path)}`, readFileSync(path));
  }
}

/** Counts, from now on, the bytes of Parquet files that a store gives. */
export function countBytes({ relay }: ObjectStore): { bytes: number; requests: number } {
  const count = { bytes: 0, requests: 0 };
  relay.intercept(async ({ method, url }, pass) => {
    if (method !== 'GET' || !/^[^?]*\.parquet(\?|$)/.test(url)) return undefined;
    const reply = await pass();
    count.bytes += reply.body?.length ?? 0;
    count.requests++;
    return reply;
  });
  return count;
}

const STARTERS = { S3: s3Store, Azure: azureStore, GCS: gcsStore };

export type StoreName = keyof typeof STARTERS;

export const STORE_NAMES = Object.keys(STARTERS) as StoreName[];

/** Runs stores for the tests of one file, and points this process and its children at them. */
export function useStores(names: readonly StoreName[] = STORE_NAMES): Record<StoreName, ObjectStore> {
  const stores = {} as Record<StoreName, ObjectStore>;
  let folder = '';
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'cadastre-stores-'));
    await Promise.all(names.map(async (name) => Object.assign(stores, { [name]: await STARTERS[name](folder) })));
    const own = { AWS_EC2_METADATA_DISABLED: 'true', CADASTRE_CACHE_DIR: join(folder, 'cache') };
    for (const env of [...Object.values(stores).map((store) => store.env), own])
      for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  });
  afterAll(async () => {
    for (const store of Object.values(stores)) {
      store.relay.stop();
      await store.stop();
    }
    rmSync(folder, { recursive: true, force: true });
  });
  return stores;
}

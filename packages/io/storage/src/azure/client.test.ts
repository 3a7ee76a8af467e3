import { AnonymousCredential, StorageSharedKeyCredential } from '@azure/storage-blob';
import { afterEach, expect, test, vi } from 'vitest';
import { serviceClient } from './client.ts';

// Making a client sends no request.
function clientFor(account, env, options = {}) {
  const none = { CONNECTION_STRING: '', ACCOUNT: '', ACCOUNT_NAME: '', KEY: '', ACCOUNT_KEY: '', SAS_TOKEN: '' };
  for (const [name, value] of Object.entries({ ...none, SERVICE_ENDPOINT: '', ...env }))
    vi.stubEnv(`AZURE_STORAGE_${name}`, value);
  return serviceClient({ container: 'lake', account, suffix: 'core.windows.net' }, options);
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  { ACCOUNT: 'mine', KEY: 'a2V5', SERVICE_ENDPOINT: 'http://127.0.0.1:1/mine' },
  { ACCOUNT_NAME: 'mine', SAS_TOKEN: '?sv=1&sig=x' },
  {
    CONNECTION_STRING:
      'DefaultEndpointsProtocol=https;AccountName=mine;AccountKey=a2V5;EndpointSuffix=core.windows.net',
  },
  { CONNECTION_STRING: 'BlobEndpoint=https://mine.blob.core.windows.net;SharedAccessSignature=sv=1&sig=x' },
])('%j serves its own account and no other', async (env) => {
  const hasSecret = ({ url, credential }) => url.includes('sig=x') || credential instanceof StorageSharedKeyCredential;
  const [own, other] = [await clientFor('mine', env), await clientFor('other', env)];
  expect([own, other].map(hasSecret)).toEqual([true, false]);
  expect(other.url).toBe('https://other.blob.core.windows.net/');
  const anonymous = await clientFor('mine', env, { anonymous: true });
  expect([hasSecret(anonymous), anonymous.credential]).toEqual([false, expect.any(AnonymousCredential)]);
});

test.each([
  [{ SAS_TOKEN: 'sig=SECRET' }, 'Set AZURE_STORAGE_ACCOUNT'],
  [{ CONNECTION_STRING: 'SECRET' }, 'names no account'],
  [{ CONNECTION_STRING: 'AccountName=mine;AccountKey=SECRET' }, 'is no connection string'],
  [{ ACCOUNT: 'mine', SERVICE_ENDPOINT: 'SECRET' }, 'is no URL'],
])('%j is refused', async (env, words) => {
  const error = await clientFor('mine', env).catch((thrown) => thrown);
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringContaining(words) });
  expect(error.message).not.toContain('SECRET');
});

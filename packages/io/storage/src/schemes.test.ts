import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, tempFolder } from '@cadastre/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { canonicalUrl, comparableUrl, isLocation, openStorage, parentOf } from './schemes.ts';

const CONTAINER = 'abfss://lake@acme.dfs.core.windows.net';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['s3://bucket/a/', 's3://bucket/a'],
  ['S3A://bucket/A', 's3://bucket/A'],
  ['s3n://bucket//', 's3://bucket'],
  ['gcs://bucket/a b/', 'gs://bucket/a b'],
  ['abfs://lake@ACME.dfs.core.windows.net/A/', `${CONTAINER}/A`],
  ['wasbs://lake@acme.blob.core.windows.net/a@b:c', `${CONTAINER}/a@b:c`],
  ['wasb://lake@acme.blob.core.usgovcloudapi.net', 'abfss://lake@acme.dfs.core.usgovcloudapi.net'],
  ['/lake/s3://x', undefined],
  ['c://lake', undefined],
])('%s is stored as the URL %s', (given, url) => {
  expect(canonicalUrl(given)).toBe(url);
  expect(isLocation(given)).toBe(true);
});

test('an unknown scheme is refused by name, and is never taken for a folder', async () => {
  const message =
    'nosuch://a/b is a kind of storage that is not supported. Give a path or an s3://, gs://, az:// or abfss:// URL.';
  expect(() => canonicalUrl('nosuch://a/b')).toThrow(message);
  await expect(openStorage('nosuch://a/b')).rejects.toMatchObject({ exitCode: 2, message });
  expect(['nosuch://a/b', 's3://', 's3:///a', ''].filter(isLocation)).toEqual([]);
});

test.each([
  ['AZURE_STORAGE_ACCOUNT', 'acme'],
  ['AZURE_STORAGE_ACCOUNT_NAME', 'acme'],
  ['AZURE_STORAGE_CONNECTION_STRING', 'DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=a2V5'],
  ['AZURE_STORAGE_CONNECTION_STRING', 'BlobEndpoint=https://acme.blob.core.windows.net/;SharedAccessSignature=sig=x'],
  ['AZURE_STORAGE_CONNECTION_STRING', 'BlobEndpoint=http://127.0.0.1:1/acme;SharedAccessSignature=sig=x'],
])('a bare container is in the account of %s=%s', (name, value) => {
  for (const other of ['ACCOUNT', 'ACCOUNT_NAME', 'CONNECTION_STRING']) vi.stubEnv(`AZURE_STORAGE_${other}`, '');
  expect(() => canonicalUrl('az://lake/a')).toThrow('Set AZURE_STORAGE_ACCOUNT');
  expect(comparableUrl('az://lake/a/')).toBe('az://lake/a');
  vi.stubEnv(name, value);
  for (const url of ['az://lake/a', 'azure://lake/a/', 'abfs://lake/a', 'wasbs://lake@acme.blob.core.windows.net/a'])
    expect([canonicalUrl(url), comparableUrl(url)]).toEqual([`${CONTAINER}/a`, `${CONTAINER}/a`]);
});

test('any location can be compared', () => {
  const given = ['s3a://b/k/', '/lake/t/', '/', 'hdfs://host/t/'];
  expect(given.map(comparableUrl)).toEqual(['s3://b/k', '/lake/t', '/', 'hdfs://host/t']);
});

test.each([
  'abfss://lake@acme.dfs.example.com/a',
  'abfss://lake@acme.dfs.core.windows.net.example.com/a',
  'abfss://lake@example.com#.dfs.core.windows.net/a',
  'abfss://lake@acme.dfs.core.windows.net@example.com/a',
  'wasbs://lake@127.0.0.1:10000/a',
  's3://example.com#/a',
  's3://host:9000/a',
  'gs://../a',
])('%s names no bucket of its store, and is refused', (url) => {
  expect(() => canonicalUrl(url)).toThrow('names no bucket or container');
  expect(isLocation(url)).toBe(false);
});

test.each([
  `${CONTAINER}/a?sv=2024&sig=SECRET`,
  's3://KEY:SEC/RET@bucket/a',
  'gs://bucket/a?X-Goog-Signature=SECRET',
  'https://acme.blob.core.windows.net/lake?sig=SECRET',
])('%s is refused without its secret', async (url) => {
  await expect(openStorage(url)).rejects.toMatchObject({ exitCode: 2, message: expect.not.stringMatching(/SEC|RET/) });
});

test('the root of a disk or a bucket has no parent', () => {
  expect(['/', 's3://bucket', '/a', 's3://bucket/a'].map(parentOf)).toEqual([
    undefined,
    undefined,
    { folder: '/', name: 'a' },
    { folder: 's3://bucket', name: 'a' },
  ]);
});

test('a file that is written to disk appears whole, and a failed write leaves nothing', async () => {
  const [source, root] = [await folderWith({ a: 'rows' }), tempFolder()];
  const storage = await openStorage(root);
  await storage.write('k=1/a', join(source, 'a'));
  await expect(storage.write('k=1/b', join(source, 'gone'))).rejects.toThrow(/k=1\/b cannot be written: no such file/);
  expect(readdirSync(join(root, 'k=1'))).toEqual(['a']);
  expect(readFileSync(join(root, 'k=1/a'), 'utf8')).toBe('rows');
});

test('a staged folder becomes the location when it is committed, and one that a dead process left is removed', async () => {
  const root = tempFolder();
  mkdirSync(join(root, '.cadastre-tmp-left'));
  const storage = await openStorage(join(root, 'new'));
  const scratch = await storage.stage();
  const staged = scratch.pathOf('table');
  mkdirSync(staged);
  writeFileSync(join(staged, 'a'), 'rows');
  expect(await storage.exists()).toBe(false);
  await storage.commit(staged, ['a']);
  scratch.remove();
  expect(readdirSync(root)).toEqual(['new']);
  expect(existsSync(join(root, 'new/a'))).toBe(true);
});

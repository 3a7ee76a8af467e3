import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { folderWith } from '@cadastre/testing';
import { STORE_NAMES, useStores, xmlError } from '@cadastre/testing/object-stores';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { withLease } from '../cache/lease.ts';
import { sha256Of } from '../checksum.ts';
import { openStorage } from '../schemes.ts';
import { UnreadableError } from '../storage.ts';
import { withBucketOptions } from './options.ts';

const stores = useStores();

const LARGE = randomBytes(17_000_000);
const sourceWith = async (content) => join(await folderWith({ source: content }), 'source');
const failure = (words) => ({ exitCode: 3, message: expect.stringMatching(words) });

async function storageWith(store, files = {}) {
  const prefix = randomUUID();
  for (const [path, content] of Object.entries(files)) await store.put(`${prefix}/${path}`, content);
  return { prefix, storage: await openStorage(`${store.url}/${prefix}`) };
}

function waitAtMost(seconds) {
  vi.stubEnv('CADASTRE_WAIT_SECONDS', String(seconds));
  onTestFinished(() => void vi.stubEnv('CADASTRE_WAIT_SECONDS', undefined));
}

describe.each(STORE_NAMES)('%s', (name) => {
  test('a listing follows its pages, and folder markers are no files', async () => {
    const store = stores[name];
    const { storage } = await storageWith(store, { a: '1', b: '1', 'c/': '', 'c/1': '1', 'd/1': '1' });
    const limit = { S3: 'max-keys', Azure: 'maxresults', GCS: 'maxResults' }[name];
    const bucket = storage.bucket;
    const list = bucket.list.bind(bucket);
    const spy = vi.spyOn(bucket, 'list').mockImplementation((request) => list({ ...request, limit: 2 }));
    onTestFinished(() => spy.mockRestore());
    const seen = store.relay.intercept();
    for (const enter of [undefined, () => true])
      expect((await storage.list(enter)).files.map(({ path }) => path).sort()).toEqual(['a', 'b', 'c/1', 'd/1']);
    expect(seen.filter(({ url }) => url.includes(`${limit}=2`)).length).toBeGreaterThan(5);
  });

  test('four seconds of throttling are waited out, with pauses', async () => {
    const { relay, refusals } = stores[name];
    const { storage } = await storageWith(stores[name], { a: 'rows' });
    const [source, end] = [await sourceWith('new'), Date.now() + 4000];
    const seen = relay.intercept(() => (Date.now() < end ? refusals.busy : undefined));
    const work = [storage.list(), storage.stat('a'), storage.read('a', 0, 4), storage.write('b', source)];
    const [, stat, bytes] = await Promise.all(work);
    expect([stat.bytes, String(bytes), (await storage.readText('b')).text]).toEqual([4, 'rows', 'new']);
    expect(seen.length).toBeLessThan(40);
  });

  test('a store that stays busy is given up, by name', async () => {
    const { storage } = await storageWith(stores[name]);
    waitAtMost(0.5);
    stores[name].relay.intercept(() => stores[name].refusals.busy);
    await expect(storage.read('a', 0, 1)).rejects.toMatchObject(failure(/\/a cannot be read: .* kept failing \(\w/));
    await expect(storage.write('a', await sourceWith('x'))).rejects.toMatchObject(failure(/written: .* kept failing/));
  });

  test.each(['cut', 'stall'])('an answer that ends in a %s is asked for again', async (ending) => {
    const { storage } = await storageWith(stores[name], { a: 'some more rows' });
    const file = await storage.stat('a');
    waitAtMost(1.5);
    const seen = stores[name].relay.intercept(async (_, pass) =>
      seen.length % 2 ? { ...(await pass()), ending } : undefined,
    );
    expect(String(await storage.read('a', 0, 14))).toBe('some more rows');
    expect(await withLease((lease) => storage.localPaths([file], lease))).toHaveLength(1);
    expect(seen).toHaveLength(4);
  });

  test('an upload that times out is sent again, and of a large file only that part', async () => {
    const { relay, refusals } = stores[name];
    const { storage } = await storageWith(stores[name]);
    let sent = [];
    relay.intercept(({ body }) => (body.length > 5000 && sent.push(body.length) === 1 ? refusals.timeout : undefined));
    await storage.write('small', await sourceWith(LARGE.subarray(0, 10_000)));
    expect(sent).toHaveLength(2);
    sent = [];
    await storage.write('large', await sourceWith(LARGE));
    expect([sent.length, Math.max(...sent)]).toEqual([4, 8 * 2 ** 20]);
    expect(LARGE.equals(await storage.read('large', 0, LARGE.length))).toBe(true);
  });

  test.each([10_000, LARGE.length])('%i bytes that are damaged on the way are not stored', async (size) => {
    const [{ storage }, content] = [await storageWith(stores[name]), LARGE.subarray(0, size)];
    const source = await sourceWith(content);
    await expect(storage.write('a', source, '0'.repeat(64))).rejects.toMatchObject(failure(/not match its checksum/));
    waitAtMost(0.5);
    stores[name].relay.intercept(({ body }, pass) =>
      body.length > 5000 ? pass(Buffer.from(body).fill(0, 2000, 2100)) : undefined,
    );
    await expect(storage.write('a', source)).rejects.toMatchObject(failure(/\/a cannot be written/));
    expect(await storage.stat('a')).toBeUndefined();
  });

  test('a conditional write whose answer is lost still counts as won', async () => {
    const { storage } = await storageWith(stores[name]);
    let writes = 0;
    stores[name].relay.intercept(async ({ body }, pass) => {
      if (body.length === 0 || ++writes > 1) return undefined;
      await pass();
      return stores[name].refusals.busy;
    });
    expect([await storage.replaceText('a', 'mine', undefined), writes]).toEqual([true, 2]);
  });

  test('an object that is gone or replaced is at fault alone, and is named', async () => {
    const { storage, prefix } = await storageWith(stores[name], { gone: 'rows', replaced: 'rows' });
    const [gone, replaced] = (await storage.list()).files;
    await stores[name].remove(`${prefix}/gone`);
    await stores[name].put(`${prefix}/replaced`, 'more');
    const error = await storage.read('gone', 0, 4).catch((thrown) => thrown);
    expect([error instanceof UnreadableError, error.message]).toEqual([true, 'it is no longer there']);
    const copy = (file) => withLease((lease) => storage.localPaths([file], lease));
    for (const work of [copy(gone), sha256Of(storage, gone)].map((one) => one.catch((thrown) => thrown)))
      expect(await work).toMatchObject(
        failure(/\/gone cannot be read: it (is no longer there|changed or was removed)/),
      );
    await expect(copy(replaced)).rejects.toMatchObject(failure(/\/replaced cannot be read: it (changed|is no longer)/));
  });

  test('a role that is confined to prefix/* tells a missing object from a forbidden one', async () => {
    const { url, relay, refusals } = stores[name];
    const { storage, prefix } = await storageWith(stores[name], { secret: 'rows' });
    relay.intercept(async (seen, pass) => {
      const reply = await pass();
      const isAllowed = seen.url.includes(`${prefix}/`) && !/(?<!prefix=\S*)\/secret/.test(seen.url);
      return isAllowed && reply.status !== 404 ? reply : refusals.denied;
    });
    expect(await (await openStorage(url)).stat(prefix)).toBeUndefined();
    expect([await storage.stat('none'), await storage.readText('none')]).toEqual([undefined, undefined]);
    await expect(storage.read('none', 0, 1)).rejects.toBeInstanceOf(UnreadableError);
    await expect(storage.readText('secret')).rejects.toMatchObject(failure(/secret cannot be read: access is denied/));
    await expect((await openStorage(url)).stat('other')).rejects.toMatchObject(failure(/access is denied/));
  });

  test('an expired token is named by every kind of request', async () => {
    const { storage } = await storageWith(stores[name]);
    const [small, large] = [await sourceWith('x'), await sourceWith(LARGE)];
    stores[name].relay.intercept(() => stores[name].refusals.expired);
    for (const work of [
      () => storage.stat('a'),
      () => storage.list(),
      () => storage.read('a', 0, 1),
      () => storage.write('a', small),
      () => storage.write('a', large),
      () => storage.replaceText('a', 'x', undefined),
      () => storage.remove('a'),
    ])
      await expect(work()).rejects.toMatchObject(failure(/the credentials for .* have expired .* Sign in again/));
  });

  test('a bucket that is not there is named, and is not taken for an empty one', async () => {
    const storage = await openStorage(`${stores[name].url.replace('lake', 'nosuch')}/a`);
    // SeaweedFS would create it.
    if (name === 'S3') stores.S3.relay.intercept(() => xmlError(404, 'NoSuchBucket', 'No such bucket.'));
    for (const work of [
      () => storage.list(),
      () => storage.readText('a'),
      () => storage.replaceText('a', 'x', undefined),
    ])
      await expect(work()).rejects.toMatchObject(failure(/there is no such (bucket|container)/));
  });

  test('a bucket that is read anonymously is not written', async () => {
    const { url } = stores[name];
    const storage = await withBucketOptions({ [url]: { anonymous: true } }, () => openStorage(url));
    await expect(storage.remove('a')).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining('buckets'),
    });
  });
});

test('S3: an upload in parts that fails is aborted', async () => {
  const { storage } = await storageWith(stores.S3);
  const seen = stores.S3.relay.intercept(({ url }) =>
    /partNumber=2/.test(url) ? stores.S3.refusals.denied : undefined,
  );
  await expect(storage.write('a', await sourceWith(LARGE))).rejects.toMatchObject(failure(/access is denied/));
  expect(seen.filter(({ method, url }) => method === 'DELETE' && url.includes('uploadId'))).toHaveLength(1);
});

test("S3: a bucket's region is learned once, and before any content is sent", async () => {
  const isAtHome = ({ headers }) => headers.authorization.includes('/eu-north-1/');
  const moved = xmlError(301, 'PermanentRedirect', 'Use the other endpoint.');
  const seen = stores.S3.relay.intercept((request) =>
    isAtHome(request) ? undefined : { ...moved, headers: { 'x-amz-bucket-region': 'eu-north-1' } },
  );
  // Other options give a client that has learned nothing yet.
  const open = (options) => withBucketOptions({ 's3://lake': options }, () => openStorage('s3://lake/far'));
  const writer = await open({ anonymous: false });
  await Promise.all([writer.write('large', await sourceWith(LARGE)), writer.write('small', await sourceWith('x'))]);
  const reader = await open({ requesterPays: false });
  expect([(await reader.list()).files.length, String(await reader.read('small', 0, 1))]).toEqual([2, 'x']);
  expect(seen.filter((request) => !isAtHome(request)).map(({ method }) => method)).toEqual(['HEAD', 'GET']);
});

test.each(['S3', 'GCS'])('%s: every request to a requester-pays bucket accepts the charges', async (name) => {
  const { url, relay } = stores[name];
  const storage = await withBucketOptions({ [url]: { requesterPays: true } }, () => openStorage(`${url}/paid`));
  const seen = relay.intercept();
  await storage.write('a', await sourceWith(LARGE));
  await storage.replaceText('b', 'x', undefined);
  await Promise.all([storage.list(), storage.stat('a'), storage.readText('b')]);
  await storage.remove('a');
  const unpaid = seen.filter(({ url, headers }) => !headers['x-amz-request-payer'] && !url.includes('userProject='));
  // S3's question for the region has no such header, and is answered even when it is refused.
  expect(unpaid.map(({ method }) => method)).toEqual(name === 'S3' ? ['HEAD'] : []);
});

test('Azure: the empty blobs that stand for folders are no files', async () => {
  const { storage, prefix } = await storageWith(stores.Azure, { 'k=1/a': 'rows', empty: '' });
  await stores.Azure.container.uploadBlockBlob(`${prefix}/k=1`, '', 0, { metadata: { hdi_isfolder: 'true' } });
  for (const enter of [undefined, () => true])
    expect((await storage.list(enter)).files.map(({ path }) => path).sort()).toEqual(['empty', 'k=1/a']);
  expect(await storage.stat('k=1')).toBeUndefined();
});

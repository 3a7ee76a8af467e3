import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { DeleteObjectCommand } from '@aws-sdk/client-s3';
import { BIN, folderWith, parquet, start, tempFolder } from '@cadastre/testing';
import { startS3 } from '@cadastre/testing/s3';
import { freePorts } from '@cadastre/testing/services';
import pMap from 'p-map';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3?.stop());

const bytesOf = async (select) => readFileSync(join(await folderWith({ 'x.parquet': parquet(select) }), 'x.parquet'));
const remove = (Key) => s3.client.send(new DeleteObjectCommand({ Bucket: s3.bucket, Key }));

function workspace(env = {}) {
  const [folder, cache] = [tempFolder(), tempFolder()];
  const run = (args, more = {}) =>
    start(folder, process.execPath, [BIN, ...args, '--json'], { ...s3.env, CADASTRE_CACHE_DIR: cache, ...env, ...more })
      .done;
  return { run, cached: () => readdirSync(cache).map((name) => statSync(join(cache, name)).size) };
}

const endpointAt = (port) => ({
  AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
  AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${port}`,
});

/** Stands in front of the server, to count what is asked of it and to fail some requests. */
async function relay(fault = () => undefined) {
  const seen = { requests: [], most: 0 };
  let open = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const failure = fault(seen.requests.push({ method, url, range: headers.range }), url);
    if (failure === 'busy') return outgoing.writeHead(503).end();
    seen.most = Math.max(seen.most, ++open);
    const passed = request({ host: '127.0.0.1', port: s3.port, method, path: url, headers }, (answer) => {
      open--;
      outgoing.writeHead(answer.statusCode, answer.headers);
      if (failure === 'cut')
        answer.once('data', (piece) => outgoing.write(piece.subarray(0, 5), () => outgoing.destroy()));
      else answer.pipe(outgoing);
    });
    incoming.pipe(passed);
  });
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, env: endpointAt(server.address().port) };
}

test('a lake of more than 1,000 keys is scanned, queried and kept true', async () => {
  const row = await bytesOf('SELECT 1 AS id');
  await pMap(Array(1100).keys(), (i) => s3.put(`big/events/day=${i}/part-0.parquet`, row), { concurrency: 8 });
  await s3.put('big/names/k=a%2Fb +c/0.csv', 'id;name\n1;Köln\n');
  await s3.put('bigger/other/part-0.parquet', row);
  const { seen, env } = await relay();
  const { run, cached } = workspace(env);

  expect((await run(['scan', 's3://lake/big/'])).json).toMatchObject({
    seen: 1101,
    catalogued: 1101,
    assets: [{ name: 'events', files: 1100, partitionKey: ['day'] }, { name: 'names' }],
  });
  expect(seen.requests.filter(({ url }) => url.includes('.parquet?')).every(({ range }) => range)).toBe(true);
  expect(seen.most).toBeGreaterThan(1);
  expect(seen.most).toBeLessThanOrEqual(32);
  expect((await run(['sql', 'FROM names'])).json).toEqual([{ id: 1, name: 'Köln', k: 'a/b +c' }]);
  expect((await run(['sql', 'SELECT sum(day) AS n FROM events WHERE day IN (7, 1099)'])).json).toEqual([{ n: 1106 }]);
  expect(cached()).toHaveLength(3);
  expect((await run(['drift'])).code).toBe(0);

  await s3.put('big/events/day=7/part-0.parquet', await bytesOf('SELECT 2 AS id'));
  await s3.put('big/events/day=2000/part-0.parquet', row);
  await remove('big/names/k=a%2Fb +c/0.csv');
  expect(await run(['sql', 'SELECT sum(id) AS n FROM events WHERE day IN (7, 2000)'])).toMatchObject({
    json: [{ n: 3 }],
    stderr: expect.stringContaining('stale'),
  });
  expect((await run(['drift'])).json.stale).toMatchObject([
    { asset: 'events', degree: 'coverage' },
    { asset: 'names', degree: 'absent' },
  ]);
  expect((await run(['refresh'])).json).toMatchObject({ filesOpened: 2, removed: ['names'] });
  expect(seen.requests.every(({ method }) => ['GET', 'HEAD'].includes(method))).toBe(true);
});

test('the cache keeps to its cap, and a query that cannot fit is refused', async () => {
  const wide = await bytesOf('SELECT md5(range::VARCHAR) AS text FROM range(12000)');
  for (const k of [1, 2, 3]) await s3.put(`capped/t/k=${k}/0.parquet`, wide);
  const { run, cached } = workspace({ CADASTRE_CACHE_MB: String((wide.length * 2.5) / 1e6) });
  await run(['scan', 's3://lake/capped']);
  expect(cached()).toEqual([]);
  for (const k of [1, 2, 3])
    expect((await run(['sql', `SELECT count(*) AS n FROM t WHERE k = ${k}`])).json).toEqual([{ n: 12000 }]);
  expect(cached()).toHaveLength(2);
  expect(await run(['sql', 'FROM t'])).toMatchObject({ code: 2, stderr: expect.stringContaining('CADASTRE_CACHE_MB') });
});

test('requests that are turned away or cut off are tried again', async () => {
  await s3.put('flaky/t/part-0.parquet', await bytesOf('SELECT 1 AS id'));
  const { env } = await relay((number, url) =>
    number % 3 === 1 ? 'busy' : number % 3 === 2 && url.includes('x-id=GetObject') ? 'cut' : undefined,
  );
  const { run } = workspace(env);
  expect((await run(['scan', 's3://lake/flaky'])).code).toBe(0);
  expect((await run(['sql', 'FROM t'])).json).toEqual([{ id: 1 }]);
});

test('a server that is down, a wrong key and an emptied prefix are unchecked, and remove nothing', async () => {
  await s3.put('kept/t/part-0.parquet', await bytesOf('SELECT 1 AS id'));
  const { run } = workspace();
  await run(['scan', 's3://lake/kept']);
  await remove('kept/t/part-0.parquet');
  for (const env of [endpointAt((await freePorts(1))[0]), { AWS_SECRET_ACCESS_KEY: 'wrong' }, {}]) {
    expect(await run(['drift'], env)).toMatchObject({ code: 3, json: { stale: [], unchecked: [{ asset: 't' }] } });
    expect(await run(['refresh'], env)).toMatchObject({ code: 3, json: { assets: 1, removed: [] } });
  }
});

import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectRegistry } from '@cadastre/client/remote-registry';
import { folderWith } from '@cadastre/testing';
import { call } from '@cadastre/testing/http';
import { listed } from '@cadastre/testing/mql-cases';
import { startServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { expect, onTestFinished, test } from 'vitest';

/** A site's filter that gives one file many times, then waits or fails, and tells the test how far it is. */
const PROBE = `export default async function* ({ inputs, args: [times, then], signal }) {
  const probe = globalThis.probe;
  try {
    for await (const file of inputs[0]) {
      probe.began = true;
      for (; probe.given < times; probe.given++) yield { ...file, metadata: { 'a.text': 'x'.repeat(1000) } };
    }
    if (then === 'fail') throw new Error('The disk is gone.');
    if (then === 'wait') await new Promise((resolve) => { probe.release = resolve; signal.addEventListener('abort', resolve); });
  } finally {
    probe.ended = true;
  }
}`;

async function site(limits = {}) {
  const root = await folderWith({ 'probe.mjs': PROBE });
  const server = await startServer({ root, config: { filters: { probe: './probe.mjs' }, server: { limits } } });
  await server.registry.namespaces.create({ name: 'lab' });
  await server.registry.files.declare([{ did: 'lab:a', size: 1 }]);
  globalThis.probe = { given: 0 };
  const client = connectRegistry(server.url);
  onTestFinished(() => client.close());
  return { ...server, client, probe: globalThis.probe };
}

/** Starts a streamed query, and reads none of it. */
async function unread(url, query) {
  const sent = request(`${url}/api/query/stream`, { method: 'POST', headers: { 'content-type': 'application/json' } });
  await once(sent.end(JSON.stringify({ query, metadata: true })), 'response');
  return sent.on('error', () => {});
}

test('reports its health and its metrics, by route and never by URL', async () => {
  const { url, registry } = await site();
  expect((await call(`${url}/healthz`)).json).toEqual({ status: 'ok', store: 'duckdb' });
  await Promise.all(['/api/file?did=lab:a', '/api/file?did=lab:b', '/api/secret-name'].map((path) => call(url + path)));
  const { text } = await call(`${url}/metrics`);
  for (const status of [200, 404])
    expect(text).toContain(`seconds_count{method="GET",route="/api/file",status="${status}"} 1`);
  expect(text).not.toMatch(/secret-name|lab:a/);
  await registry.close();
  expect((await call(`${url}/healthz`)).status).toBe(503);
});

test('refuses bad requests in plain words', async () => {
  const { url, client } = await site({ bodyMegabytes: 0.1 });
  const deep = `{"query":"files","parameters":{"a":${'['.repeat(40_000)}1.0${']'.repeat(40_000)}}}`;
  for (const [path, sent, status, message] of [
    ['/api/query', { body: { query: 'x'.repeat(200_000) } }, 413, /bodyMegabytes/],
    ['/api/query', { body: '{"query": "files",}' }, 400, /not valid JSON at position 18/],
    ['/api/query', { body: Buffer.from('{"query":"\xfc"}', 'latin1') }, 400, /not UTF-8/],
    ['/api/query', { body: deep }, 400, /nested too deeply/],
    ['/api/query', { body: 'files', headers: { 'content-type': 'text/plain' } }, 400, /Content-Type/],
    ['/api/query', { body: { query: 'files', metdata: true } }, 400, /Did you mean "metadata"/],
    ['/api/query', { method: 'POST' }, 400, /query/],
    ['/api/datasets?limit=0', {}, 400, /limit/],
    ['/api/file?did=lab:a&metadata=yes', {}, 400, /true or false/],
    ['/api/file', {}, 400, /either did or fid/],
    ['/api/%zz', {}, 400, /not a valid url/],
    ['/api/nothing', {}, 404, /no such route/],
    ['/api/users', { headers: { host: 'rebound.test' } }, 403, /server\.url/],
  ]) {
    const answer = await call(url + path, sent);
    expect([answer.status, answer.json.error.message]).toEqual([status, expect.stringMatching(message)]);
  }
  await expect(client.count('x'.repeat(30_000_000))).rejects.toThrow(/bodyMegabytes/);
});

test('a failure in mid-stream does not look like success', async () => {
  const { url, client, probe } = await site();
  const query = 'filter probe(20000, fail)(files)';
  const result = await client.query(query);
  await expect(listed(result)).rejects.toThrow(/The disk is gone/);
  probe.given = 0;
  await expect(call(`${url}/api/query/stream`, { body: { query } })).rejects.toThrow(/aborted/);
});

test('a query ends at the limit, and when its client goes away', async () => {
  const timed = await site({ querySeconds: 1 });
  await expect(timed.client.count('filter probe(0, wait)(files)')).rejects.toThrow(/took over 1 s/);

  const { client, probe, log } = await site();
  const leaving = new AbortController();
  const asked = client.count('filter probe(0, wait)(files)', { signal: leaving.signal });
  await eventually(() => expect(probe.release).toBeDefined(), 20);
  leaving.abort(new Error('Left.'));
  await expect(asked).rejects.toThrow('Left.');
  await eventually(() => expect(probe.ended).toBe(true), 20);
  expect(log.join()).toContain('"status":499');
});

test('makes no more of a result than a slow client takes, and answers others meanwhile', async () => {
  const { url, client, probe } = await site();
  const slow = await unread(url, 'filter probe(10000000)(files)');
  for (let before = -1; before !== probe.given && probe.given < 100_000; await sleep(500)) before = probe.given;
  expect(probe.given).toBeLessThan(100_000);
  expect((await client.count('files')).count).toBe(1);
  slow.destroy();
  await eventually(() => expect(probe.ended).toBe(true), 20);
});

test('on closing, lets a request end, and takes no new one', async () => {
  const { url, client, probe, close } = await site();
  const asked = client.count('filter probe(1, wait)(files)');
  await eventually(() => expect(probe.release).toBeDefined(), 20);
  const closed = close();
  await eventually(() => expect(call(`${url}/healthz`)).rejects.toThrow(/ECONNREFUSED/), 5);
  probe.release();
  expect((await asked).count).toBe(1);
  await closed;
});

test('on closing, cancels what outlasts the limit', async () => {
  const { client, probe, close } = await site({ shutdownSeconds: 0.2 });
  const asked = client.count('filter probe(0, wait)(files)');
  await eventually(() => expect(probe.release).toBeDefined(), 20);
  await Promise.all([close(), expect(asked).rejects.toThrow(/is stopping/)]);
});

import { once } from 'node:events';
import { request } from 'node:http';
import { connectRegistry } from '@cadastre/client/remote-registry';
import { call } from '@cadastre/testing/http';
import { startServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { expect, onTestFinished, test } from 'vitest';
import { networkOf } from './address.ts';

const many = (item: string, count: number): string => Array(count).fill(item).join();

async function site(limits = {}, more = {}) {
  const server = await startServer({ config: { server: { limits, ...more } } });
  await server.registry.users.create({ name: 'ada' });
  await server.registry.namespaces.create({ name: 'lab', owner_user: 'ada' });
  return { ...server, token: await server.tokenFor('ada') };
}

/** Begins a body of unknown length. */
function begin(url: string, part: string) {
  const sent = request(url, { method: 'POST', agent: false, headers: { 'content-type': 'application/json' } });
  onTestFinished(() => void sent.destroy());
  sent.on('error', () => {}).write(part);
  return sent;
}

test('a caller past its rate is refused on both protocols, and nobody else is', async () => {
  const { url, token } = await site({ requestsPerSecond: 0.01 }, { trustProxy: '127.0.0.1' });
  const from = (address: string) => ({ headers: { 'x-forwarded-for': address } });
  const refused = await call(`${url}/api/namespaces`, from('192.0.2.1'));
  expect([refused.status, refused.headers['retry-after']]).toEqual([429, '2']);
  expect(refused.json.error.message).toContain('server.limits.requestsPerSecond');
  expect((await call(`${url}/data/namespaces`, { token })).status).toBe(503);
  expect((await call(`${url}/healthz`)).status).toBe(200);

  const busy = await site({ requestsPerSecond: 0.2 }, { trustProxy: '127.0.0.1' });
  const status = async (sent: object) => (await call(`${busy.url}/api/namespaces`, sent)).status;
  const burst = await Promise.all(Array.from({ length: 20 }, () => status(from('192.0.2.1'))));
  expect(new Set(burst)).toEqual(new Set([200, 429]));
  expect([await status(from('192.0.2.2')), await status({ ...from('192.0.2.1'), token: busy.token })]).toEqual([
    200, 200,
  ]);
});

test.each([
  ['192.0.2.1', '::ffff:192.0.2.1', true],
  ['192.0.2.1', '192.0.2.1:4000', true],
  ['192.0.2.1', '192.0.2.2', false],
  ['2001:db8::1', '[2001:db8::ffff:2]:80', true],
  ['2001:db8::1', '2001:db8:0:1::1', false],
])('whether %s and %s are one caller: %s', (a, b, isSame) => {
  expect(networkOf(a) === networkOf(b)).toBe(isSame);
});

test.each([
  ['openRequests', { openRequests: 2 }, '{'],
  ['callerMegabytes', { callerMegabytes: 1, bodyMegabytes: 0.5 }, ' '.repeat(350_000)],
])('%s counts unfinished requests, until they end', async (name, limits, part) => {
  const { url, token } = await site(limits);
  const open = [1, 2].map(() => begin(`${url}/api/query`, part));
  const ask = (sent = {}) => call(`${url}/api/query`, { body: `${' '.repeat(400_000)}{"query":"files"}`, ...sent });
  await eventually(async () => expect((await ask()).text).toContain(`server.limits.${name}`), 20);
  expect((await ask({ token })).status).toBe(200);
  for (const sent of open) sent.destroy();
  await eventually(async () => expect((await ask()).status).toBe(200), 20);
});

test('a body of unknown length is refused when it passes the limit, or stops coming', async () => {
  const { url } = await site({ idleSeconds: 2 });
  const statuses = ['/api/query', '/data/query'].flatMap((path) =>
    [' '.repeat(5_000_000), '{'].map(async (part) => (await once(begin(url + path, part), 'response'))[0].statusCode),
  );
  expect(await Promise.all(statuses)).toEqual([413, 408, 413, 408]);
});

test('a body within its limit is refused briefly for its shape', async () => {
  const { url, token } = await site();
  for (const [path, body, message] of [
    ['/api/query', `[${many('1.0', 500_000)}]`, /holds over 400,000 values/],
    ['/data/namespaces', `[${many('[]', 500_000)}]`, /holds over 400,000 values/],
    ['/api/query', `[${'9'.repeat(2000)}]`, /over 1,000 digits/],
    ['/api/query', `{${Array.from({ length: 100_001 }, (_, i) => `"a${i}":1`)}}`, /over 100,000 keys/],
    ['/api/query', `${'['.repeat(201)}${']'.repeat(201)}`, /nested too deeply/],
    ['/api/files/lookup', `{"files":[${many('1', 50_000)}]}`, /files/],
    ['/data/files', `[${many('1', 50_000)}]`, /body\.0/],
    ['/api/files', `{"files":[${many('{}', 50_000)}]}`, /The rest was not checked/],
  ] as const) {
    const { status, text } = await call(url + path, { body, token });
    expect([path, status, text.length < 2_000_000]).toEqual([path, 400, true]);
    expect(text).toMatch(message);
  }
});

test('the default limits let one caller send a large batch and a crowd of requests', async () => {
  const { url, token } = await site();
  const client = connectRegistry(url, { token });
  onTestFinished(() => client.close());
  const files = Array.from({ length: 3000 }, (_, i) => ({
    did: `lab:${i}`,
    size: 1,
    metadata: { 'core.note': 'x'.repeat(2000) },
  }));
  expect(await client.files.declare(files)).toHaveLength(3000);
  const counts = await Promise.all(Array.from({ length: 100 }, () => client.count('files')));
  expect(new Set(counts.map(({ count }) => count))).toEqual(new Set([3000]));
});

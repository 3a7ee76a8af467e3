import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { cadastre, folderWith } from '@cadastre/testing';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, onTestFinished, test } from 'vitest';
import { TrinoClient } from './client.ts';
import { trinoSettings } from './settings.ts';

const COLUMNS = '"columns":[{"name":"n","typeSignature":{"rawType":"bigint","arguments":[]}}]';

/** A coordinator that gives these replies in turn: a status, a body, gzipped bytes, or `cut` for a dropped connection. */
async function scripted(replies) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    const reply = replies.shift() ?? 204;
    if (reply === 'cut') request.socket.destroy();
    else if (typeof reply === 'number') response.writeHead(reply).end();
    else if (Buffer.isBuffer(reply)) response.writeHead(200, { 'content-encoding': 'gzip' }).end(reply);
    else response.end(reply.replace('HERE', url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}`;
  return { seen, url, close, client: new TrinoClient({ url, catalog: 'hive', schema: 's', user: 'u' }) };
}

const page = (next, rest = '') => `{"id":"q"${next ? `,"nextUri":"HERE/${next}"` : ''}${rest && `,${rest}`}}`;

test('a busy coordinator and a dropped connection are asked again, and no page is lost or rounded', async () => {
  const { client, seen } = await scripted([
    503,
    page(1),
    'cut',
    502,
    page(2, `${COLUMNS},"data":[[9223372036854775807]]`),
    429,
    page(0, `${COLUMNS},"data":[[null]]`),
  ]);
  expect(await client.texts('SELECT n')).toEqual([['9223372036854775807'], [null]]);
  expect(seen).toEqual(['POST /v1/statement', 'POST /v1/statement', 'GET /1', 'GET /1', 'GET /1', 'GET /2', 'GET /2']);
});

test('a gzipped page is read, and a refusal or a redirect names its status', async () => {
  const { client, seen } = await scripted([gzipSync(page(0, `${COLUMNS},"data":[[7]]`)), 401, 302]);
  expect(await client.texts('x')).toEqual([['7']]);
  await expect(client.texts('x')).rejects.toThrow('refused the sign-in');
  await expect(client.texts('x')).rejects.toThrow('answered with status 302');
  expect(seen).toHaveLength(3);
});

test('an error in any reply ends the query, and so does a reader that leaves', async () => {
  const error = (errorType) => `"error":${JSON.stringify({ message: 'no', errorName: 'NAME', errorType })}`;
  await expect((await scripted([page(0, error('USER_ERROR'))])).client.texts('x')).rejects.toMatchObject({
    exitCode: 2,
  });
  const late = await scripted([page(1, `${COLUMNS},"data":[[1]]`), page(0, error('INSUFFICIENT_RESOURCES'))]);
  await expect(late.client.texts('x')).rejects.toMatchObject({ exitCode: 3, message: 'Trino gave NAME: no' });
  await expect((await scripted(['<html>'])).client.texts('x')).rejects.toThrow('does not answer as Trino does');
  const { client, seen } = await scripted([page(1, `${COLUMNS},"data":[[1]]`)]);
  for await (const _ of client.pages('x')) break;
  expect(seen).toEqual(['POST /v1/statement', 'DELETE /1']);
});

test('settings that are missing or would expose a password are refused, and a cluster that is down exits with 3', async () => {
  const { url, close } = await scripted([]);
  close();
  const folder = (text) => folderWith({ 'cadastre.yaml': text });
  const settings = async (text) => trinoSettings(new Workspace(await folder(text)));
  await expect(settings('')).rejects.toThrow('No cluster is named');
  await expect(settings(`trino: { url: "${url}", password: secret }`)).rejects.toThrow('only over https');
  await expect(settings(`trino: { url: "${url.replace('//', '//a:b@')}" }`)).rejects.toThrow('keys of their own');
  const root = await folder(`engine: trino\ntrino: { url: "${url}" }`);
  expect(await cadastre(root, 'sql', 'SELECT 1')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('cannot be reached'),
  });
  expect((await cadastre(root, 'sql', 'SELECT 1 AS n', '--engine', 'duckdb', '--json')).json).toEqual([{ n: 1 }]);
});

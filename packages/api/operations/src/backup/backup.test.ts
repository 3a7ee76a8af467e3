import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { openCatalog } from '@cadastre/catalog/open';
import { forget } from '@cadastre/catalog/scan/forget';
import { scan } from '@cadastre/catalog/scan/scan';
import { check } from '@cadastre/quality/check';
import { importFrom } from '@cadastre/registry/transfer/import';
import { cadastre, folderWith, parquet, tempFolder } from '@cadastre/testing';
import { pastRuns } from '@cadastre/testing/history';
import { call } from '@cadastre/testing/http';
import { FIXTURE, listed } from '@cadastre/testing/mql-cases';
import { startServer } from '@cadastre/testing/server';
import { readConfig } from '@cadastre/workspace/config';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, onTestFinished, test } from 'vitest';
import { Context } from '../context.ts';
import { backup } from './backup.ts';
import { restore } from './restore.ts';

function contextOf({ root }) {
  const context = new Context(root);
  onTestFinished(() => context.close());
  return context;
}

const recordsOf = async (registry) =>
  (await listed(registry.transfer.export())).flat().filter((line) => !line.startsWith('{"type":"audit"'));

test('saves and restores the registry, the check history and the catalog under a running server', async () => {
  const lake = await folderWith({ 'orders/day=1/a.parquet': parquet('SELECT 1 AS id') });
  const { workspace, registry, url } = await startServer();
  const run = (...args) => cadastre(workspace.root, ...args, '--json');
  await scan(workspace, lake);
  await run('entity', 'draft', 'orders');
  await check(await openCatalog(workspace));
  await registry.users.create({ name: 'ada', password: 'a good password' });
  await importFrom(registry, FIXTURE);
  const file = join(tempFolder(), 'b.jsonl.gz');
  expect((await run('backup', file)).code).toBe(0);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await run('backup', file)).json.error).toMatch(/exists/);
  const before = await registry.count('files');

  await check(await openCatalog(workspace));
  await registry.users.remove('ada');
  await registry.files.declare([{ did: 'dune:later', size: 1, metadata: { 'later.key': 1 } }]);
  await forget(workspace, 'orders');
  const changed = await registry.count('files');
  expect((await run('restore', file)).json.error).toMatch(/--replace/);
  const { replaced, ...restored } = (await run('restore', file, '--replace')).json;
  expect(restored).toMatchObject({ assets: 1, checkRuns: 1, warnings: [] });
  expect(await registry.count('files')).toEqual(before);
  expect((await registry.count('files from mesh:orders')).count).toBe(1);
  expect((await registry.keys.list({ prefix: 'later' })).items).toEqual([]);
  expect(await pastRuns(workspace)).toHaveLength(1);
  expect((await call(`${url}/api/auth/login`, { body: { user: 'ada', password: 'a good password' } })).status).toBe(
    200,
  );
  expect((await registry.audit()).items.map(({ action }) => action)).toEqual(
    expect.arrayContaining(['restore', 'users.remove']),
  );

  const elsewhere = tempFolder();
  expect((await cadastre(elsewhere, 'restore', file)).code).toBe(0);
  expect((await cadastre(elsewhere, 'sql', 'FROM orders', '--json')).json).toEqual([{ id: 1, day: 1 }]);
  expect(readConfig(new Workspace(elsewhere)).lakes).toHaveLength(1);

  await restore(contextOf(workspace), replaced, { replace: true });
  expect(await registry.count('files')).toEqual(changed);
});

test('a restore over other records, in several batches, gives exactly the backup', async () => {
  const { workspace, registry } = await startServer();
  await importFrom(registry, FIXTURE);
  await registry.namespaces.create({ name: 'bulk' });
  await registry.files.declare(Array.from({ length: 21_000 }, (_, i) => ({ did: `bulk:${i}`, size: i })));
  const [file, saved] = [join(tempFolder(), 'b'), await recordsOf(registry)];
  const raw = await registry.count('files where core.data_tier = raw');
  await backup(contextOf(workspace), file);
  await registry.files.remove({ files: ['bulk:1'] });
  await restore(contextOf(workspace), file, { replace: true });
  expect((await recordsOf(registry)).sort()).toEqual(saved.sort());
  expect(await registry.count('files where core.data_tier = raw')).toEqual(raw);
});

test('changes nothing for a file that is not a whole backup', async () => {
  const { workspace, registry } = await startServer();
  await registry.users.create({ name: 'root', admin: true });
  const folder = tempFolder();
  const file = join(folder, 'b');
  await backup(contextOf(workspace), file);
  const whole = readFileSync(file);
  const text = gunzipSync(whole).toString();
  for (const [content, message] of [
    [whole.subarray(0, -4), /cut short/],
    [gzipSync(text.replace(/.*"type":"user".*\n/, '')), /cut short/],
    [gzipSync(text.replace('"formatVersion":2', '"formatVersion":3')), /later Cadastre/],
    [gzipSync('a,b\n'), /not a backup/],
    [text, /not a backup/],
    ['', /cut short/],
  ]) {
    writeFileSync(file, content);
    await expect(restore(contextOf(workspace), file, { replace: true })).rejects.toThrow(message);
  }
  await expect(backup(contextOf(workspace), join(folder, 'no/b'))).rejects.toThrow(/cannot be written/);
  const batch = { source: 'a', position: 0, lines: [], last: true, replace: true };
  await expect(registry.as('root').transfer.load(batch)).rejects.toThrow('Unknown key "replace"');
  expect((await registry.users.list()).items).toHaveLength(1);
  expect((await cadastre(folder, 'restore', 'gone')).code).toBe(2);
  expect(readdirSync(folder)).toEqual(['b']);
});

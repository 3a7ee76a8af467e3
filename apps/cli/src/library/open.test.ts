import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, StorageError } from '@cadastre/core/errors';
import { cadastre, folderWith, parquet, tempFolder, writeFiles } from '@cadastre/testing';
import pMap from 'p-map';
import { expect, onTestFinished, test } from 'vitest';
import { createProgram } from '../program.ts';
import { openCadastre } from './open.ts';

const commandsOf = (parent, path = []) =>
  parent.commands
    // These two are about the command line itself, and use no workspace.
    .filter((one) => !['help', 'completion'].includes(one.name()))
    .flatMap((one) =>
      one.commands.length ? commandsOf(one, [...path, one.name()]) : { path: [...path, one.name()], command: one },
    );
const COMMANDS = commandsOf(createProgram());

async function opened(folder, options) {
  const library = await openCadastre(folder, options);
  onTestFinished(() => library.close());
  return library;
}

/** The test's own folder is another, so a path that started there would be missed. */
async function scanned(options) {
  const root = await folderWith({
    'lake/orders/day=1/a.parquet': parquet('SELECT 1 AS id, 9007199254740993 AS big'),
    'lake/orders/day=2/a.parquet': parquet('SELECT 2 AS id, 5::BIGINT AS big'),
  });
  const folder = join(root, 'new');
  const library = await opened(folder, options);
  await library.scan('../lake');
  return { root, folder, library };
}

test('every command has a method of its name', async () => {
  const library = await opened(tempFolder());
  const methodOf = (path) => path.reduce((at, name) => at?.[name.replace(/-(.)/g, (_, c) => c.toUpperCase())], library);
  expect(COMMANDS.length).toBeGreaterThan(70);
  expect(COMMANDS.map(({ path }) => path).filter((path) => typeof methodOf(path) !== 'function')).toEqual([]);
});

test('every command refuses a mistyped key in cadastre.yaml, with a suggestion', async () => {
  const folder = await folderWith({ 'cadastre.yaml': 'databse: postgres://localhost/x\n' });
  const run = async ({ path, command }) => {
    const args = command.registeredArguments.filter(({ required }) => required).map(() => 'x');
    const flags = command.options.filter(({ mandatory }) => mandatory).flatMap(({ long }) => [long, 'x']);
    const { code, stderr } = await cadastre(folder, ...path, ...args, ...flags);
    return code === 2 && /cadastre\.yaml:1.*databse.*"database"/.test(stderr) ? [] : `${path.join(' ')}: ${stderr}`;
  };
  expect((await pMap(COMMANDS, run, { concurrency: 2 })).flat()).toEqual([]);
  expect(readdirSync(folder)).toEqual(['cadastre.yaml']);
});

test('a mistake that is made while it is open is refused by the next call', async () => {
  const { folder, library } = await scanned();
  writeFileSync(join(folder, 'cadastre.yaml'), 'union: {}\n');
  await expect(library.list()).rejects.toThrow(/"unions"/);
  await expect(openCadastre(folder)).rejects.toThrow(InputError);
});

test('a method returns what its command prints with --json', async () => {
  const { folder, library } = await scanned();
  await library.entity.draft('orders');
  for (const [call, ...args] of [
    [() => library.list(), 'list'],
    [() => library.show('orders', { files: true }), 'show', 'orders', '--files'],
    [() => library.search('big'), 'search', 'big'],
    [() => library.explainSql('FROM orders WHERE day = 1'), 'sql', 'FROM orders WHERE day = 1', '--explain'],
    [() => library.find(['day=2'], { columns: ['id'] }), 'find', 'day=2', '--columns', 'id'],
    [() => library.drift(), 'drift'],
    [() => library.refresh(), 'refresh'],
    [() => library.repartition('orders', { key: ['id'] }), 'repartition', 'orders', '--key', 'id'],
  ]) {
    expect(await call()).toEqual((await cadastre(folder, ...args, '--json')).json);
  }
});

test('relative paths start at the folder that was opened', async () => {
  const { folder, library } = await scanned();
  writeFileSync(join(folder, 'q.sql'), 'SELECT big FROM orders WHERE id = 1;');
  await library.entity.draft('orders', { output: 'entities/o.yaml' });
  await library.contract.export('orders', { output: 'odcs.yaml' });
  await library.contract.import('odcs.yaml', { output: 'imported' });
  expect((await library.diff('entities/o.yaml', 'imported/orders.yaml')).bump).toBe('none');
  expect(await library.saveSql('FROM orders', 'all.parquet')).toBe(2);
  await expect(library.saveSql('FROM orders', 'no/all.parquet')).rejects.toThrow(/no.all.parquet cannot be written/);
  expect((await library.advise('orders', { workload: 'q.sql' })).stores).toHaveLength(1);
  await library.init.product('first');
  await library.publish('first');
  expect((await library.verify(['first'])).ok).toBe(true);
  await library.site('public');
  await library.export('all.jsonl');
  expect((await library.import(['all.jsonl'])).added).toEqual({});
  await library.backup('saved.gz');
  expect((await library.restore('saved.gz', { replace: true })).assets).toBe(1);
  await library.repartition('orders', { key: [], to: '../moved', apply: true });
  const written = ['odcs.yaml', 'all.parquet', 'first/published', 'public/index.html', 'saved.gz', '../moved'];
  expect(written.filter((path) => !existsSync(join(folder, path)))).toEqual([]);
  expect(await library.sql('SELECT max(big) AS big FROM orders')).toEqual([{ big: 9007199254740993n }]);
});

test('drift and refresh renew _metadata, and warnings reach the listener', async () => {
  const warnings = [];
  const { root, library } = await scanned({ onWarning: (message) => warnings.push(message) });
  await library.build();
  await writeFiles(root, { 'lake/orders/day=3/a.parquet': parquet('SELECT 3 AS id, 6::BIGINT AS big') });
  const status = () => library.sql('SELECT status FROM _metadata.catalog_drift');
  expect(await library.sql('FROM orders')).toHaveLength(3);
  expect(warnings).toEqual([expect.stringMatching(/orders is stale/)]);
  await library.drift();
  expect(await status()).toEqual([{ status: 'coverage' }]);
  await library.refresh();
  expect(await status()).toEqual([{ status: 'fresh' }]);
});

test('watch yields the first pass and each change, and ends with its signal', async () => {
  const { root, library } = await scanned();
  const stop = new AbortController();
  const seen = [];
  for await (const { updated } of library.watch({ interval: 0.01, signal: stop.signal })) {
    if (seen.push(updated) === 1) rmSync(join(root, 'lake/orders/day=2'), { recursive: true });
    else stop.abort();
  }
  expect(seen).toEqual([[], ['orders']]);
});

test('it serves its registry, is a client of a server, and lets go on close', async () => {
  const { folder, library } = await scanned();
  await library.namespace.create('lab');
  const { url } = await library.serve({ port: 0 });
  await library.file.declare([{ did: 'lab:a', size: 1 }]);
  const client = await opened(tempFolder(), { server: url });
  expect((await client.list()).map(({ name }) => name)).toEqual(['orders']);
  expect((await client.file.show('lab:a')).size).toBe(1);
  await library.close();
  await expect(client.list()).rejects.toThrow(StorageError);
  expect((await cadastre(folder, 'file', 'show', 'lab:a')).code).toBe(0);
});

test('a folder that is not there does not fall into the workspace above it', async () => {
  const { folder } = await scanned();
  const before = readFileSync(join(folder, 'cadastre.yaml'), 'utf8');
  await expect((await opened(join(folder, 'typo'))).forget('orders')).rejects.toThrow(/typo is not there/);
  expect(readFileSync(join(folder, 'cadastre.yaml'), 'utf8')).toBe(before);
});

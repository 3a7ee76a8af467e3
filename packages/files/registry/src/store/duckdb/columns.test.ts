import { folderWith, start } from '@cadastre/testing';
import { newRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';

/** Gives keys columns in an import and then in the store's own tables, and dies with all of it only in the log. */
const PROGRAM = `
  import { openRegistry } from '@cadastre/registry/open';
  import { THRESHOLDS } from '@cadastre/registry/store/duckdb/thresholds';
  import { Workspace } from '@cadastre/workspace/workspace';
  THRESHOLDS.column.values = 10;
  const { transfer } = await openRegistry(new Workspace(process.argv[1]));
  const load = (source, first, position, last, keys) => {
    const numbers = Array.from({ length: 20 }, (_, i) => first + position + i);
    const metadataOf = (n) => Object.fromEntries(keys.map((key) => [key, n % 20 ? n : 'other']));
    const lines = numbers.map((n) => JSON.stringify({ did: 'lab:f' + n, size: 1, metadata: metadataOf(n) }));
    return transfer.load({ source, position, last, lines });
  };
  await load('large', 0, 0, false, ['early']);
  await load('large', 0, 20, true, ['early']);
  await load('small', 40, 0, true, ['early', 'late']);
  await load('unfinished', 60, 0, false, ['early', 'late', 'last']);
  process.kill(process.pid, 'SIGKILL');`;

test('columns and their values are there after a kill', async () => {
  const root = await folderWith({ 'cadastre.yaml': '{}' });
  const args = ['--import', 'tsx', '--input-type=module', '-e', PROGRAM, root];
  expect((await start(import.meta.dirname, process.execPath, args).done).stderr).toBe('');
  const registry = await newRegistry({}, root);
  const queries = ['early > 0', 'late > 0', 'last > 0', 'early = other'].map((one) => `files where ${one}`);
  const counts = () => Promise.all(queries.map(async (mql) => (await registry.count(mql)).count));
  for (const mql of queries) expect((await registry.explain(mql)).statements[0].sql, mql).toMatch(/key_\d|WHERE false/);
  expect(await counts()).toEqual([57, 19, 0, 3]);
  await registry.transfer.load({ source: 'unfinished', position: 20, last: true, lines: [] });
  expect(await counts()).toEqual([76, 38, 19, 4]);
  expect(await registry.files.get('lab:f41', { metadata: true })).toMatchObject({ metadata: { early: 41, late: 41 } });
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { parseJson } from '@cadastre/core/json';
import { importFrom } from '@cadastre/registry/transfer/import';
import { BIN, folderWith, start } from '@cadastre/testing';
import { metacatWith, tablesIn } from '@cadastre/testing/metacat-database';
import { listed } from '@cadastre/testing/mql-cases';
import { newRegistry, storeDatabase } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';
import { openRegistry, Workspace } from './index.ts';

/** A batch ends at 16 million characters, so these few files make four. */
const FILES = Array.from({ length: 50 }, (_, i) => ({
  fid: `id${i}`,
  namespace: 'lab',
  name: `f${i}`,
  size: i,
  created_timestamp: 1_700_000_000 + i,
  metadata: { run: i, note: String(i % 10).padEnd(1_000_000, 'x') },
  parents: i < 49 ? [`id${i + 1}`] : [],
  datasets: [`lab:d${i % 2}`],
}));

/** Kills its process once it has read three batches, when two are committed or the second is being so. */
const KILLER = `import crypto from 'node:crypto';
const { update } = crypto.Hash.prototype;
let left = 3;
crypto.Hash.prototype.update = function (data, ...rest) {
  if (data.length > 15_000_000 && --left === 0) process.kill(process.pid, 'SIGKILL');
  return update.call(this, data, ...rest);
};`;

const jsonLines = () => FILES.map((file) => JSON.stringify(file)).join('\n');
const table = (head, rowsOf) => [head, ...FILES.flatMap(rowsOf)].join('\n');

/** By kind of source, its files and the command's input. */
const SOURCES = {
  JSON: () => ({ files: { 'in.json': JSON.stringify({ files: FILES }) }, input: 'in.json' }),
  'gzipped JSON Lines': () => ({ files: { 'in.jsonl.gz': gzipSync(jsonLines()) }, input: 'in.jsonl.gz' }),
  'standard input': () => ({ files: { 'in.jsonl': jsonLines() }, input: 'in.jsonl', isPiped: true }),
  'SAM tables': () => ({
    files: {
      'files.csv': table('file_id,namespace,name,size,create_date,datasets', (file) =>
        [file.fid, file.namespace, file.name, file.size, file.created_timestamp, file.datasets].join(),
      ),
      'values.csv': table('file,name,value', ({ fid, metadata }) =>
        Object.entries(metadata).map((pair) => [fid, ...pair].join()),
      ),
      'lineage.csv': table('parent,child', ({ fid, parents }) => parents.map((parent) => `${parent},${fid}`)),
    },
    input: '.',
  }),
};

async function metacat() {
  const { address, client } = await metacatWith(tablesIn('metacat'));
  for (const { fid, name, size, created_timestamp, metadata, parents, datasets } of FILES) {
    await client.query(
      `INSERT INTO files (id, namespace, name, size, created_timestamp, metadata, retired) VALUES ($1, 'lab', $2, $3, to_timestamp($4), $5, false)`,
      [fid, name, size, created_timestamp, metadata],
    );
    await client.query('INSERT INTO parent_child SELECT unnest($1::text[]), $2', [parents, fid]);
    await client.query('INSERT INTO files_datasets VALUES ($1, $2, $3)', [fid, ...datasets[0].split(':')]);
  }
  return { files: {}, input: address };
}

// That source needs PostgreSQL, so it is tried on both stores among the tests that have it.
const CASES = [
  ...Object.entries(SOURCES).map(([name, source]) => [name, source, storeDatabase]),
  ...(process.env.CADASTRE_TEST_STORE === 'postgres'
    ? [
        ['a MetaCat database', metacat, storeDatabase],
        ['a MetaCat database into DuckDB', metacat, () => undefined],
      ]
    : []),
];

/** Without what tells when the import ran. */
async function recordsOf(registry) {
  const records = (await listed(registry.transfer.export())).flat().map(parseJson);
  return records.flatMap((one) => (one.type === 'audit' ? [] : one.fid ? one : { ...one, created_timestamp: 0 }));
}

async function storedIn(root) {
  const registry = await openRegistry(new Workspace(root));
  return recordsOf(registry).finally(() => registry.close());
}

test.each(CASES)('an import of %s that is killed goes on, and ends as one run does', async (_, source, databaseOf) => {
  const { files, input, isPiped } = await source();
  const root = await folderWith({
    'cadastre.yaml': JSON.stringify({ database: await databaseOf() }),
    'killer.mjs': KILLER,
  });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(root, name), content);
  const run = (...options) => {
    const args = [...options, BIN, 'import', isPiped ? '-' : input, '--json'];
    return start(root, process.execPath, args, {}, isPiped ? readFileSync(join(root, input)) : undefined).done;
  };
  expect((await run('--import', pathToFileURL(join(root, 'killer.mjs')).href)).code).not.toBe(0);
  expect(await storedIn(root)).toHaveLength(1);

  const resumed = await run();
  expect(resumed.code, resumed.stderr).toBe(0);
  expect(resumed.json.resumedAt).toBeGreaterThan(0);
  const other = await newRegistry();
  const whole = await importFrom(other, input.startsWith('postgres') ? input : join(root, input));
  expect(whole.added).toMatchObject({ file: 50, link: 49 });
  expect({ ...resumed.json, resumedAt: 0 }).toEqual(whole);
  expect(await storedIn(root)).toEqual(await recordsOf(other));
});

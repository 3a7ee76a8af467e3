import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, start, tempFolder } from '@cadastre/testing';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { startCatalog } from '@cadastre/testing/rest-catalog';
import { expect, test } from 'vitest';

const TOKEN = 'zz9token';
const fields = [{ id: 1, name: 'id', type: 'long' }];

async function setUp() {
  const [catalog, warehouse, folder] = [await startCatalog(TOKEN), tempFolder(), tempFolder()];
  const commit = (table, version, ...ids) => {
    const location = join(warehouse, table);
    const files = ids.map((id) => ({ path: `data/${id}.parquet`, select: `SELECT ${id}::BIGINT AS id` }));
    return writeIceberg(location, {
      fields,
      files,
      location: `file://${location}`,
      name: `0000${version}-a.metadata.json`,
    });
  };
  const runWith = (env, ...args) => start(folder, process.execPath, [BIN, ...args], env).done;
  const run = (...args) => runWith({ CADASTRE_ICEBERG_TOKEN: TOKEN }, ...args);
  const scan = ['scan', catalog.url, '--warehouse', 'main house', '--allow', warehouse];
  return { catalog, warehouse, folder, commit, run, runWith, scan };
}

test("a REST catalog's tables are assets, as of the commit that it has", async () => {
  const { catalog, warehouse, folder, commit, run, scan } = await setUp();
  catalog.tables.set('sales|orders', await commit('a', 1, 1, 2));
  const uncommitted = await commit('a', 2, 1, 2, 3);
  catalog.tables.set('sales|eu west|a/b?', await commit('b', 1, 7));
  catalog.tables.set('tmp|junk', { location: 's3://other/junk' });
  catalog.faults.set('/orders', [503]);

  const scanned = await run(...scan, '--exclude', 'tmp', '--json');
  expect(scanned.code, scanned.stderr).toBe(0);
  expect(scanned.json.assets.map(({ name, rows }) => [name, rows]).sort()).toEqual([
    ['a%2Fb%3F', 1],
    ['orders', 2],
  ]);
  expect((await run('sql', 'SELECT sum(id)::INT AS total FROM sales.orders', '--json')).json).toEqual([{ total: 3 }]);
  expect((await run('show', 'orders', '--json')).json.location).toBe(join(warehouse, 'a'));
  expect((await run('drift')).code).toBe(0);
  expect((await run('repartition', 'orders', '--key', 'bucket2(id)')).stderr).toContain(
    'belongs to the Iceberg catalog',
  );

  // No file changes here, only the catalog's pointer.
  catalog.tables.set('sales|orders', uncommitted);
  catalog.tables.delete('sales|eu west|a/b?');
  expect((await run('sql', 'SELECT count(*)::INT AS n FROM orders', '--json')).json).toEqual([{ n: 3 }]);
  expect((await run('drift', '--json')).json.stale.map(({ degree }) => degree).sort()).toEqual(['absent', 'estimate']);
  expect((await run('refresh', '--json')).json).toMatchObject({ updated: ['orders'], removed: ['a%2Fb%3F'] });

  expect(catalog.requests.filter((request) => !request.startsWith('GET ') || request.includes('junk'))).toEqual([]);
  const stored = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((item) => item.isFile());
  expect(stored.filter((item) => readFileSync(join(item.parentPath, item.name)).includes(TOKEN))).toEqual([]);
  expect((await run('forget', catalog.url, '--json')).json.forgotten).toEqual(['orders']);
});

test('a catalog that fails removes nothing, and leads nowhere that the workspace does not name', async () => {
  const { catalog, warehouse, commit, run, runWith, scan } = await setUp();
  catalog.tables.set('sales|orders', await commit('a', 1, 1));
  const outside = await run(...scan.slice(0, -2));
  expect([outside.code, outside.stdout]).toEqual([1, expect.stringContaining(`--allow ${join(warehouse, 'a')}`)]);
  expect((await runWith({ OTHER: TOKEN }, ...scan, '--token-variable', 'OTHER')).code).toBe(0);
  expect(await run('sql', 'FROM orders')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('Put a bearer token in OTHER'),
  });

  for (const [path, status] of [
    ['/config', 404],
    ['/namespaces', 302],
    ['/tables', 403],
    ['/orders', 404],
  ]) {
    catalog.faults.set(path, [status]);
    const refreshed = await runWith({ OTHER: TOKEN }, 'refresh', '--json');
    expect([refreshed.code, refreshed.json.removed], path).toEqual([3, []]);
    expect(refreshed.stdout + refreshed.stderr).not.toContain(TOKEN);
  }
  expect(catalog.requests.join()).not.toContain('elsewhere');
  expect((await runWith({ OTHER: TOKEN }, 'sql', 'FROM orders', '--json')).json).toEqual([{ id: 1 }]);
});

test('mistakes in naming a catalog each get their message', async () => {
  const { catalog, warehouse, run } = await setUp();
  for (const [words, ...args] of [
    ['Check the URL and --warehouse', catalog.url],
    ['Give the URL that comes before /v1/config', `${catalog.url}/v1`],
    ['no user, password or query', catalog.url.replace('//', `//me:${TOKEN}@`)],
    // This address is the machine itself, and yet no loopback name.
    ['a token is sent only over https', catalog.url.replace('127.0.0.1', '0.0.0.0')],
    ['--name', catalog.url, '--name', 'all'],
    ['--warehouse is for an Iceberg REST catalog', warehouse, '--warehouse', 'w'],
    ['and not the token', catalog.url, '--token-variable', TOKEN],
  ]) {
    const { code, stderr } = await run('scan', ...args);
    expect([code > 1, stderr], words).toEqual([true, expect.stringContaining(words)]);
    expect(stderr).not.toContain(TOKEN);
  }
});

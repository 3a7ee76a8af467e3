import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '@cadastre/storage/schemes';
import { BIN, cadastre, folderWith, parquet, start } from '@cadastre/testing';
import { documented } from '@cadastre/testing/documented';
import { scanWithPyIceberg } from '@cadastre/testing/pyiceberg';
import { startS3 } from '@cadastre/testing/s3';
import { expectSameRows, rowTexts, SERVED, STOCK_VERSIONS, servedMesh } from '@cadastre/testing/served-mesh';
import { startServer } from '@cadastre/testing/server';
import { PYTHON_ENV, pythonWith } from '@cadastre/testing/writers';
import { expect, onTestFinished, test, vi } from 'vitest';

test('PyIceberg reads the rows that sql gives, and only the files that a condition needs', async () => {
  const root = await servedMesh();
  const { url } = await startServer({ root });
  const scans = Object.entries(SERVED).flatMap(([table, conditions]) =>
    ['true', ...Object.keys(conditions)].map((where) => ({ table, where })),
  );
  for (const { table, where, output, files, error } of await scanWithPyIceberg(url, scans)) {
    expect.soft(error, `${table}: ${where}`).toBeUndefined();
    if (error) continue;
    const rows = await expectSameRows(root, table, output, where);
    if (where === 'true') expect(rows).toBeGreaterThan(0);
    else expect.soft(files, `${table}: ${where}`).toBe(SERVED[table][where]);
  }

  const versions = STOCK_VERSIONS.map((_, i) => ({ table: 'stock', tag: `version-${i + 1}` }));
  for (const [i, { output, error }] of (await scanWithPyIceberg(url, versions)).entries()) {
    expect(error).toBeUndefined();
    expect(await rowTexts(root, `FROM '${output}'`)).toEqual(
      STOCK_VERSIONS[i].map((id) => `{'id': ${id}, 'shelf': s/${id}${i === 2 ? ", 'note': new" : ''}}`),
    );
  }
});

test('the documented snippets are those that show prints, and they run with a token on a server that needs one', async () => {
  const root = await folderWith({
    'lake/orders/day=2024-01-31/a.parquet': parquet(`SELECT n AS id, 'row ' || n AS note FROM range(37) t(n)`),
    'cadastre.yaml': 'server: { requireSignIn: true }\n',
  });
  await cadastre(root, 'scan', 'lake');
  const { python, duckdb, trino } = (await cadastre(root, 'show', 'orders', '--json')).json.snippets;
  expect([...documented('python'), ...documented('sql')]).toEqual([python, duckdb, trino].map((code) => `${code}\n`));

  const { url, registry, tokenFor } = await startServer({ root });
  await registry.users.create({ name: 'ada' });
  const script = ['-c', documented('python', url).join('')];
  const run = async (env) => start(root, await pythonWith('pyiceberg'), script, { ...PYTHON_ENV, ...env }).done;
  const { code, stdout, stderr } = await run({ CADASTRE_TOKEN: await tokenFor('ada') });
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/row 0.*\b37\b/s);
  expect((await run({})).stderr).toMatch(/UnauthorizedError.*Sign in/);
});

test('a scan that was planned before a refresh still reads, and a write is refused', async () => {
  const root = await folderWith({ 'lake/orders/day=2024-01-30/a.parquet': parquet('SELECT 1 AS id') });
  await cadastre(root, 'scan', 'lake');
  const { url } = await startServer({ root });
  const script = `${documented('python', url)[0].replace(/^print.*/m, '')}
import shutil, subprocess, sys
shutil.copytree("lake/orders/day=2024-01-30", "lake/orders/day=2024-01-31")
subprocess.run([*sys.argv[1:], "refresh"], check=True, capture_output=True)
newer = catalog.load_table("mesh.orders")
print(len(table.scan().to_arrow()), len(newer.scan().to_arrow()), catalog.list_tables("mesh"), catalog.table_exists("mesh.none"))
catalog.drop_table("mesh.orders")`;
  const args = ['-c', script, process.execPath, BIN];
  const { stdout, stderr } = await start(root, await pythonWith('pyiceberg'), args, PYTHON_ENV).done;
  expect(stdout, stderr).toBe("1 2 [('mesh', 'orders')] False\n");
  expect(stderr).toMatch(/does not support endpoint|read-only/);
});

test('a lake and its metadata can both be in a bucket', async () => {
  const s3 = await startS3();
  onTestFinished(s3.stop);
  for (const [name, value] of Object.entries(s3.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const root = await folderWith({
    'a.parquet': parquet('SELECT 1 AS id'),
    'cadastre.yaml': 'server: { iceberg: { location: "s3://lake/metadata" } }\n',
  });
  const lake = await openStorage('s3://lake/data');
  for (const town of ['a%2Fb', 'c']) await lake.write(`orders/town=${town}/a.parquet`, join(root, 'a.parquet'));
  await cadastre(root, 'scan', 's3://lake/data');
  const { url } = await startServer({ root });
  const { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: key } = s3.env;
  const access = {
    's3.endpoint': endpoint,
    's3.access-key-id': id,
    's3.secret-access-key': key,
    's3.region': 'us-east-1',
  };
  const [{ output, error }] = await scanWithPyIceberg(url, [{ table: 'orders' }], access);
  expect(error).toBeUndefined();
  expect(await expectSameRows(root, 'orders', output)).toBe(2);
  expect(existsSync(join(root, '.cadastre/iceberg'))).toBe(false);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { cadastre, folderWith, tempFolder, writeFiles } from '@cadastre/testing';
import { entity, field } from '@cadastre/testing/entities';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { COMMENT, DESCRIPTION, ORDER_TABLES } from '@cadastre/testing/order-tables';
import { describe, expect, test } from 'vitest';

function runnerIn(folder) {
  return async (...args) => {
    const { code, stdout, stderr } = await cadastre(folder, ...args, '--json');
    expect(code, `${args.join(' ')}: ${stderr}${stdout}`).toBe(0);
    return JSON.parse(stdout);
  };
}

describe.each(Object.keys(ORDER_TABLES))('%s', (format) => {
  async function scanned(files = {}) {
    const folder = await folderWith({ 'cadastre.yaml': '', ...files });
    await ORDER_TABLES[format](join(folder, 'lake/orders'));
    const run = runnerIn(folder);
    return { folder, run, report: await run('scan', 'lake') };
  }

  test('counts, coverage, answers and file records leave deleted rows out', async () => {
    const { run, report } = await scanned();
    expect(report.assets).toMatchObject([{ format, rows: 16, files: 3, coverage: [{ values: ['east', 'north'] }] }]);
    expect(await run('sql', 'SELECT count(*)::INT AS n, sum(amount)::INT AS total FROM orders')).toEqual([
      { n: 16, total: 72 },
    ]);
    expect((await run('find', 'region=east..north')).answers).toMatchObject([{ asset: 'orders', rows: 16 }]);
    expect((await run('find', 'placed=2024-01-01..2025-01-01')).answers[0].holds[0].max).toBe('2024-03-09 00:00:00');
    const files = await run('query', "files from mesh:orders where partition.region = 'north'", '--metadata');
    expect(JSON.stringify(files)).toContain('"file.rows":8');
  });

  test('one of its partitions is not scanned as plain Parquet', async () => {
    const { folder } = await scanned();
    const part = `lake/orders/${format === 'iceberg' ? 'data/' : ''}region=east`;
    expect(await cadastre(folder, 'scan', part)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('table at lake/orders, and may hold deleted rows'),
    });
  });

  test('checks see only live rows', async () => {
    const fields = [
      field('id', 'BIGINT', { unique: true }),
      field('amount', 'BIGINT', { constraints: { max: 8 } }),
      field('placed', 'TIMESTAMP', { freshness_indicator: true, timezone: 'UTC' }),
      field('region', 'VARCHAR', { constraints: { enum: ['east', 'north'] } }),
    ];
    const freshness = { sla_minutes: 60, severity: 'info' };
    const { run } = await scanned({ 'entities/orders.yaml': entity('orders', fields, { freshness }) });
    const { checks } = await run('check');
    expect(checks.filter(({ status }) => status !== 'passed')).toMatchObject([
      { kind: 'freshness', message: expect.stringContaining('2024-03-09') },
    ]);
    expect(checks.length).toBeGreaterThan(6);
  });

  test('its description and comments are shown, searched and drafted', async () => {
    const { folder, run } = await scanned();
    const [shown, draft] = [
      await cadastre(folder, 'show', 'orders'),
      await cadastre(folder, 'entity', 'draft', 'orders', '--output', '-'),
    ];
    for (const text of [DESCRIPTION, COMMENT]) {
      expect([shown.stdout, draft.stdout]).toEqual([expect.stringContaining(text), expect.stringContaining(text)]);
      expect(JSON.stringify(await run('search', text))).toContain('"asset":"orders"');
    }
  });

  test('advice prices and times it, and a rewrite keeps its live rows alone', async () => {
    const { run } = await scanned({ 'work.sql': 'SELECT sum(id) FROM orders WHERE amount = 3;' });
    for (const model of ['simple', 'refined']) {
      const advice = await run('advise', 'orders', '--workload', 'work.sql', '--model', model, '--prove');
      expect(advice.stores[0].present).toMatchObject({ files: 3, key: expect.arrayContaining(['region']) });
    }
    await run('repartition', 'orders', '--key', 'amount', '--apply');
    expect(await run('show', 'orders')).toMatchObject({ format: 'parquet', rows: 16 });
  });
});

test('a personal value in an earlier partition spec, a default or a delete file is not given out', async () => {
  const secret = 'zz9private';
  const folder = tempFolder();
  const path = `data/mail_trunc=${secret}/a.parquet`;
  await writeIceberg(join(folder, 'lake/people'), {
    fields: [
      { id: 1, name: 'id', type: 'int' },
      { id: 2, name: 'email', type: 'string', 'initial-default': secret },
    ],
    specs: [[[2, 'truncate[10]', 'string']], []],
    files: [
      {
        path,
        spec: 0,
        partition: [secret],
        select: `SELECT range::INT AS id, '${secret}@a.example' AS email FROM range(3)`,
      },
      {
        path: `${path}-deletes.parquet`,
        spec: 0,
        partition: [secret],
        deletes: 'positions',
        select: `SELECT 's3://elsewhere/t/${path}' AS file_path, 0::BIGINT AS pos`,
      },
      { path: 'data/b.parquet', select: 'SELECT 7 AS id' },
    ],
  });
  const fields = [field('id', 'INTEGER'), field('email', 'VARCHAR', { is_pii: true })];
  await writeFiles(folder, { 'cadastre.yaml': '', 'entities/people.yaml': entity('people', fields) });
  const run = runnerIn(folder);
  expect((await run('scan', 'lake')).assets).toMatchObject([{ rows: 3 }]);
  await run('site', 'site');
  await run('backup', 'backup.gz');
  const site = readdirSync(join(folder, 'site'), { recursive: true, withFileTypes: true }).filter((item) =>
    item.isFile(),
  );
  const outputs = [
    ...site.map((item) => readFileSync(join(item.parentPath, item.name), 'utf8')),
    String(gunzipSync(readFileSync(join(folder, 'backup.gz')))),
    JSON.stringify(await run('query', 'files from mesh:people', '--metadata')),
    JSON.stringify(await run('show', 'people', '--files')),
  ];
  expect(outputs.filter((text) => text.includes('people')).length).toBeGreaterThan(4);
  expect(outputs.flatMap((text) => text.match(/.{0,80}zz9private/) ?? [])).toEqual([]);
});

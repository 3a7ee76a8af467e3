import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith, parquet, writeFiles } from '@cadastre/testing';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { expect, test } from 'vitest';

const PAYMENTS = 'SELECT i AS id, (hash(i) % 1000000)::BIGINT AS account FROM range(600000) r(i)';
const lookUp = (table, n = 1) => `SELECT sum(id) FROM ${table} WHERE account BETWEEN ${n * 1000} AND ${n * 1000 + 900}`;

async function workspace(files = {}) {
  const small = Object.fromEntries(
    [1, 2, 3].map((n) => [`lake/raw/clicks/part-${n}.parquet`, parquet(`SELECT ${n} AS id, 1000 AS account`)]),
  );
  const folder = await folderWith({
    'lake/payments/0.parquet': parquet(PAYMENTS),
    'lake/idle/0.parquet': parquet('SELECT 1 AS id'),
    'q.sql': lookUp('payments'),
    ...small,
    ...files,
  });
  await cadastre(folder, 'scan', 'lake', '--owner', 'ops');
  return { folder, run: (...args) => cadastre(folder, ...args) };
}

test('--apply writes the advised layout and switches to it, and then finds nothing to do', async () => {
  const { folder, run } = await workspace();
  const answer = (await run('sql', lookUp('payments'), '--json')).json;
  const { stdout } = await run('advise', 'payments');
  expect(stdout).toMatch(/Order of rows +[\d,]+ .*Next: cadastre repartition payments --key none --order-by account/s);
  const { json } = await run('advise', 'payments', '--apply', '--json');
  expect(json).toMatchObject({
    model: 'refined',
    applied: true,
    rewrite: { verified: { rows: 600_000 }, to: { orderBy: ['account'] } },
  });
  expect(readdirSync(join(folder, 'lake'))).toEqual(['idle', 'payments', 'payments.by-account', 'raw']);
  expect((await run('sql', lookUp('payments'), '--json')).json).toEqual(answer);
  expect((await run('drift')).code).toBe(0);
  expect((await run('advise', 'payments', '--apply', '--json')).json).toMatchObject({
    applied: false,
    stores: [{ verdict: 'keep' }],
  });
});

test('a layout is compared as reports spell it, and a mistake in one names its part', async () => {
  const { run } = await workspace();
  const text =
    'key bucket4(id); order-by bands8(id), zorder(account, id); row-group-rows 8192; file-rows 90000; bloom-filters account';
  expect((await run('advise', 'payments', '--workload', 'q.sql', '--compare', text)).stdout).toContain(text);
  const refusals = [
    [['advise', 'payments', '--workload', 'q.sql', '--compare', 'none; sort id'], 'give one of order-by'],
    [['advise', 'payments', '--workload', 'q.sql', '--compare', 'order-by id', '--model', 'simple'], 'knows only keys'],
    [['advise', '--apply'], '--apply is for one asset'],
    [['advise'], 'Nothing in the query log reads an asset'],
    [['repartition', 'payments', '--order-by', 'acount'], /--order-by: .*Did you mean "account"/],
    [['repartition', 'payments', '--order-by', 'bands1(id)'], 'Give from 2 to 1,024 bands'],
    [['repartition', 'payments', '--order-by', 'zorder(id)'], 'from 2 to 4 different columns'],
    [['repartition', 'payments', '--row-group-rows', '10'], '--row-group-rows: Give a whole number of rows from 2,048'],
    [['repartition', 'payments', '--file-rows', '2'], 'over 100,000 files'],
  ];
  for (const [args, message] of refusals) {
    const { code, stderr } = await run(...args);
    expect([args, code]).toEqual([args, 2]);
    expect(stderr).toMatch(message);
  }
});

test('with no asset, all are ranked by their saving on the log, and one that cannot be read makes it exit 1', async () => {
  const { folder, run } = await workspace();
  for (const sql of [lookUp('clicks'), lookUp('payments'), lookUp('payments', 2)]) await run('sql', sql);
  const { code, json } = await run('advise', '--json');
  expect([code, json.saving]).toEqual([0, json.assets[0].saving + json.assets[1].saving]);
  expect(json.assets).toMatchObject([
    {
      asset: 'payments',
      queries: 2,
      verdict: 'change',
      layout: { orderBy: ['account'] },
      runsToRepay: expect.any(Number),
    },
    { asset: 'clicks', queries: 1, verdict: 'compact' },
    { asset: 'idle', queries: 0, saving: 0, layout: null },
  ]);
  expect(json.assets[0].saving).toBe((await run('advise', 'payments', '--json')).json.stores[0].saving);

  writeFileSync(join(folder, 'lake/raw/clicks/part-4.parquet'), 'torn');
  expect(await run('advise')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/payments.*Not ranked.*part-4.parquet/s),
  });
});

const TRINO = [
  ['FINISHED', 'SELECT approx_distinct(id)\nFROM hive.sales."payments" WHERE account BETWEEN 5000 AND 6000'],
  ['FINISHED', 'SELECT approx_distinct(id)\nFROM hive.sales."payments" WHERE account BETWEEN 5000 AND 6000'],
  ['FAILED', 'SELECT * FROM payments'],
  ['FINISHED', "SELECT date_add('day', id, DATE '2024-01-01') FROM cadastre.mesh.clicks"],
  ['FINISHED', 'SELECT * FROM system.runtime.nodes'],
  ['FINISHED', 'CREATE SCHEMA hive.x'],
];

test.each([
  [
    'events.jsonl',
    TRINO.map(([queryState, query]) =>
      JSON.stringify({ metadata: { query, queryState }, context: { user: 'u' } }),
    ).join('\n'),
  ],
  [
    'queries.json',
    JSON.stringify(
      TRINO.map(([state, query]) => ({ queryId: 'q', state, query, session: {} })),
      null,
      2,
    ),
  ],
  [
    'runtime.csv',
    `"Query_ID";"State";"Query"\r\n${TRINO.map(([state, query], i) => `"q${i}";"${state}";"${query.replaceAll('"', '""')}"\r\n`).join('')}`,
  ],
])("Trino's finished queries are a workload, from %s", async (name, content) => {
  const { run } = await workspace({ [name]: content });
  const { json, stderr } = await run('advise', '--workload', name, '--json');
  expect(json, stderr).toMatchObject({
    assets: [
      { asset: 'payments', queries: 2, layout: { orderBy: ['account'] } },
      { asset: 'clicks', queries: 1 },
      { queries: 0 },
    ],
    workload: { elsewhere: 1, unpriced: [{ place: `${name}, record 6`, reason: 'It is not a query.' }] },
  });
});

test('a table that is no query log is refused with its columns', async () => {
  const { run } = await workspace({ 'log.csv': 'id,text\n1,SELECT 1\n', 'empty.csv': 'state,query\n' });
  expect((await run('advise', '--workload', 'empty.csv')).stderr).toContain('empty.csv has no query in its column');
  expect(await run('advise', '--workload', 'log.csv')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/log.csv is no Trino query log.*id, text/),
  });
});

async function deltaTable(root, paths) {
  await writeFiles(root, Object.fromEntries(paths.map((path) => [path, parquet(PAYMENTS)])));
  const fields = ['id', 'account'].map((name) => ({ name, type: 'long' }));
  const actions = [
    { protocol: { minReaderVersion: 1 } },
    { metaData: { schemaString: JSON.stringify({ fields }), partitionColumns: [] } },
    ...paths.map((path) => ({ add: { path, partitionValues: {}, size: statSync(join(root, path)).size } })),
  ];
  await writeFiles(root, {
    [`_delta_log/${'0'.repeat(20)}.json`]: actions.map((one) => JSON.stringify(one)).join('\n'),
  });
}

function icebergTable(root, paths) {
  const fields = ['id', 'account'].map((name, i) => ({ id: i + 1, name, type: 'long' }));
  return writeIceberg(root, { fields, files: paths.map((path) => ({ path: `data/${path}`, select: PAYMENTS })) });
}

test.each([
  [
    'delta',
    deltaTable,
    [/^SET spark.databricks.delta.optimize.maxFileSize = \d+$/, /^OPTIMIZE delta.`\/.*t` ZORDER BY \(`account`\)$/],
    /^OPTIMIZE delta.`[^`]+`$/,
  ],
  [
    'iceberg',
    icebergTable,
    [
      /^ALTER TABLE `t` WRITE ORDERED BY `account`$/,
      /^ALTER TABLE `t` SET TBLPROPERTIES \('write\./,
      /^CALL system.rewrite_data_files\(table => '`t`', strategy => 'sort'/,
    ],
    /^CALL system.rewrite_data_files\(table => '`t`'\)$/,
  ],
])(
  'the %s table gets the statements of its own engine, and is not rewritten',
  async (format, write, statements, merging) => {
    const folder = await folderWith({ 'q.sql': lookUp('t') });
    await write(join(folder, 'lake/t'), ['a.parquet', 'b.parquet']);
    const run = (...args) => cadastre(folder, ...args);
    await run('scan', 'lake');
    const before = readdirSync(join(folder, 'lake'), { recursive: true });
    const { json } = await run('advise', 't', '--workload', 'q.sql', '--apply', '--json');
    expect(json).toMatchObject({
      applied: false,
      stores: [{ engine: { statements: statements.map((one) => expect.stringMatching(one)) } }],
    });
    expect((await run('advise', 't', '--workload', 'q.sql', '--apply')).stdout).toContain(
      `${json.stores[0].engine.statements[0]};`,
    );
    expect((await run('compact', 't', '--apply', '--json')).json).toMatchObject({
      applied: false,
      engine: { statements: [expect.stringMatching(merging)] },
    });
    expect([
      readdirSync(join(folder, 'lake'), { recursive: true }),
      (await run('show', 't', '--json')).json.format,
    ]).toEqual([before, format]);
  },
);

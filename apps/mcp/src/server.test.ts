import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, cadastre, folderWith, parquet, start, tempFolder, writeFiles } from '@cadastre/testing';
import { documented } from '@cadastre/testing/documented';
import { entity, field } from '@cadastre/testing/entities';
import { file, inDatabase, poster, runEvent, withColumns } from '@cadastre/testing/lineage-events';
import { startServer } from '@cadastre/testing/server';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';

const SECRET = 'zz9private';

async function connect(args, env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, ...args], cwd: tempFolder(), env }),
  );
  onTestFinished(() => client.close());
  // The client checks each result against the schema that this gives it.
  const { tools } = await client.listTools();
  const call = (name, given = {}) => client.callTool({ name, arguments: given });
  const ask = async (name, given) => {
    const { isError, content, structuredContent } = await call(name, given);
    expect(isError, content[0].text).toBeUndefined();
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return structuredContent;
  };
  const refusal = async (name, given) => {
    const { isError, content } = await call(name, given);
    expect(isError).toBe(true);
    return content[0].text;
  };
  return { client, tools, call, ask, refusal };
}

async function workspace() {
  const order = (id) => parquet(`SELECT ${id} AS id, 1 AS customer, 12.50 AS total, 9007199254740993 AS token`);
  const email = field('email', 'VARCHAR', { is_pii: true, unique: true });
  const root = await folderWith({
    'lake/orders/day=2024-01-30/a.parquet': order(1),
    'lake/orders/day=2024-01-31/a.parquet': order(2),
    'lake/archive/a.parquet': parquet(`SELECT 0 AS id, DATE '2023-01-01' AS day, 1.00::DECIMAL(4, 2) AS total`),
    'lake/customers/a.parquet': parquet(`SELECT n::INT AS id, '${SECRET}' AS email FROM range(2) t(n)`),
    [`lake/visits/email=${SECRET}-a/a.parquet`]: parquet('SELECT 1 AS seconds'),
    'cadastre.yaml': 'unions: { all_orders: [orders, archive] }\nexternal: [crm]\n',
    'entities/customers.yaml': entity('customers', [field('id', 'INTEGER', { description: 'Their number' }), email], {
      lineage: { upstream: ['crm'], downstream: ['orders'] },
    }),
    'entities/visits.yaml': entity('visits', [field('seconds', 'INTEGER'), email]),
  });
  for (const command of ['scan lake', 'check']) await cadastre(root, ...command.split(' '));
  return root;
}

const contentsOf = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((item) => item.isFile())
    .map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), 'latin1')]);

test('with the documented configuration, an agent goes from words to an answer and its health, and changes nothing', async () => {
  const root = await workspace();
  await writeFiles(root, {
    'lake/orders/day=2024-02-01/a.parquet': parquet(
      'SELECT 3 AS id, 1 AS customer, 10.00 AS total, 1::BIGINT AS token',
    ),
  });
  const before = contentsOf(root);
  const { command, args } = JSON.parse(documented('json')[0]).mcpServers.cadastre;
  expect(command).toBe('cadastre');
  const { tools, ask, refusal } = await connect(args.map((one) => one.replace('/path/to/workspace', root)));
  expect(tools.map(({ name }) => name)).toEqual([
    'search',
    'describe',
    'find',
    'sql',
    'mql',
    'lineage',
    'checks',
    'drift',
  ]);
  for (const tool of tools)
    expect(tool).toMatchObject({ annotations: { readOnlyHint: true }, outputSchema: { type: 'object' } });

  expect((await ask('search', { query: 'orders' })).tables).toMatchObject([
    { name: 'orders', kind: 'asset', rows: 2 },
    { name: 'all_orders', kind: 'union', rows: 3 },
  ]);
  expect(await ask('search', { limit: 2, offset: 2 })).toMatchObject({
    tables: [{ name: 'customers', concerns: ['failing'] }, { name: 'orders' }],
    total: 5,
    nextOffset: 4,
  });
  expect(await ask('describe', { asset: 'ORDERS' })).toMatchObject({
    sqlName: '"orders"',
    partitionKey: ['day'],
    coverage: [{ dimension: 'day', values: ['2024-01-30', '2024-01-31'] }],
  });
  expect((await ask('describe', { asset: 'customers' })).columns).toEqual([
    { name: 'id', type: 'INTEGER', description: 'Their number', required: true },
    { name: 'email', type: 'VARCHAR', withheld: true, unique: true, required: true },
  ]);
  expect(await ask('describe', { asset: 'all_orders' })).toMatchObject({ members: ['orders', 'archive'], total: 5 });
  expect(await refusal('describe', { asset: 'ordes' })).toContain('orders');
  expect(await ask('find', { where: ['day=2024-01-31'], columns: ['total'] })).toMatchObject({
    asset: 'orders',
    answers: [{ files: 1 }],
  });
  expect(
    await ask('sql', {
      sql: 'SELECT count(*) AS n, sum(total) AS total, max(token) AS token, min(day) AS day FROM all_orders',
    }),
  ).toMatchObject({
    rows: [{ n: 4, total: '36.00', token: '9007199254740993', day: '2023-01-01' }],
    truncated: false,
    warnings: [expect.stringContaining('orders is stale')],
  });
  expect((await ask('lineage', { asset: 'all_orders' })).tables).toMatchObject([
    { name: 'orders', distance: 1 },
    { name: 'archive', distance: 1 },
    { name: 'customers', direction: 'upstream', distance: 2, through: 'orders', owner: 'a team', troubled: true },
    { name: 'crm', kind: 'external', distance: 3 },
  ]);
  expect((await ask('lineage', { asset: 'visits' })).tables).toEqual([]);
  expect(await refusal('lineage', { asset: 'nothing' })).toContain('Unknown table');
  expect(await ask('checks', { asset: 'customers', status: 'failed' })).toMatchObject({
    summary: { failed: 1 },
    checks: [{ column: 'email', kind: 'unique' }],
  });
  expect(await ask('drift')).toMatchObject({
    total: 4,
    stale: [{ asset: 'orders', degree: 'coverage', files: { added: ['day=2024-02-01/a.parquet'] } }],
  });
  expect(contentsOf(root)).toEqual(before);
});

test('lineage has the jobs and columns of events that come while the agent is connected', async () => {
  const root = await folderWith({ 'lake/orders/a.csv': 'total\n1\n' });
  await cadastre(root, 'scan', 'lake');
  const { ask } = await connect(['mcp', root]);
  expect((await ask('lineage', { asset: 'orders' })).total).toBe(0);
  const [source, post] = [inDatabase('sales'), await poster(await startServer({ root }))];
  await post(runEvent('load', [], [withColumns(file(join(root, 'lake/orders')), { total: [[source, 'cents']] })]));
  expect(await ask('lineage', { asset: 'orders', column: 'total' })).toMatchObject({
    tables: [{ name: 'postgres://db:5432/sales', kind: 'external', job: 'job:etl/load' }],
    jobs: [{ id: 'job:etl/load', lastRun: { state: 'COMPLETE' } }],
    columns: [{ fromColumn: 'cents', toColumn: 'total' }],
  });
});

test('MQL finds files, and leaves the registry free for other commands', async () => {
  const root = await workspace();
  const { ask, refusal } = await connect(['mcp', root]);
  const query = "files from mesh:orders where partition.day = '2024-01-31'";
  expect(await ask('mql', { query, metadata: true })).toMatchObject({
    items: [{ metadata: { 'file.rows': 1, 'max.token': '9007199254740993' } }],
    truncated: false,
  });
  expect(await cadastre(root, 'namespace', 'create', 'lab')).toMatchObject({ code: 0, stderr: '' });
  const [counted, cut] = await Promise.all([
    ask('mql', { query: 'files', count: true }),
    ask('mql', { query: 'datasets matching *:*', limit: 1 }),
  ]);
  expect([counted.count, cut.kind, cut.items.length, cut.truncated]).toEqual([5, 'datasets', 1, true]);
  expect(await refusal('mql', { query: 'files frm x' })).toContain('frm');
});

test('no tool gives a personal value', async () => {
  const root = await workspace();
  await writeFiles(root, { [`lake/visits/email=${SECRET}-b/a.parquet`]: 'not Parquet' });
  const { tools, call } = await connect(['mcp', root]);
  for (const asset of ['customers', 'visits']) {
    const calls = {
      search: [{ query: 'email' }],
      describe: [{ asset }],
      find: [{ where: ['id=1'] }, { where: ['seconds=1'] }, { where: ['email>=a'] }],
      sql: [{ sql: `FROM ${asset}` }, { sql: `SELECT email::INT FROM ${asset}` }],
      mql: [
        { query: `files from mesh:${asset}`, metadata: true },
        { query: `datasets mesh:${asset}`, metadata: true },
      ],
      lineage: [{ asset }],
      checks: [{ asset }],
      drift: [{ asset }],
    };
    for (const { name } of tools)
      for (const given of calls[name]) expect(JSON.stringify(await call(name, given)), name).not.toContain(SECRET);
  }
});

test('a query is cut at the limits on rows, bytes and time, and the server goes on', async () => {
  const [root, temporary] = [await workspace(), tempFolder()];
  const { client, ask, refusal } = await connect(['mcp', root, '--timeout', '8', '--max-rows', '150'], {
    TMPDIR: temporary,
  });
  const endless = await ask('sql', { sql: 'FROM range(1000000000000)' });
  expect([endless.rows.length, endless.truncated]).toEqual([100, true]);
  expect(await ask('sql', { sql: 'FROM range(150)', limit: 150 })).toMatchObject({ truncated: false });
  expect(await refusal('sql', { sql: 'FROM orders', limit: 151 })).toContain('150');
  const wide = await ask('sql', { sql: "SELECT repeat('x', 10000) FROM range(50)" });
  expect([wide.rows.length, wide.truncated]).toEqual([6, true]);
  expect(await refusal('sql', { sql: "SELECT repeat('x', 100000)" })).toContain('Select fewer columns');

  // The engine cannot be interrupted while it works out this one value.
  const slow = { sql: "SELECT levenshtein(repeat('a', 2000000), repeat('b', 2000000))" };
  const cancelled = client.callTool({ name: 'sql', arguments: slow }, undefined, { signal: AbortSignal.timeout(300) });
  await expect(cancelled).rejects.toThrow();
  expect(await refusal('sql', slow)).toContain('took over 8 s');
  expect((await ask('sql', { sql: 'SELECT 1 AS one' })).rows).toEqual([{ one: 1 }]);
  expect(readdirSync(temporary)).toEqual([]);
});

test('it ends when its input does, and needs a workspace', async () => {
  const [root, empty] = [await folderWith({ 'cadastre.yaml': '' }), tempFolder()];
  expect(await start(root, process.execPath, [BIN, 'mcp']).done).toMatchObject({ code: 0, stdout: '' });
  expect(await cadastre(root, 'mcp', empty)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('no cadastre.yaml'),
  });
});

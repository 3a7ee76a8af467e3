// Writes one of everything that Cadastre stores into apps/cli/fixtures/formats/<release>, for later releases to open.
// Build first, and never run it for a release that is out: npx tsx tools/testing/src/store-formats.ts 0.3
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openDuckDB } from '@cadastre/database/duckdb';
import type { Registry } from '@cadastre/registry/api';
import { openRegistry } from '@cadastre/registry/open';
import { THRESHOLDS } from '@cadastre/registry/store/duckdb/thresholds';
import { serve } from '@cadastre/server/serve';
import { Workspace } from '@cadastre/workspace/workspace';
import { manifestText, model } from './dbt.ts';
import { call } from './http.ts';
import {
  BIN,
  type Content,
  cadastre,
  mustRun,
  type OnEnd,
  parquet,
  REPOSITORY,
  tempFolder,
  writeFiles,
} from './index.ts';
import { inDatabase, minute, runEvent, withColumns } from './lineage-events.ts';
import { postgresServer } from './postgres.ts';

const FORMATS = join(REPOSITORY, 'apps/cli/fixtures/formats');
const [release = ''] = process.argv.slice(2);
if (!/^\d+\.\d+$/.test(release)) throw new Error('Give the release, such as 0.3.');

const endings: Parameters<OnEnd>[0][] = [];
const onEnd: OnEnd = (ending) => void endings.unshift(ending);
const out = tempFolder(onEnd);
const folderWith = (files: Record<string, Content>): Promise<string> => writeFiles(tempFolder(onEnd), files);
const run = (root: string, ...args: string[]): Promise<string> => mustRun(root, process.execPath, [BIN, ...args]);
const range = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, i) => from + i);

function save(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(join(out, path)), { recursive: true });
  writeFileSync(join(out, path), content);
}

/** Locks, a package's bundled reader, which no later release opens, and Iceberg's manifests, which hold absolute paths. */
const LEFT_OUT = /(^|\/)lock$|published\/(_reader\/|reader\.py|index\.)|\.npmignore$|^\.cadastre\/iceberg\/.*\.avro$/;

/** Git ignores `.cadastre`, so that is kept as `state`. */
function keep(root: string, name: string, isWanted = (_path: string) => true): void {
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name).slice(root.length + 1);
    if (!entry.isFile() || LEFT_OUT.test(path) || !isWanted(path)) continue;
    const [content, to] = [readFileSync(join(root, path)), join(name, path.replace(/^\.cadastre/, 'state'))];
    if (path.endsWith('.duckdb')) save(`${to}.gz`, gzipSync(content, { level: 9 }));
    else save(to, path.endsWith('.metadata.json') ? content.toString().replaceAll(root, '/workspace') : content);
  }
}

async function withRegistry(root: string, use: (registry: Registry) => Promise<unknown>): Promise<void> {
  const registry = await openRegistry(new Workspace(root));
  await use(registry).finally(() => registry.close());
}

const product = (definition: string): string =>
  `import { defineProduct, z } from 'cadastre';\n\nexport default defineProduct({ ${definition} });\n`;

const numbered = (i: number) => ({
  namespace: 'lab',
  name: `n${i}`,
  fid: `n${i}`,
  size: 1,
  metadata: {
    ...{ run: i === 7 ? 'seven' : i, tier: i % 2 ? 'reco' : 'raw', gain: i / 4 + 0.1, good: i % 3 === 0 },
    ...{ runs: [i, i + 1], ...(i === 5 && { rare: 1 }) },
  },
});

/** Ten files that wait for the import's last batch. */
function beginImport(registry: Registry): Promise<unknown> {
  const lines = range(1200, 1210).map((i) => JSON.stringify({ type: 'file', ...numbered(i), datasets: ['lab:all'] }));
  return registry.transfer.load({ source: 'unfinished', position: 0, lines, last: false });
}

/** Sends events, and loads a table of the Iceberg catalog. */
async function useServer(root: string, registry: Registry): Promise<void> {
  const server = await serve(new Workspace(root), registry, { port: 0, log: { write() {} } });
  onEnd(() => server.close());
  const { token } = await server.services.tokens.issue('keeper');
  const source = inDatabase('shop.public.orders');
  const symlinks = { identifiers: [{ namespace: 'hive://store', name: 'shop.sums', type: 'TABLE' }] };
  const sums = { namespace: 's3://lake', name: 'sums' };
  const send = (body: object) => call(`${server.url}/api/v1/lineage`, { body, token });
  const answers = [
    await send(runEvent('sum', [source], [withColumns(sums, { amount: [[source, 'total']] })])),
    await send({ eventTime: minute(0), producer: 'https://example.org/p', dataset: { ...sums, facets: { symlinks } } }),
    await call(`${server.url}/iceberg/v1/namespaces/mesh/tables/shops`, { token }),
  ];
  if (answers.some(({ status }) => status !== 200)) throw new Error(JSON.stringify(answers));
  await server.close();
}

/** The workspace that every release stores, with its backup, its export and its state on PostgreSQL. */
async function workspace(): Promise<void> {
  const records = readFileSync(join(FORMATS, '0.1/export.jsonl'), 'utf8').split('\n');
  const root = await folderWith({
    'cadastre.yaml': '',
    'entities/orders.yaml': readFileSync(join(FORMATS, '0.1/workspace/entities/orders.yaml')),
    'lake/orders/day=2024-01-01/part-0.csv': 'id;shop;total\n1;a;10\n2;b;20\n',
    'lake/orders/day=2024-01-02/part-0.csv': 'id;shop;total\n3;a;30\n4;b;40\n',
    'shops/product.ts': product(`name: 'shops', owner: 'retail',
      schema: z.object({ shop: z.string(), city: z.string() }),
      rows: [{ shop: 'a', city: 'Bern' }, { shop: 'b', city: 'Zürich' }]`),
    'records.jsonl': records.filter((line) => !line.includes('"mesh"')).join('\n'),
  });
  await run(root, 'scan', 'lake', '--null', 'NA', '--decimal', ',');
  await run(root, 'publish', 'shops');
  for (const command of ['build', 'check', 'drift']) await run(root, command);
  await run(root, 'sql', "SELECT sum(total) FROM orders WHERE shop = 'a'");
  await run(root, 'advise', 'orders');
  await run(root, 'calibrate', 'shops', '--save');
  await run(root, 'import', 'records.jsonl');
  await withRegistry(root, (registry) => useServer(root, registry));
  await run(root, 'backup', join(out, 'backup.gz'));
  await run(root, 'export', join(out, 'export.jsonl'));
  await withRegistry(root, beginImport);
  keep(root, 'workspace', (path) => !/records\.jsonl|product\.ts/.test(path));

  const { address } = await postgresServer(onEnd);
  rmSync(join(root, '.cadastre'), { recursive: true });
  writeFileSync(join(root, 'cadastre.yaml'), `database: ${address}\n`, { flag: 'a' });
  await run(root, 'restore', join(out, 'backup.gz'));
  await withRegistry(root, beginImport);
  const dump = await mustRun(root, 'pg_dump', ['--inserts', '--no-owner', address]);
  // Without comments, and the commands that only psql knows.
  save('postgres.sql.gz', gzipSync(dump.replace(/^(--|\\(un)?restrict ).*\n/gm, ''), { level: 9 }));
}

/** An embedded registry as a crash leaves it: with typed columns, an unfinished import and a declaration in the intake. */
async function columns(): Promise<void> {
  const [root, crashed] = [await folderWith({ 'cadastre.yaml': '' }), tempFolder(onEnd)];
  THRESHOLDS.unsorted = { rows: 0, share: 0 };
  await withRegistry(root, async (registry) => {
    await registry.namespaces.create({ name: 'lab' });
    await registry.datasets.create({ namespace: 'lab', name: 'all' });
    await registry.files.declare(range(0, 1199).map(numbered), { dataset: 'lab:all' });
  });
  await withRegistry(root, async (registry) => {
    await beginImport(registry);
    await registry.files.declare([{ ...numbered(1199), parents: ['n0'] }], { dataset: 'lab:all' });
    cpSync(join(root, '.cadastre'), crashed, { recursive: true });
  });
  // This takes the write-ahead log into the file.
  await (await openDuckDB(join(crashed, 'registry.duckdb'))).close();
  keep(crashed, 'columns', (path) => path === 'registry.duckdb');
}

async function measurements(): Promise<void> {
  const root = await folderWith({ 'cadastre.yaml': '', 'lake/shops/a.csv': `id\n${'1\n'.repeat(100)}` });
  await run(root, 'scan', 'lake');
  // The first runs have too little history to judge by, and exit 2 once they have measured the table.
  for (const day of range(1, 17)) await cadastre(root, 'check', '--now', `2024-01-${String(day).padStart(2, '0')}`);
  await run(root, 'backup', 'backup.gz');
  keep(root, 'measurements', (path) => path === 'backup.gz');
}

/** Other programs wrote the Delta and Iceberg tables, so they pass from release to release. */
async function tables(): Promise<void> {
  const root = await folderWith({ 'cadastre.yaml': '' });
  cpSync(join(FORMATS, '0.2/tables/lake'), join(root, 'lake'), { recursive: true });
  await run(root, 'scan', 'lake');
  keep(root, 'tables');
}

async function large(): Promise<void> {
  const file = (day: number) => parquet(`SELECT ${day % 10} AS id, 'user${day % 10}@example.org' AS email`);
  const files = range(0, 120).map((day) => [`lake/t/day=${day}/part-0.parquet`, file(day)]);
  const root = await folderWith({ 'cadastre.yaml': '', ...Object.fromEntries(files) });
  await run(root, 'scan', 'lake');
  keep(root, 'large', (path) => !path.startsWith('lake/'));
}

/** A product of two appended batches. */
async function nightly(): Promise<void> {
  const root = await folderWith({});
  for (const n of [1, 2]) {
    const rows = [n * 10, n * 10 + 1].map((id) => ({ id, day: `2024-01-0${n}`, total: 1 }));
    const definition = `name: 'orders', owner: 'o', partitionKey: ['day'], mode: 'append', rows: ${JSON.stringify(rows)},
      schema: z.object({ id: z.int().meta({ unique: true }), day: z.iso.date(), total: z.number() })`;
    await writeFiles(root, { 'product.ts': product(definition) });
    await run(root, 'publish');
  }
  keep(join(root, 'published/orders'), 'nightly');
}

/** A table that was rewritten, a product that is made from it, and an imported dbt project. */
async function pipeline(): Promise<void> {
  const root = await folderWith({
    'cadastre.yaml': '',
    'lake/sales/part-0.parquet': parquet("SELECT * FROM (VALUES ('a', 1), ('b', 2)) t (shop, cents)"),
    'totals/product.ts': product(`name: 'totals', owner: 'finance', inputs: ['sales'],
      schema: z.object({ total: z.int() }), rows: { sql: 'SELECT sum(cents) AS total FROM sales' }`),
    'manifest.json': manifestText([model('users', { description: 'From dbt', columns: { id: { name: 'id' } } })]),
  });
  await run(root, 'scan', 'lake');
  await run(root, 'repartition', 'sales', '--key', 'shop', '--apply');
  await run(root, 'publish', 'totals');
  await run(root, 'contract', 'import', 'manifest.json');
  await run(root, 'build');
  keep(root, 'pipeline', (path) => !/^manifest\.json|product\.ts|metadata\.duckdb/.test(path));
}

try {
  for (const write of [workspace, measurements, tables, large, nightly, pipeline, columns]) await write();
  rmSync(join(FORMATS, release), { recursive: true, force: true });
  cpSync(out, join(FORMATS, release), { recursive: true });
} finally {
  for (const ending of endings) await ending();
}

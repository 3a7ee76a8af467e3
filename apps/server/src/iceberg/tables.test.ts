import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { withEngine } from '@cadastre/lake/query/engine';
import { cadastre, folderWith, parquet, REPOSITORY, tempFolder, writeFiles } from '@cadastre/testing';
import { entity, field } from '@cadastre/testing/entities';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { boundedColumns, loadTable, pathOfUri, snapshotFiles } from '@cadastre/testing/iceberg-client';
import { startCatalog } from '@cadastre/testing/rest-catalog';
import { rowTexts, SERVED, STOCK_VERSIONS, servedMesh } from '@cadastre/testing/served-mesh';
import { startServer } from '@cadastre/testing/server';
import { Team } from '@cadastre/testing/teams';
import { expect, onTestFinished, test, vi } from 'vitest';

const HOUR = 3_600_000;
const filesBelow = (folder) => readdirSync(folder, { recursive: true }).sort();

async function served(files, { config = {}, before = async (_lake) => {}, flags = [] } = {}) {
  const root = await folderWith({ 'cadastre.yaml': JSON.stringify(config) });
  await writeFiles(join(root, 'lake'), files);
  await before(join(root, 'lake'));
  await cadastre(root, 'scan', 'lake', ...flags);
  const { url } = await startServer({ root });
  const load = async (name, sent?) => {
    const { status, json } = await loadTable(url, name, sent);
    expect(status, json.error?.message).toBe(200);
    return json.metadata;
  };
  const refusal = async (name, sent?) => {
    const { status, json } = await loadTable(url, name, sent);
    return `${status} ${json.error?.message}`;
  };
  return { root, url, load, refusal };
}

const partitions = (count) => (lake) =>
  withEngine((engine) =>
    engine.run(
      `COPY (SELECT n AS id, n * 2 AS part FROM range(${count}) t(n)) TO '${lake}/t' (FORMAT parquet, PARTITION_BY part)`,
    ),
  );

function passHours(hours) {
  const now = Date.now();
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'] });
  vi.setSystemTime(now + hours * HOUR);
  onTestFinished(() => void vi.useRealTimers());
}

test("Cadastre's own reader of Iceberg gets the same rows through the catalog, and the lake is not written to", async () => {
  const [root, other] = [await servedMesh(), tempFolder()];
  const lake = filesBelow(join(root, 'lake'));
  const { url } = await startServer({ root });
  const scanned = await cadastre(other, 'scan', `${url}/iceberg`, '--allow', root, '--json');
  expect(scanned.code, scanned.stderr).toBe(0);
  for (const [table, conditions] of Object.entries({ ...SERVED, maybe: { 'open = false': 1, 'open IS NULL': 1 } })) {
    for (const where of ['true', ...Object.keys(conditions)]) {
      const rows = await rowTexts(other, `FROM "${table.replace('/', '%2F')}" WHERE ${where}`);
      expect(rows, `${table}: ${where}`).toEqual(await rowTexts(root, `FROM "${table}" WHERE ${where}`));
    }
  }
  expect(filesBelow(join(root, 'lake'))).toEqual(lake);
});

test('a new file is served at once, changes one manifest and no id, and leaves a reader its files for a day', async () => {
  const { root, load } = await served({ README: '' }, { before: partitions(700) });
  const first = await load('t');
  const before = await snapshotFiles(first);
  expect([before.files.length, before.manifests.length > 2]).toEqual([700, true]);

  await writeFiles(root, { 'lake/t/part=501/a.parquet': parquet(`SELECT 'x' AS added, 9::BIGINT AS id`) });
  const second = await load('t');
  const after = await snapshotFiles(second);
  expect(after.files).toHaveLength(701);
  expect(after.manifests.filter((uri) => !before.manifests.includes(uri))).toHaveLength(1);
  expect(second.schemas[0].fields).toEqual(expect.arrayContaining(first.schemas[0].fields));

  await cadastre(root, 'refresh');
  expect(await load('t')).toEqual(second);
  passHours(23);
  expect(await load('t')).toEqual(second);
  expect(await snapshotFiles(first)).toEqual(before);
  passHours(2);
  await load('t');
  await expect(snapshotFiles(first)).rejects.toThrow('ENOENT');
  expect(readdirSync(join(pathOfUri(second.location), 'metadata'))).toHaveLength(after.manifests.length + 2);

  rmSync(join(root, '.cadastre/iceberg'), { recursive: true });
  expect(await snapshotFiles(await load('t'))).toEqual(after);
});

test('a table of 1,000 files is listed again after a second, or at once after a refresh', async () => {
  const { root, load } = await served({ README: '' }, { before: partitions(1000) });
  const filesNow = async () => Number((await load('t')).snapshots[0].summary['total-data-files']);
  const add = (part) => writeFiles(root, { [`lake/t/part=${part}/a.parquet`]: parquet('SELECT 1::BIGINT AS id') });
  passHours(0);
  expect(await filesNow()).toBe(1000);
  await add(1);
  expect(await filesNow()).toBe(1000);
  passHours(1 / 3599);
  expect(await filesNow()).toBe(1001);
  await add(3);
  await cadastre(root, 'refresh');
  expect(await filesNow()).toBe(1002);
});

test('servers that share a location give the same metadata, and none writes into a lake', async () => {
  const location = tempFolder();
  const files = { 't/a.parquet': parquet('SELECT 1 AS id') };
  const { root, load } = await served(files, { config: { server: { iceberg: { location } } } });
  const [first, ...others] = await Promise.all([load('t'), load('t'), load('t')]);
  expect([pathOfUri(first.location).startsWith(location), existsSync(join(root, '.cadastre/iceberg'))]).toEqual([
    true,
    false,
  ]);
  const copy = await folderWith({ 'cadastre.yaml': JSON.stringify({ server: { iceberg: { location } } }) });
  await cadastre(copy, 'scan', join(root, 'lake'));
  const { json } = await loadTable((await startServer({ root: copy })).url, 't');
  expect([...others, json.metadata]).toEqual([first, first, first]);
  expect(JSON.parse(readFileSync(pathOfUri(json['metadata-location']), 'utf8'))).toEqual(first);

  const inside = await served(files, { config: { server: { iceberg: { location: 'lake/meta' } } } });
  expect(await inside.refusal('t')).toMatch(/server.iceberg.location: it is inside/);
  expect(existsSync(join(inside.root, 'lake/meta'))).toBe(false);
});

test("a product's kept versions are tagged snapshots, each with its own schema, and the log follows a rollback", async () => {
  const root = await servedMesh();
  const { url } = await startServer({ root });
  const load = async () => (await loadTable(url, 'stock')).json.metadata;
  const metadata = await load();
  const ids = STOCK_VERSIONS.map((_, i) => metadata.refs[`version-${i + 1}`]['snapshot-id']);
  const logOf = (one) => one['snapshot-log'].map((item) => item['snapshot-id']);
  expect(logOf(metadata)).toEqual(ids);
  for (const [i, snapshot] of metadata.snapshots.entries()) {
    const { files } = await snapshotFiles(metadata, ids[i]);
    const { fields } = metadata.schemas.find((schema) => schema['schema-id'] === snapshot['schema-id']);
    expect([files.reduce((rows, file) => rows + file.record_count, 0), fields.length]).toEqual([
      i + 1,
      i === 2 ? 3 : 2,
    ]);
  }
  expect((await cadastre(root, 'rollback', 'stock')).code).toBe(0);
  const undone = await load();
  expect([undone['current-snapshot-id'], logOf(undone)]).toEqual([ids[1], ids.slice(0, 2)]);
  expect((await cadastre(root, 'gc', '--keep', '1', '--apply')).code).toBe(0);
  expect((await load()).snapshots.length).toBeLessThan(3);
});

test('a version whose key is gone is left out with the reason, and a column that changed its type has no old bounds', async () => {
  const team = new Team('stock');
  await team.publish(
    '1.0.0',
    'id: z.int(), shelf: z.string()',
    `partitionKey: ['shelf'], rows: [{ id: 1, shelf: 'a' }]`,
  );
  await team.publish('2.0.0', 'id: z.int(), n: z.int()', 'partitionKey: [], rows: [{ id: 1, n: 1 }]');
  await team.publish('3.0.0', 'id: z.string(), n: z.int()', `partitionKey: [], rows: [{ id: 'x', n: 1 }]`);
  await cadastre(team.root, 'build');
  const { metadata } = (await loadTable((await startServer(team)).url, 'stock')).json;
  expect(Object.keys(metadata.refs)).toEqual(['main', 'version-2', 'version-3']);
  expect(metadata.properties['cadastre.omitted.version-1']).toContain('its key shelf has since been dropped');
  const { files } = await snapshotFiles(metadata, metadata.refs['version-2']['snapshot-id']);
  expect(files[0].lower_bounds).toHaveLength(1);
});

const ICEBERG_FIELDS = [
  { id: 7, name: 'id', type: 'long' },
  { id: 3, name: 'email', type: 'string' },
];
const icebergFile = (id) => ({
  path: `data/${id}.parquet`,
  select: `SELECT ${id}::BIGINT AS id, 'zz9private' AS email`,
});

test('a real Iceberg table is passed through, unless its own metadata would give other rows or personal bounds', async () => {
  const own = {};
  const before = async (lake) => {
    for (const name of ['real', 'partly', 'moved']) {
      const location = name === 'moved' ? undefined : `file://${lake}/${name}`;
      const files = [icebergFile(1), icebergFile(2)];
      own[name] = await writeIceberg(join(lake, name), { fields: ICEBERG_FIELDS, files, location });
    }
  };
  const { root, url, load } = await served({ README: '' }, { before, flags: ['--exclude', 'partly/data/2.parquet'] });
  expect((await loadTable(url, 'real')).json).toMatchObject({
    'metadata-location': `file://${root}/lake/real/metadata/v1.metadata.json`,
    metadata: own.real,
  });
  const pathsOf = async (name) => (await snapshotFiles(await load(name))).files.map(({ file_path }) => file_path);
  expect(await pathsOf('partly')).toEqual([`file://${root}/lake/partly/data/1.parquet`]);
  expect(await pathsOf('moved')).toEqual([1, 2].map((id) => `file://${root}/lake/moved/data/${id}.parquet`));

  await writeFiles(root, { 'entities/real.yaml': entity('real', [field('email', 'VARCHAR', { is_pii: true })]) });
  const derived = await load('real');
  expect([derived.location.includes('.cadastre'), derived.schemas[0].fields]).toMatchObject([true, ICEBERG_FIELDS]);
});

test("a REST catalog's table is passed through with all its snapshots", async () => {
  const [catalog, warehouse, root] = [await startCatalog('token'), tempFolder(), tempFolder()];
  const own = await writeIceberg(join(warehouse, 't'), {
    fields: ICEBERG_FIELDS,
    files: [icebergFile(1)],
    location: `file://${warehouse}/t`,
  });
  catalog.tables.set('sales|orders', own);
  vi.stubEnv('CADASTRE_ICEBERG_TOKEN', 'token');
  onTestFinished(() => void vi.unstubAllEnvs());
  await cadastre(root, 'scan', catalog.url, '--warehouse', 'main house', '--allow', warehouse);
  expect((await loadTable((await startServer({ root })).url, 'orders')).json.metadata).toEqual(own);
  expect(catalog.requests.at(-1)).toContain('snapshots=all');
});

/** All that the files below a folder hold, with the blocks of Avro files inflated. */
function contentBelow(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((item) => item.isFile());
  return files
    .map(({ parentPath, name }) => {
      const bytes = readFileSync(join(parentPath, name));
      if (!name.endsWith('.avro')) return String(bytes);
      let start = bytes.indexOf(bytes.subarray(-16)) + 16;
      // A block begins with its count and its length, each of which ends in a byte below 128.
      for (let numbers = 0; numbers < 2; start++) numbers += Number(bytes[start] < 128);
      return String(inflateRawSync(bytes.subarray(start, -16)));
    })
    .join();
}

test('from the moment that a column is marked, no metadata has its bounds, and a table with it in its paths is refused', async () => {
  const { root, load, refusal } = await served(
    {
      'staff/a.parquet': parquet(`SELECT 1 AS id, 'zz9private' AS email`),
      'guests/a.parquet': parquet(`SELECT 2 AS id, 'open' AS email`),
      'visits/email=zz9private/a.parquet': parquet('SELECT 1 AS id'),
    },
    { config: { unions: { everyone: ['staff', 'guests'], all: ['staff', 'visits'] } } },
  );
  for (const name of ['staff', 'everyone', 'visits', 'all']) await load(name);
  expect(await boundedColumns(await load('staff'))).toEqual(['id', 'email']);
  expect(contentBelow(join(root, '.cadastre/iceberg'))).toContain('zz9private');

  const marked = (name) => entity(name, [field('id', 'INTEGER'), field('email', 'VARCHAR', { is_pii: true })]);
  await writeFiles(root, { 'entities/staff.yaml': marked('staff'), 'entities/visits.yaml': marked('visits') });
  for (const name of ['staff', 'everyone']) expect(await boundedColumns(await load(name))).toEqual(['id']);
  for (const name of ['visits', 'all']) expect(await refusal(name)).toMatch(/^403 .* paths hold personal data/);
  expect(contentBelow(join(root, '.cadastre/iceberg'))).not.toContain('zz9private');

  await writeFiles(root, { 'entities/staff.yaml': '{ [' });
  expect(await boundedColumns(await load('staff'))).toEqual([]);
});

const withIds = (lake, path, select, ids) =>
  withEngine((engine) => engine.run(`COPY (${select}) TO '${lake}/${path}' (FORMAT parquet, FIELD_IDS ${ids})`));

test('a table takes the field ids that its files have, and a type that only Iceberg has', async () => {
  const before = async (lake) => {
    await withIds(
      lake,
      'ids/part-1.parquet',
      'SELECT 1 AS a, [2] AS b',
      '{a: 9, b: {__duckdb_field_id: 4, element: 5}}',
    );
    cpSync(join(REPOSITORY, 'packages/io/lake/fixtures/zoned_whole'), join(lake, 'zoned'), { recursive: true });
  };
  const { load } = await served({ 'ids/part-0.parquet': parquet('SELECT 0 AS A, 1 AS c') }, { before });
  const { schemas, properties, 'format-version': version } = await load('ids');
  expect(schemas[0].fields).toMatchObject([{ id: 9 }, { name: 'c' }, { id: 4, type: { 'element-id': 5 } }]);
  expect([version, JSON.parse(properties['schema.name-mapping.default'])[0]]).toEqual([
    2,
    { 'field-id': 9, names: ['A'] },
  ]);
  const zoned = await load('zoned');
  expect([zoned['format-version'], zoned.schemas[0].fields.map(({ type }) => type)]).toEqual([
    3,
    expect.arrayContaining(['timestamptz_ns']),
  ]);
});

const INEXACT = {
  unsigned: [{ 'a.parquet': parquet('SELECT 1::UBIGINT AS n') }, 'n is UBIGINT, a type that Iceberg lacks'],
  large: [{ 'a.parquet': parquet('SELECT 4000000000::UINTEGER AS n') }, 'n is UINTEGER, a type that Iceberg lacks'],
  json: [{ 'a.parquet': parquet(`SELECT '{}'::JSON AS v`) }, 'v is JSON, a type that Iceberg lacks'],
  span: [{ 'a.parquet': parquet(`SELECT {'gap': [INTERVAL 1 DAY]} AS v`) }, 'v.gap.element is INTERVAL'],
  widened: [
    { 'part-0.parquet': parquet('SELECT 1 AS n'), 'part-1.parquet': parquet('SELECT 1.5::DOUBLE AS n') },
    'n is INTEGER, which Iceberg does not read as DOUBLE, in part-0.parquet',
  ],
  rescaled: [
    { 'part-0.parquet': parquet('SELECT 1.5 AS n'), 'part-1.parquet': parquet('SELECT 1.25 AS n') },
    'n is DECIMAL(2,1), which Iceberg does not read as',
  ],
  clashing: [
    { 'part-0.parquet': parquet('SELECT 1 AS n'), 'part-1.parquet': parquet(`SELECT 'x' AS n`) },
    'n is INTEGER, which Iceberg does not read as VARCHAR',
  ],
  disagreeing: [{ 'k=1/a.parquet': parquet('SELECT 2 AS k, 1 AS n') }, 'disagrees with the path'],
  torn: [{ 'k=1/a.parquet': parquet('SELECT 1 AS n'), 'k=2/a.parquet': 'not Parquet' }, 'k=2/a.parquet'],
  swapped: [{ README: '' }, 'does not agree with the ids in part-0.parquet'],
  some_ids: [{ README: '' }, 'gives field ids to some of its fields and none to b'],
  field_names: [{}, 'has no name, or one that another has too'],
  int96_nanos: [{}, 'INT96'],
  deleted: [{}, 'some rows of data/1.parquet are deleted'],
  defaulted: [{}, 'only its own metadata has the later of data/1.parquet'],
};

test('a table that Iceberg cannot express exactly is refused with the reason, which show gives too', async () => {
  const files = Object.entries(INEXACT).flatMap(([name, [own]]) =>
    Object.entries(own).map(([path, content]) => [`${name}/${path}`, content]),
  );
  const before = async (lake) => {
    await withIds(lake, 'swapped/part-0.parquet', 'SELECT 1 AS a, 2 AS b', '{a: 1, b: 2}');
    await withIds(lake, 'swapped/part-1.parquet', 'SELECT 1 AS a, 2 AS b', '{a: 2, b: 1}');
    await withIds(lake, 'some_ids/a.parquet', 'SELECT 1 AS a, 2 AS b', '{a: 1}');
    for (const name of ['field_names', 'int96_nanos'])
      cpSync(join(REPOSITORY, 'packages/io/lake/fixtures', name), join(lake, name), { recursive: true });
    const vector = { path: 'data/v.puffin', vector: ['data/1.parquet', [0]], sequence: 2 };
    await writeIceberg(join(lake, 'deleted'), { fields: ICEBERG_FIELDS, files: [icebergFile(1), vector] });
    const later = { id: 9, name: 'later', type: 'int', 'initial-default': 5 };
    await writeIceberg(join(lake, 'defaulted'), { fields: [...ICEBERG_FIELDS, later], files: [icebergFile(1)] });
  };
  const { root, refusal } = await served(Object.fromEntries(files), { before });
  for (const [name, [, reason]] of Object.entries(INEXACT)) {
    const message = await refusal(name);
    expect
      .soft([message.slice(0, 5 + name.length), message])
      .toEqual([`400 ${name} `, expect.stringContaining(reason)]);
  }
  expect((await cadastre(root, 'show', 'widened', '--json')).json).toMatchObject({
    snippets: null,
    notServed: (await refusal('widened')).slice(4),
  });

  // The fix that the message names.
  expect((await cadastre(root, 'repartition', 'widened', '--key', 'none', '--apply')).code).toBe(0);
  expect(await refusal('widened')).toMatch(/^200/);
});

test('PyIceberg is not given a table whose partition values it would misread', async () => {
  const one = parquet('SELECT 1 AS id');
  const { load, refusal } = await served({
    'hours/hour=0/a.parquet': one,
    'maybe/open=false/a.parquet': one,
    'maybe/open=__HIVE_DEFAULT_PARTITION__/a.parquet': one,
    'ratios/ratio=9.9/a.parquet': parquet('SELECT 1 AS id, 9.9::DOUBLE AS ratio'),
  });
  const as = (client) => ({ headers: { 'user-agent': client } });
  const defaultFor = async (client) => (await load('hours', as(client))).schemas[0].fields[1]['initial-default'];
  expect([
    await defaultFor('PyIceberg/0.11.1'),
    await defaultFor('PyIceberg/0.12.0'),
    await defaultFor('Trino'),
  ]).toEqual([0, undefined, undefined]);
  expect(await refusal('maybe', as('PyIceberg/0.9.1'))).toMatch(/^400 .* the value false of open as null. Upgrade/);
  expect(await refusal('ratios', as('PyIceberg/0.12.0'))).toMatch(/^400 .* would round the values of its key ratio/);
  await load('maybe', as('PyIceberg/0.12.0'));
  await load('ratios');
});

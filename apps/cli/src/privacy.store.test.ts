import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { routesOf } from '@cadastre/server/route-table';
import { cadastre, folderWith, parquet, tempFolder, writeFiles } from '@cadastre/testing';
import { entity, field } from '@cadastre/testing/entities';
import { call } from '@cadastre/testing/http';
import { startServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { storeDatabase } from '@cadastre/testing/stores';
import { walkRoutes } from '@cadastre/testing/walk-routes';
import { expect, onTestFinished, test } from 'vitest';

/** In the values of columns that are personal, that no contract describes, and that one describes as not personal. */
const [SECRET, UNDESCRIBED, PLAIN] = ['zz9private', 'zz8undescribed', 'zz7plain'];
const PERSONAL = /zz9private|98765432\d|1971-03-0/i;

const LAKE = {
  'staff/a.parquet': parquet(`SELECT range AS id, '${SECRET}' || range % 2 AS email, 987654321 + range AS salary,
    TIMESTAMP '1971-03-07' AS born, '${PLAIN}' AS team, '${UNDESCRIBED}' AS note FROM range(4)`),
  [`visits/email=${SECRET}-a/a.parquet`]: parquet('SELECT 1 AS seconds'),
  [`visits/email=${SECRET}-b/a.parquet`]: parquet('SELECT 2 AS seconds'),
  [`torn/email=${SECRET}-a/a.parquet`]: parquet('SELECT 1 AS seconds'),
  [`torn/email=${SECRET}-b/a.parquet`]: 'not Parquet',
  [`refused/email=${SECRET}-a/a.parquet`]: 'not Parquet',
  'people/part-0.csv': `email,town\n${SECRET}@a.example,Bonn\n${SECRET}@b.example,Lyon\n`,
  'people/part-1.csv': `${SECRET}@c.example,Oslo\n${SECRET}@d.example,Rome\n`,
  'leads/day=2024-01-01/a.parquet': parquet(`SELECT '${UNDESCRIBED}' AS contact, 7 AS id`),
  'pay/a.parquet': parquet(`SELECT '${SECRET}' AS email`),
};

function contracts(is_pii) {
  const email = (more = {}) => field('email', 'VARCHAR', { is_pii, ...more });
  const keyed = (name) => entity(name, [field('seconds', 'INTEGER'), email()]);
  const staff = [
    field('id', 'BIGINT'),
    email({ unique: true, constraints: { enum: [`${SECRET}0`] } }),
    field('salary', 'BIGINT', { is_pii, constraints: { max: is_pii ? 987654322 : 987654329 } }),
    field('born', 'TIMESTAMP', { is_pii, freshness_indicator: true, timezone: 'UTC' }),
    field('team', 'VARCHAR'),
  ];
  const quality = [{ type: 'sql', query: `SELECT count(*) FROM pay WHERE email = '${SECRET}'`, mustBe: 0 }];
  const property = { name: 'email', logicalType: 'string', classification: is_pii ? 'pii' : 'non-pii', quality };
  const pay = { apiVersion: 'v3.0.2', kind: 'DataContract', id: 'pay', version: '1.0.0', status: 'active' };
  return {
    'entities/staff.yaml': entity('staff', staff, { freshness: { sla_minutes: 60, severity: 'critical' } }),
    'entities/people.yaml': entity('people', [email(), field('town', 'VARCHAR')]),
    'entities/pay.yaml': JSON.stringify({ ...pay, schema: [{ name: 'pay', properties: [property] }] }),
    ...Object.fromEntries(['visits', 'torn', 'refused'].map((name) => [`entities/${name}.yaml`, keyed(name)])),
  };
}

const SCENARIO = JSON.stringify({
  rows: { assets: ['staff'] },
  arrangements: { plain: { key: [] }, keyed: { key: ['team'] } },
  questions: { one: { select: ['id'], where: { id: 1 } } },
  mixes: { all: { one: 1 } },
});

/** Scanned and checked while nothing was marked, so that everything stored has personal values. Nothing is built. */
async function unmarked(config = {}) {
  const root = await folderWith({
    ...Object.fromEntries(Object.entries(LAKE).map(([path, content]) => [`lake/${path}`, content])),
    'cadastre.yaml': JSON.stringify({ database: await storeDatabase(), scenario: 'scenario.yaml', ...config }),
    'scenario.yaml': SCENARIO,
  });
  await cadastre(root, 'scan', 'lake');
  await writeFiles(root, contracts(false));
  expect((await cadastre(root, 'check')).stdout).toMatch(PERSONAL);
  // Advice is worked out from the query log.
  await cadastre(root, 'sql', `SELECT id FROM staff WHERE email = '${SECRET}1'`);
  return root;
}

const mark = (root) =>
  writeFiles(root, { ...contracts(true), [`lake/visits/email=${SECRET}-c/a.parquet`]: parquet('SELECT 3 AS seconds') });

const leaks = (outputs, pattern) =>
  Object.entries(outputs).flatMap(([name, output]) => {
    const at = output.search(pattern);
    return at < 0 ? [] : `${name}: …${output.slice(Math.max(0, at - 150), at + 50)}`;
  });

const byRoute = (visits) => Object.fromEntries(visits.map(({ route, text }, i) => [`${route} (${i})`, text]));

function textsBelow(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path, `${path} ${readFileSync(path, 'utf8')}`]));
}

async function served(server = { url: 'https://catalog.example.org' }) {
  const root = await unmarked({ server: { ...server, log: 'debug' } });
  const running = await startServer({ root });
  const { registry } = running;
  await registry.users.create({ name: 'root', admin: true });
  await registry.namespaces.create({ name: 'lab' });
  const fidOf = async (asset) => (await registry.page(`files from mesh:${asset}`)).items[0].fid;
  const kept = await fidOf('visits');
  await registry.datasets.create({ namespace: 'lab', name: 'kept' }, { files: [kept] });
  const topics = async () => [
    { asset: 'staff', where: 'id=1', key: 'min.email', fid: await fidOf('staff') },
    { asset: 'staff', where: 'id=99', key: 'max.salary', fid: kept },
    { asset: 'visits', where: 'seconds=1', key: 'partition.email', fid: await fidOf('visits') },
    { asset: 'torn', where: 'seconds=1', key: 'min.born', fid: await fidOf('torn') },
    { asset: 'refused', where: 'seconds=1', key: 'min.team', fid: kept },
    { asset: 'people', where: 'zz9privat=1', key: 'min.note', fid: await fidOf('people') },
    { asset: 'leads', where: 'day=2024-01-01', key: 'min.contact', fid: await fidOf('leads') },
    { asset: 'pay', where: 'id=1', key: 'max.email', fid: await fidOf('pay') },
  ];
  return { root, running, topics };
}

/** Routes that hold nothing of the catalog, or that are walked under their other method. */
const NOT_REACHED =
  /categor|named.quer|search_queries|simulate_503|\/data\/(realm|\*)|POST \/data\/namespaces|GET \/data\/files| \/iceberg\/\*/;

test('no route gives a personal value from the moment it is marked, and none gives the public an undescribed one', async () => {
  const { root, running, topics } = await served();
  expect(leaks(byRoute(await walkRoutes(running, await topics(), 'root')), PERSONAL).length).toBeGreaterThan(20);
  const logged = running.log.length;

  await mark(root);
  const [anonymous, admin] = [
    await walkRoutes(running, await topics()),
    await walkRoutes(running, await topics(), 'root'),
  ];
  expect(leaks(byRoute([...anonymous, ...admin]), PERSONAL)).toEqual([]);
  expect(leaks(byRoute(anonymous), UNDESCRIBED)).toEqual([]);
  expect(leaks({ log: running.log.slice(logged).join() }, PERSONAL)).toEqual([]);

  // The walk sees what may be seen, and a new route that it cannot make answer is named here.
  expect(leaks(byRoute(anonymous), PLAIN).length).toBeGreaterThan(5);
  expect(leaks(byRoute(admin), UNDESCRIBED).length).toBeGreaterThan(5);
  const answered = new Set(admin.filter(({ status }) => status === 200).map(({ route }) => route));
  const reading = routesOf(running.app).filter(({ method, config }) => method !== 'HEAD' && config.access === 'read');
  const silent = reading.map(({ method, url }) => `${method} ${url}`).filter((route) => !answered.has(route));
  expect(silent.filter((route) => !NOT_REACHED.test(route))).toEqual([]);
});

test('a mistake in an entity file withholds all of its table, also on loopback', async () => {
  const { root, running, topics } = await served({});
  await mark(root);
  const open = byRoute(await walkRoutes(running, await topics()));
  expect(leaks(open, PERSONAL)).toEqual([]);
  expect(leaks(open, UNDESCRIBED).length).toBeGreaterThan(5);

  const broken = Object.entries(contracts(true)).map(([path, content]) => [path, content.replace('{', '{ [')]);
  await writeFiles(root, Object.fromEntries(broken));
  const closed = byRoute(await walkRoutes(running, await topics(), 'root'));
  expect([...leaks(closed, PERSONAL), ...leaks(closed, PLAIN)]).toEqual([]);
});

test('a file in a dataset loses its personal path, and an admin can remove its record', async () => {
  const { root, running } = await served();
  await mark(root);
  const { registry } = running;
  const kept = async () => (await registry.page('files from lab:kept', { includeRetired: true })).items;
  const [file] = await kept();
  expect(file.name).not.toContain(SECRET);
  await expect(registry.as('root').files.remove({ files: [file.fid] })).rejects.toThrow('read-only');
  rmSync(join(root, `lake/visits/email=${SECRET}-a`), { recursive: true });
  await cadastre(root, 'refresh');
  await eventually(async () => expect(await kept()).toMatchObject([{ retired: true, name: file.name }]));
  await registry.users.create({ name: 'bo' });
  await expect(registry.as('bo').files.remove({ files: [file.fid] })).rejects.toThrow('read-only');
  await registry.as('root').files.remove({ files: [file.fid] });
  expect(await kept()).toEqual([]);
});

test('the public finds by a described column, though another subject has one of that name', async () => {
  const { url } = (await served()).running;
  const { json } = await call(`${url}/api/find?where=id=1`);
  expect(json).toMatchObject({
    asset: 'staff',
    partial: expect.arrayContaining([expect.objectContaining({ asset: 'leads' })]),
  });
  for (const query of ['where=id=7', 'where=id=7&subject=leads', 'where=id=8&subject=leads'])
    expect((await call(`${url}/api/find?${query}`)).json.error.message).toContain('No contract describes id in leads');
});

test("in the README's order the public gets no value, until someone has confirmed the draft", async () => {
  const root = await folderWith({
    'lake/staff/a.parquet': parquet(`SELECT '${SECRET}@a.example' AS email, 987654321 AS gehalt, '${PLAIN}' AS team`),
    'cadastre.yaml': JSON.stringify({
      database: await storeDatabase(),
      server: { url: 'https://catalog.example.org' },
    }),
  });
  for (const command of ['scan lake', 'entity draft staff', 'check']) await cadastre(root, ...command.split(' '));
  const running = await startServer({ root });
  const walk = async () =>
    byRoute(await walkRoutes(running, [{ asset: 'staff', where: 'team=a', key: 'min.gehalt', fid: 'none' }]));
  const before = await walk();
  expect([...leaks(before, PERSONAL), ...leaks(before, PLAIN)]).toEqual([]);

  const draft = readFileSync(join(root, 'entities/staff.yaml'), 'utf8');
  const confirmed = draft.replace(/^draft: true.*\n/m, '').replace('name: gehalt', 'name: gehalt\n    is_pii: true');
  await writeFiles(root, { 'entities/staff.yaml': confirmed });
  const after = await walk();
  expect([leaks(after, PERSONAL), leaks(after, PLAIN).length > 0]).toEqual([[], true]);
});

const PRODUCT = `import { defineProduct, z } from 'cadastre';
export default defineProduct({
  name: 'members', owner: 'club', partitionKey: [],
  schema: z.object({ id: z.int(), email: z.string().meta({ is_pii: true }) }),
  rows: [{ id: 1, email: '${SECRET}@m.example' }],
});`;

test('no report, site, backup, manifest or webhook has a personal value', async () => {
  const posts = [];
  const hook = createServer(async (request, response) => response.end(void posts.push(await text(request))));
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => hook.close().closeAllConnections());
  const root = await unmarked({ webhook: `http://127.0.0.1:${hook.address().port}`, packages: ['members'] });
  await cadastre(root, 'query', 'files');
  posts.length = 0;
  await mark(root);

  const outputs = {};
  const run = async (...commands) => {
    for (const command of commands) {
      const { stdout, stderr, code } = await cadastre(root, ...command.split(' '));
      expect(code, command + stderr).toBeLessThan(2);
      outputs[`${command} (${Object.keys(outputs).length})`] = stdout + stderr;
    }
  };
  await run('site site', 'backup backup.gz', 'export', 'list --json', 'search email --json', 'drift', 'drift --json');
  await run(...['staff', 'visits', 'torn', 'refused', 'people'].map((asset) => `show ${asset} --json`));
  await writeFiles(root, { 'lake/staff/b.parquet': LAKE['staff/a.parquet'] });
  await writeFiles(root, {
    'members/package.json': '{"name":"members","version":"1.0.0"}',
    'members/product.ts': PRODUCT,
  });
  await run(
    'check --all',
    'check --json',
    'refresh --json',
    'scan lake',
    'publish members',
    'build --json',
    'backup built.gz',
  );
  await run(
    ...['check_history', 'catalog_drift', 'catalog_columns'].map((table) => `sql from"_metadata".${table} --json`),
  );
  expect(posts.length).toBeGreaterThan(0);
  const site = textsBelow(join(root, 'site'));
  const manifests = Object.entries(textsBelow(join(root, 'members/published'))).filter(
    ([path]) => !path.endsWith('.parquet'),
  );
  const stored = {
    backups: ['backup.gz', 'built.gz'].map((name) => gunzipSync(readFileSync(join(root, name)))).join(),
    entries: JSON.stringify(JSON.parse(readFileSync(join(root, '.cadastre/catalog.json'), 'utf8')).entries),
    webhook: posts.join(),
  };
  expect(leaks({ ...outputs, ...site, ...stored, ...Object.fromEntries(manifests) }, PERSONAL)).toEqual([]);
  expect(leaks(site, UNDESCRIBED)).toEqual([]);
  expect(leaks(site, PLAIN)).not.toEqual([]);
  // A failed check keeps its count.
  expect(Object.values(outputs).join()).toMatch(/range salary.*4 values outside the limits/);

  // What the backup left out is measured again.
  const restored = await cadastre(root, 'restore', 'backup.gz', '--replace');
  expect(restored).toMatchObject({ code: 0 });
  const { json } = await cadastre(root, 'query', 'files from mesh:visits', '--json');
  expect(json).toHaveLength(3);
  const elsewhere = await cadastre(tempFolder(), 'restore', join(root, 'backup.gz'));
  expect(elsewhere).toMatchObject({ code: 0, stderr: expect.stringMatching(/visits cannot be read here/) });
});

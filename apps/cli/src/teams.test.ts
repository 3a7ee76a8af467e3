import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json as bodyOf } from 'node:stream/consumers';
import { cadastre, mustRun, tempFolder, writeFiles } from '@cadastre/testing';
import { Team } from '@cadastre/testing/teams';
import { expect, onTestFinished, test } from 'vitest';
import { openCadastre } from './index.ts';

const ROWS =
  "[{ id: 1, day: '2024-01-01', fare: 5, email: 'ada@example.org' }, { id: 2, day: '2024-01-02', fare: 7, email: 'bo@example.org' }]";
const shape = ({ fare = 'fare: z.int()', email = 'email: z.string().meta({ is_pii: true })' } = {}) =>
  `id: z.int(), day: z.iso.date(), ${fare}, ${email}`;
const DAILY = `partitionKey: ['day'], rows: ${ROWS}`;
const RENAMED = [shape({ fare: 'price: z.int()' }), DAILY.replaceAll('fare', 'price')];
const from = (sql, more = '') => `inputs: ['flights'], rows: { sql: "${sql}" }, ${more}`;
const run = (team, ...args) => cadastre(team.root, ...args, '--json');

async function consumerOf(producer, name, columns, definition) {
  const team = new Team(name);
  await team.install(producer);
  return team.publish('1.0.0', columns, definition);
}

/** `revenue` uses the fare of `flights`, and `traffic` does not. */
async function mesh(settings) {
  const flights = await new Team('flights').publish('1.0.0', shape(), DAILY);
  const revenue = await consumerOf(
    flights,
    'revenue',
    'total: z.int()',
    from('SELECT sum(fare) AS total FROM flights'),
  );
  const traffic = await consumerOf(flights, 'traffic', 'id: z.int(), day: z.iso.date()', from('SELECT * FROM flights'));
  const platform = new Team('platform', settings);
  for (const team of [flights, revenue, traffic]) await platform.install(team);
  expect((await run(platform, 'build')).code).toBe(0);
  return { flights, revenue, traffic, platform };
}

async function served(team) {
  const library = await openCadastre(team.root);
  onTestFinished(() => library.close());
  return (await library.serve({ port: 0 })).url;
}

test('a major upgrade names whom it breaks, at the platform and in the repository of its producer', async () => {
  const { flights, platform } = await mesh();
  const old = join(platform.root, 'node_modules/@acme/flights');
  await flights.publish('2.0.0', ...RENAMED);
  const url = await served(platform);
  const broken = [{ asset: 'revenue', owner: 'revenue team', through: 'flights', by: 'lineage' }];
  for (const catalog of [platform.root, url])
    expect((await run(flights, 'diff', old, '.', '--catalog', catalog)).json.downstream).toEqual(broken);
  expect((await run(flights, 'release', '--check', '--against', old, '--catalog', url)).json).toMatchObject({
    ok: true,
    packages: [{ downstream: broken }],
  });

  await platform.install(flights);
  expect((await run(platform, 'build')).json.changes).toEqual([
    { asset: 'flights', from: '1.0.0', to: '2.0.0', bump: 'major', reaches: ['revenue'] },
  ]);
  expect(await run(platform, 'drift')).toMatchObject({
    code: 1,
    json: { behind: expect.arrayContaining([{ asset: 'revenue', input: 'flights' }]) },
  });
  expect((await run(platform, 'validate')).json.problems).toMatchObject([
    { message: expect.stringContaining('revenue (owned by revenue team) uses fare of flights') },
  ]);
  await run(platform, 'check');
  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics).toContain('cadastre_inputs_behind{asset="revenue",owner="revenue team",version="1.0.0"} 1');
  expect(metrics).toContain('cadastre_checks{asset="flights",owner="flights team",version="2.0.0",status="failed"} 0');
  expect(metrics).toContain('cadastre_drift{asset="flights",owner="flights team",version="2.0.0",status="fresh"} 0');
});

test('two majors are queried side by side, and a consumer stays with its own until that is overdue', async () => {
  const { flights, platform } = await mesh({ unions: { every: ['flights*'] } });
  await platform.install(flights, 'flights-v1');
  await flights.publish(
    '2.0.0',
    RENAMED[0],
    `${RENAMED[1]}, deprecatedVersions: { 1: { date: '2030-06-30', successor: 'flights 2' } }`,
  );
  await platform.install(flights);
  expect((await run(platform, 'build')).json).toMatchObject({
    assets: 4,
    changes: [{ to: '2.0.0', reaches: ['every'] }],
  });
  const both = await run(
    platform,
    'sql',
    'SELECT sum(fare + a.price + b.price) AS n, (SELECT count(*) FROM every) AS rows FROM flights_v1 JOIN flights a USING (id) JOIN flights_v2 b USING (id)',
  );
  expect([both.json, both.stderr]).toEqual([
    [{ n: 36, rows: 2 }],
    'Warning: flights_v1 is deprecated, and its last day is 2030-06-30. Use flights 2.\n',
  ]);
  for (const args of [['drift'], ['validate'], ['verify'], ['check', '--now', '2030-06-30T23:00']])
    expect((await run(platform, ...args)).code, args[0]).toBe(0);
  const late = await run(platform, 'check', '--now', '2030-07-01');
  expect(
    late.json.checks
      .filter(({ status }) => status === 'failed')
      .map(({ entity, target, owner }) => [entity, target, owner]),
  ).toEqual([
    ['revenue', 'flights_v1', 'revenue team'],
    ['traffic', 'flights_v1', 'traffic team'],
  ]);
  expect((await run(platform, 'forget', 'flights_v1')).json.forgotten).toEqual(['flights_v1']);
  expect((await run(platform, 'build')).json.assets).toBe(3);
});

test('a deprecated column shows in the types, the catalog and ODCS, and troubles only those who use it', async () => {
  const { flights, platform } = await mesh();
  const fare = "fare: z.int().meta({ deprecated: { date: '2024-06-30', successor: 'price' } })";
  await flights.publish(
    '1.1.0',
    shape({ fare }),
    `${DAILY}, status: 'active', contact: 'flights@example.org', tags: ['travel']`,
  );
  expect(readFileSync(join(flights.root, 'published/index.d.mts'), 'utf8')).toMatch(
    /@deprecated .*2024-06-30\. Use price\. \*\/ "fare"/,
  );
  await platform.install(flights);
  expect((await run(platform, 'build')).json.changes).toMatchObject([{ bump: 'minor', reaches: [] }]);
  expect((await run(platform, 'sql', 'SELECT id FROM flights')).stderr).toBe('');
  expect((await run(platform, 'sql', 'FROM flights')).stderr).toContain(
    'flights.fare is deprecated, and its last day was 2024-06-30',
  );
  expect((await run(platform, 'check')).json.checks.filter(({ kind }) => kind === 'deprecation')).toMatchObject([
    { entity: 'revenue', status: 'failed' },
  ]);
  expect((await cadastre(platform.root, 'show', 'flights')).stdout).toMatch(
    /Contact +flights@example.org[\s\S]*The column fare is deprecated/,
  );

  const elsewhere = tempFolder();
  await run(platform, 'contract', 'export', 'flights', '--output', join(elsewhere, 'odcs.yaml'));
  await cadastre(elsewhere, 'contract', 'import', 'odcs.yaml');
  expect(readFileSync(join(elsewhere, 'entities/flights.yaml'), 'utf8')).toMatch(
    /contact: flights@example.org[\s\S]*travel[\s\S]*2024-06-30/,
  );
});

test("a package that is absent, too new or elsewhere is its owner's finding, and the rest works", async () => {
  const told = { '/all': [], '/flights': [] };
  const server = createServer(async (request, response) =>
    response.end(void told[request.url].push(await bodyOf(request))),
  );
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  const hook = `http://127.0.0.1:${server.address().port}`;
  const { flights, traffic, platform } = await mesh({
    webhook: `${hook}/all`,
    owners: { 'flights team': { webhook: `${hook}/flights` } },
  });
  await run(platform, 'check');

  rmSync(join(platform.root, 'node_modules/@acme/flights/published'), { recursive: true });
  const manifest = join(await platform.install(traffic), 'published/traffic/manifest.json');
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replace('"formatVersion":1', '"formatVersion":99'));
  expect((await run(platform, 'check', 'revenue')).code).toBe(0);
  await platform.install(
    await new Team('far').publish('3.0.0', 'n: z.int()', `rows: [{ n: 1 }], location: '${tempFolder()}'`),
  );
  const { code, json } = await run(platform, 'build');
  expect([code, json.removed, json.packages]).toMatchObject([
    1,
    [],
    [
      { asset: 'far', owner: 'far team', version: '3.0.0', reason: expect.stringContaining('add it to "locations"') },
      { asset: 'flights', owner: 'flights team', reason: expect.stringContaining('has no published folder') },
      { asset: 'traffic', owner: 'traffic team', reason: expect.stringContaining('Upgrade Cadastre') },
    ],
  ]);
  expect((await run(platform, 'show', 'flights')).json.status).toBe('absent');
  expect((await run(platform, 'drift')).json).toMatchObject({
    stale: [{ asset: 'flights', degree: 'absent' }],
    unchecked: [{ asset: 'far' }, { asset: 'traffic' }],
  });
  expect((await run(platform, 'sql', 'FROM revenue')).json).toEqual([{ total: 12 }]);
  for (const name of ['far', 'flights', 'traffic'])
    expect((await run(platform, 'sql', `FROM ${name}`)).code).not.toBe(0);

  const junit = await cadastre(platform.root, 'check', '--format', 'junit');
  expect(junit.stdout).toMatch(
    /name="flights".*\n.*\n +<property name="owner" value="flights team"\/>\n +<property name="version" value="1.0.0"/,
  );
  const owners = (posts) => [...new Set(posts.flatMap(({ changes }) => changes.map(({ owner }) => owner)))];
  expect([owners(told['/all']), owners(told['/flights'])]).toEqual([
    ['far team', 'flights team', 'traffic team'],
    ['flights team'],
  ]);
  expect(told['/flights'][0].text).toContain('flights 1.0.0 (flights team)');

  const packed = await platform.install(flights);
  await writeFiles(packed, { 'package.json': '{ "name": "@acme/flights", "version": "1.0.1" }' });
  expect((await run(platform, 'build')).json.packages[1]).toMatchObject({
    version: '1.0.1',
    reason: expect.stringContaining('that of 1.0.0'),
  });
  expect((await run(platform, 'show', 'flights')).json.package.version).toBe('1.0.1');
  rmSync(join(platform.root, '.cadastre'), { recursive: true });
  for (const command of ['drift', 'validate'])
    expect(await run(platform, command)).toMatchObject({ code: 2, stderr: expect.stringContaining('cadastre build') });
});

test('rows that fail a critical check set no baseline, so going back passes', async () => {
  const [flights, platform] = [new Team('flights'), new Team()];
  const entity = {
    entity: 'flights',
    description: 'd',
    owner: 'o',
    classification: 'internal',
    sources: { lakehouse: { table: 'flights', table_type: 'event' } },
    lineage: {},
  };
  await writeFiles(platform.root, {
    'entities/f.yaml': JSON.stringify({
      ...entity,
      fields: [{ name: 'id', data_type: 'BIGINT', is_nullable: false, unique: true }],
    }),
  });
  const codes = [];
  for (const [version, rows] of [
    ['1.0.0', ROWS],
    ['1.0.1', `${ROWS}.flatMap((row) => [row, row])`],
    ['1.0.0', ROWS],
  ]) {
    await platform.install(await flights.publish(version, shape(), `rows: ${rows}`));
    await run(platform, 'build');
    codes.push((await run(platform, 'check')).code);
  }
  expect(codes).toEqual([0, 1, 0]);
});

test('personal marks and classifications pass to the columns that are made from them, unless waived', async () => {
  const flights = await new Team('flights').publish('1.0.0', shape(), `${DAILY}, classification: 'confidential'`);
  const team = new Team('mail');
  await team.install(flights);
  const select = (more) => from('SELECT id, lower(email) AS who, count(email) OVER () AS n FROM flights', more);
  const contractOf = () => JSON.parse(readFileSync(join(team.root, 'published/mail/contract.json'), 'utf8'));
  const columns = 'id: z.int(), who: z.string(), n: z.int()';
  await expect(team.publish('1.0.0', columns, select("dimensions: ['who']"))).rejects.toThrow(
    'who is personal data, because it is made from flights.email',
  );
  await team.publish('1.0.0', columns, select("classification: 'public'"));
  expect(contractOf()).toMatchObject({ classification: 'confidential' });
  expect(contractOf().fields.map(({ is_pii }) => is_pii)).toEqual([undefined, true, undefined]);
  expect(readFileSync(join(team.root, 'published/mail/manifest.json'), 'utf8')).not.toContain('@example.org');

  await team.publish(
    '1.0.0',
    "contact: z.string().meta({ madeFrom: ['flights.email'] }), email: z.string()",
    "inputs: ['flights'], rows: [{ contact: 'a', email: 'b' }]",
  );
  expect(contractOf().fields.map(({ is_pii }) => is_pii)).toEqual([true, true]);
  const waived = (reason) =>
    team.publish(
      '1.0.0',
      `who: z.string().meta({ waiver: ${reason} })`,
      from("SELECT split_part(email, '@', 2) AS who FROM flights", "classification: 'public', waiver: 'only domains'"),
    );
  await expect(waived("' '")).rejects.toThrow('A waiver needs a reason');
  await expect(waived('true')).rejects.toThrow('Give the reason');
  await waived("'a domain names nobody'");
  await run(team, 'build');
  expect((await cadastre(team.root, 'show', 'mail')).stdout).toMatch(
    /Class +public[\s\S]*only domains[\s\S]*who is not personal: a domain names nobody/,
  );
});

test('a column that its producer marks later is withheld downstream before that is published again', async () => {
  const flights = await new Team('flights').publish('1.0.0', shape({ email: 'email: z.string()' }), DAILY);
  const mail = await consumerOf(
    flights,
    'mail',
    'id: z.int(), who: z.string()',
    from('SELECT id, email AS who FROM flights', "dimensions: ['who']"),
  );
  const platform = new Team();
  await platform.install(mail);
  await platform.install(await flights.publish('1.1.0', shape(), DAILY));
  await run(platform, 'build');
  expect((await run(platform, 'show', 'mail', '--files')).stdout).not.toContain('@example.org');
  await run(platform, 'site', 'public');
  const files = readdirSync(join(platform.root, 'public'), { recursive: true }).filter((path) => path.includes('.'));
  expect(
    files.filter((path) => readFileSync(join(platform.root, 'public', path), 'utf8').includes('ada@example.org')),
  ).toEqual([]);
});

test('a person is found in every kept version, erased, and the versions that had her are withdrawn', async () => {
  const location = tempFolder();
  const definition = (more = '') => `${DAILY}, mode: 'append', tableType: 'event', location: '${location}', ${more}`;
  const flights = await new Team('flights').publish('1.0.0', shape(), definition());
  const mail = new Team('mail', { locations: [location] });
  const installed = await mail.install(flights);
  await mail.publish('1.0.0', 'who: z.string()', from('SELECT upper(email) AS who FROM flights'));
  await run(mail, 'build');
  const holders = async (team) =>
    (await run(team, 'locate', 'Ada@example.org')).json.holdings.map(({ asset, version, current }) => [
      asset,
      version,
      current,
    ]);
  expect(await holders(mail)).toEqual([
    ['flights', 1, true],
    ['mail', 1, true],
  ]);
  expect(
    (await run(mail, 'sql', "SELECT id FROM flights WHERE email = 'ada@example.org' AND day = '2024-01-01'")).json,
  ).toEqual([{ id: 1 }]);
  expect(readFileSync(join(mail.root, '.cadastre/queries.jsonl'), 'utf8')).toMatch(/email = '\?'.*2024-01-01/);

  await flights.publish('1.0.1', shape(), definition("erasures: [{ reference: 'request 41', rows: 1 }]"));
  expect(await run(flights, 'publish', '--erase', 'email=ada@example.org')).toMatchObject({
    code: 0,
    json: { published: [{ rows: 1, version: 3 }] },
  });
  expect((await run(flights, 'release', '--check', '--against', installed)).json).toMatchObject({
    ok: true,
    packages: [{ bump: 'patch' }],
  });
  await run(flights, 'build');
  expect(await holders(flights)).toEqual([
    ['flights', 2, false],
    ['flights', 1, false],
  ]);
  expect((await run(flights, 'withdraw', 'flights', '3')).stderr).toContain('is the current one');
  expect((await run(flights, 'withdraw', 'flights', '1.0.0', '2', '--reason', 'request 41')).json).toMatchObject({
    versions: [1, 2],
    successor: '@acme/flights@latest',
  });
  expect(await run(flights, 'locate', 'ada@example.org')).toMatchObject({ code: 0, json: { holdings: [] } });
  expect((await run(flights, 'verify')).code).toBe(0);

  const notice = /flights 1\.0\.0 was withdrawn on \S+: request 41\. Use @acme\/flights@latest/;
  await writeFiles(mail.root, {
    'read.mjs': "import { read } from './node_modules/@acme/flights/published/index.mjs'; await read().next();",
  });
  await expect(mustRun(mail.root, process.execPath, ['read.mjs'])).rejects.toThrow(notice);
  for (const args of [
    ['sql', "FROM flights WHERE day = '2024-01-02'"],
    ['drift'],
    ['verify'],
    ['publish', '--force'],
  ]) {
    const { code, stdout } = await run(mail, ...args);
    expect([code > 0, stdout], args[0]).toEqual([true, expect.stringMatching(notice)]);
  }
  expect(existsSync(join(location, 'flights/data/day=2024-01-01'))).toBe(false);
});

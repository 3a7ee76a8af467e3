import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { BIN, cadastre, folderWith, mustRun, start, tempFolder, writeFiles } from '@cadastre/testing';
import { plainEnv } from '@cadastre/testing/checkout';
import { Team } from '@cadastre/testing/teams';
import { expect, test } from 'vitest';
import { compareVersions } from './compare.ts';
import { sideAt } from './versions.ts';

const SHAPE = 'id: z.int(), day: z.iso.date(), shop: z.string(), email: z.string().meta({ is_pii: true })';
const rows = (...days) =>
  `rows: ${JSON.stringify(days.map((day, id) => ({ id, day: `2024-${day}`, shop: 'web', email: 'e' })))}`;
const DAYS = rows('01-01', '01-02', '01-03', '02-01');
const changeset = (bump, text = 'A change.') => ({
  '.changeset/one.md': `---\n"@acme/orders": ${bump}\n---\n\n${text}\n`,
});

async function released(version, more = DAYS) {
  const team = await new Team('orders').publish(version, SHAPE, more);
  cpSync(join(team.root, 'published'), join(team.root, 'released'), { recursive: true });
  const check = async (...args) =>
    (await cadastre(team.root, 'release', '--check', '--json', ...args)).json.packages[0].reasons.join('; ');
  return { team, check };
}

test('a version has to be large enough, whether a changeset or a hand sets it', async () => {
  const { team, check } = await released('1.0.0');
  const narrower = (version) => team.publish(version, SHAPE.replace('shop: z.string(), ', ''), DAYS);
  expect(await check()).toBe('');
  await narrower('1.0.0');
  expect(await check()).toBe('needs major, and has no changeset');
  await narrower('1.0.1');
  await writeFiles(team.root, changeset('minor'));
  expect(await check()).toBe('needs major, and its version goes from 1.0.0 to 1.1.0');
  await narrower('0.9.0');
  expect(await check()).toContain('is below 1.0.0');
  await narrower('1.0.0');
  expect([await check('--write'), await check()]).toEqual(['', '']);
  rmSync(join(team.root, '.changeset'), { recursive: true });
  await narrower('2.0.0');
  expect(await check()).toBe('');

  const tarball = join(team.root, (await mustRun(team.root, 'npm', ['pack', '--silent'], plainEnv())).trim());
  await team.publish('2.0.1', SHAPE, DAYS);
  expect(await cadastre(team.root, 'release', '--check', '--against', tarball)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('needs minor'),
  });
});

test('a changeset that a prerelease has used does not count again', async () => {
  const { team, check } = await released('1.0.0');
  await team.publish('1.1.0-next.0', `${SHAPE}, note: z.string().optional()`, DAYS);
  cpSync(join(team.root, 'published'), join(team.root, 'released/_prerelease'), { recursive: true });
  await writeFiles(team.root, {
    ...changeset('minor'),
    '.changeset/pre.json': '{ "mode": "pre", "changesets": ["one"] }',
  });
  expect(await check()).toBe('');
  await team.publish('1.1.0-next.0', SHAPE, rows('01-01', '01-02', '01-03', '02-01', '02-02'));
  expect(await check()).toBe('it has changed since 1.1.0-next.0, and has no new changeset');
});

test.each([
  ['a classification', SHAPE, "classification: 'public'"],
  ['a personal mark', SHAPE.replace('.meta({ is_pii: true })', ''), "classification: 'confidential'"],
  ['a waiver', SHAPE, "classification: 'confidential', waiver: 'agreed'"],
])('loosening %s is refused until a changeset says so', async (_, shape, more) => {
  const { team, check } = await released('1.0.0', `${DAYS}, classification: 'confidential'`);
  await team.publish('1.0.0', shape, `${DAYS}, ${more}`);
  await writeFiles(team.root, changeset('major'));
  expect(await check()).toContain('no changeset says that it is a loosening');
  await writeFiles(team.root, changeset('minor', 'This loosens who may read it.'));
  expect(await check()).toBe('');
});

const key = (name) => `partitionKey: ['${name}']`;
const LESS = rows('01-01', '01-03', '02-01');
const erased = (count) => `erasures: [{ reference: 'r', rows: ${count} }]`;

test.each([
  ['a day, under a new key', key('day'), `${key('shop')}, ${LESS}`, 'major'],
  ['nothing, under a new key', key('day'), `${key('month(day)')}, ${DAYS}`, 'minor'],
  [
    'a month of a derived key',
    key('month(day)'),
    `${key('month(day)')}, ${rows('01-01', '01-02', '01-03', '01-04')}`,
    'major',
  ],
  ['a day within a month', key('month(day)'), `${key('month(day)')}, ${LESS}`, 'major'],
  ['a day of a derived key, under none', key('day(day)'), LESS, 'major'],
  [
    'the first day, in buckets',
    key('bucket2(id)'),
    `${key('bucket2(id)')}, ${rows('01-02', '01-03', '02-01')}`,
    'major',
  ],
  ['the first day of a snapshot', "tableType: 'snapshot'", `tableType: 'snapshot', ${rows('01-02', '01-03')}`, 'patch'],
  ...[
    ['month(day)', 1, rows('02-01')],
    ['day', 3, rows('01-02', '01-03', '02-01')],
  ].map(([column, last, left]) => {
    const kept = `${key(column)}, retention: { column: '${column}', last: ${last} }`;
    return [`what a retention of ${column} lets go`, kept, `${kept}, ${left}`, 'patch'];
  }),
  ['a declared erasure', key('day'), `${key('day')}, ${LESS}, ${erased(1)}`, 'patch'],
  ['more than a declared erasure', key('day'), `${key('day')}, ${rows('01-01', '02-01')}, ${erased(1)}`, 'major'],
])('losing %s', async (_, before, after, bump) => {
  const { team } = await released('1.0.0', `${DAYS}, ${before}`);
  await team.publish('1.0.0', SHAPE, after);
  const [old, now] = ['released', 'published'].map((folder) => sideAt(join(team.root, folder)).versions);
  expect((await compareVersions(old, now)).bump).toBe(bump);
});

/** An npm that answers for its settings as the real one does, and otherwise only notes what it was asked. */
async function standIn() {
  const real = (await mustRun('.', 'sh', ['-c', 'command -v npm'], plainEnv())).trim();
  const folder = await folderWith({
    npm: `#!/bin/sh\ncase "$1" in config|prefix) exec "${real}" "$@";; esac\necho "$@" >> "$(dirname "$0")/log"\n`,
    empty: '',
  });
  chmodSync(join(folder, 'npm'), 0o755);
  const unset = Object.keys(process.env)
    .filter((name) => /^npm_config_/i.test(name))
    .map((name) => [name, undefined]);
  const env = {
    ...plainEnv(),
    ...Object.fromEntries(unset),
    npm_config_userconfig: join(folder, 'empty'),
    npm_config_globalconfig: join(folder, 'none'),
  };
  return {
    env: { ...env, PATH: `${folder}${delimiter}${env.PATH}` },
    asked: () => (existsSync(join(folder, 'log')) ? readFileSync(join(folder, 'log'), 'utf8') : ''),
  };
}

test('data goes to the one registry that was chosen for it, and never by default to the public one', async () => {
  const { env, asked } = await standIn();
  const root = tempFolder();
  await cadastre(root, 'init', 'product', '@acme/orders');
  const folder = join(root, 'orders');
  await cadastre(folder, 'publish');
  const release = (more, ...args) =>
    start(folder, process.execPath, [BIN, 'release', ...args], { ...env, ...more }).done;
  const own = 'http://127.0.0.1:9/';
  const scoped = { npm_config_registry: own };
  for (const more of [{}, { npm_config_registry: 'https://registry.yarnpkg.com' }, scoped]) {
    if (more === scoped) await writeFiles(folder, { '.npmrc': '@acme:registry=https://REGISTRY.npmjs.org./\n' });
    for (const args of [[], ['--guard']])
      expect(await release(more, ...args)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('public npm registry'),
      });
  }
  expect([asked(), JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).scripts.prepublishOnly]).toEqual([
    '',
    expect.stringContaining('release --guard'),
  ]);

  rmSync(join(folder, '.npmrc'));
  await writeFiles(root, changeset('minor'));
  expect(await release({ NPM_CONFIG_REGISTRY: own })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Released @acme/orders@1.1.0 to ${own}`),
  });
  expect(asked()).toContain(`publish --registry=${own} --@acme:registry=${own} --tag=latest\n`);
  expect(readFileSync(join(folder, 'CHANGELOG.md'), 'utf8')).toBe('# @acme/orders\n\n## 1.1.0\n\n- A change.\n');
});

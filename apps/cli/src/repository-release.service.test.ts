import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, mustRun, REPOSITORY, start, tempFolder, writeFiles } from '@cadastre/testing';
import { commitAll, copyCheckout, plainEnv, typeCheck } from '@cadastre/testing/checkout';
import { startRegistry } from '@cadastre/testing/registry';
import { expect, test } from 'vitest';

const env = plainEnv();
const jsonIn = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const checkoutState = () =>
  Promise.all([mustRun(REPOSITORY, 'git', ['status', '--porcelain']), mustRun(REPOSITORY, 'git', ['tag'])]);

const CONSUMER = `import { type Row, read } from '@cadastre/unit-east';
import { read as readIslands } from '@cadastre/unit-islands';

let total = 0;
for await (const row of read({ where: { period: '2026-07' }, select: ['m3'] })) {
  total += row.m3;
  // @ts-expect-error it was not selected
  row.subscriber;
}
for await (const { amount } of readIslands({ where: { day: { min: '2024-01-02' } } })) total += amount;
console.log(total);

export function mistakes(): Row['type'] {
  // @ts-expect-error there is no such column
  read({ select: ['m4'] });
  // @ts-expect-error there is no such tariff
  read({ where: { type: 'industrial' } });
  return 'commercial';
}
`;

test('a sixth unit is generated, released, installed, catalogued, read, changed and gated', async () => {
  const before = await checkoutState();
  const [registry, repo] = [await startRegistry(), await copyCheckout(tempFolder())];
  const npm = (cwd, ...args) => mustRun(cwd, 'npm', args, env);
  const home = await folderWith({ npmrc: `${registry.replace('http:', '')}:_authToken=test\n` });
  const toRegistry = { ...env, npm_config_registry: registry, npm_config_userconfig: join(home, 'npmrc') };
  const release = () => start(repo, 'npm', ['run', 'release'], toRegistry).done;
  const gate = (...args) => start(repo, 'npm', ['run', 'release:check', '--', ...args], env).done;

  await npm(repo, 'run', 'new-unit', '--', 'islands', '--owner', 'islands unit');
  expect((await mustRun(repo, 'git', ['status', '--porcelain'])).split('\n').filter(Boolean)).toEqual([
    ' M package-lock.json',
    '?? packages/units/unit-islands/',
  ]);
  expect(await npm(repo, 'test', '--workspace', '@cadastre/unit-islands')).toMatch(/Tests +1 passed/);
  expect(await mustRun(repo, 'node', ['bin/cadastre.js', 'list'])).toMatch(/islands +islands unit +day +2 +3/);
  await writeFiles(repo, { '.changeset/command.md': '---\n"@cadastre/cli": minor\n---\n\nA change to the command.\n' });
  await npm(repo, 'run', 'lint');
  await commitAll(repo);
  expect(await release()).toMatchObject({ code: 0 });
  const { version } = jsonIn(repo, 'apps/cli/package.json');
  expect(version).not.toBe(jsonIn(REPOSITORY, 'package.json').version);
  expect([jsonIn(repo, 'package.json').version, jsonIn(repo, 'package-lock.json').version]).toEqual([version, version]);
  expect(await mustRun(repo, 'git', ['status', '--porcelain'])).toBe('');
  expect(await mustRun(repo, 'git', ['tag'])).toContain('@cadastre/unit-islands@1.0.0');

  const project = await folderWith({
    'package.json': '{ "name": "consumer", "private": true, "type": "module" }',
    '.npmrc': `@cadastre:registry=${registry}\n`,
    'cadastre.yaml': 'packages: ["@cadastre/unit-*"]\n',
    'consumer.ts': CONSUMER,
  });
  await npm(project, 'install', '@cadastre/unit-islands@^1', '@cadastre/unit-east', '@cadastre/unit-west');
  expect(readdirSync(join(project, 'node_modules/@cadastre'))).toEqual(['unit-east', 'unit-islands', 'unit-west']);
  expect(existsSync(join(project, 'node_modules/@duckdb'))).toBe(false);
  await typeCheck(project, 'consumer.ts');
  const total = Number(await mustRun(project, join(repo, 'node_modules/.bin/tsx'), ['consumer.ts']));

  await npm(project, 'install', `${registry}cadastre/-/cadastre-${version}.tgz`);
  const cadastre = async (...args) =>
    JSON.parse(await mustRun(project, join(project, 'node_modules/.bin/cadastre'), [...args, '--json'], env));
  expect(await cadastre('build')).toMatchObject({ added: ['islands', 'product_bati', 'product_dogu'] });
  expect(
    await cadastre(
      'sql',
      "SELECT sum(m3) + (SELECT sum(amount) FROM islands WHERE day >= '2024-01-02') AS total FROM product_dogu WHERE period = '2026-07'",
    ),
  ).toEqual([{ total }]);
  expect(await cadastre('verify')).toMatchObject({ ok: true });
  const catalog = readFileSync(join(project, '.cadastre/catalog.json'), 'utf8');

  const product = join(repo, 'packages/units/unit-islands/src/product.ts');
  writeFileSync(
    product,
    readFileSync(product, 'utf8')
      .replace(/ +id: z\..*\n/, '')
      .replace("'id', ", ''),
  );
  expect(await gate()).toMatchObject({ code: 1, stdout: expect.stringContaining('needs major, and has no changeset') });
  await writeFiles(repo, { '.changeset/small.md': '---\n"@cadastre/unit-islands": patch\n---\n\nTidy up.\n' });
  expect(await release()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/changeset says patch\n +major +islands: column id: it is removed/),
  });
  expect(await gate('--write')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Wrote .changeset/unit-islands-'),
  });
  await commitAll(repo);
  expect(await release()).toMatchObject({ code: 0 });
  expect(jsonIn(repo, 'package-lock.json').packages['packages/units/unit-islands'].version).toBe('2.0.0');

  rmSync(join(project, '.cadastre'), { recursive: true });
  await npm(project, 'ci');
  await cadastre('build');
  expect(readFileSync(join(project, '.cadastre/catalog.json'), 'utf8')).toBe(catalog);
  await npm(project, 'install', '@cadastre/unit-islands@^2', '--prefer-online');
  await cadastre('build');
  expect(await cadastre('show', 'islands')).toMatchObject({
    package: { version: '2.0.0' },
    columns: [{ name: 'day' }, { name: 'amount' }],
  });
  expect(await checkoutState()).toEqual(before);
});

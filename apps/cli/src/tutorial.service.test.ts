import { appendFileSync, copyFileSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { mustRun, tempFolder } from '@cadastre/testing';
import { copyCheckout, plainEnv } from '@cadastre/testing/checkout';
import { followPage } from '@cadastre/testing/follow-page';
import { expectUsable } from '@cadastre/testing/usable';
import { afterAll, expect, test } from 'vitest';

// The README makes a folder beside the clone.
const clone = join(tempFolder(afterAll), 'cadastre');

/** A shell in which `npm install -g` goes to a new folder. */
function newShell() {
  const [prefix, env] = [tempFolder(), plainEnv()];
  return { ...env, npm_config_prefix: prefix, PATH: `${join(prefix, 'bin')}${delimiter}${env.PATH}` };
}

// Installing and packing a clone is slow, so the tests share the one in which the README is followed.
let followed;
function followReadme() {
  const notRun = { 'npm test': 'It is the unit suite, which CI has already run.' };
  followed ??= copyCheckout(clone).then((folder) => followPage('README.md', { folder, env: newShell(), notRun }));
  return followed;
}

async function tarball() {
  await followReadme();
  const name = readdirSync(clone).find((one) => one.endsWith('.tgz'));
  return { name, path: join(clone, name) };
}

test("the README's commands work as written in a fresh clone", async () => {
  const { printed, served } = await followReadme();
  expect(printed['npm start']).toContain('12 assets in 119 files');
  expect(printed['npm start']).toMatch(/total +406 +251/);
  expect(Object.entries(printed).find(([command]) => command.startsWith('cadastre sql'))[1]).toContain('20.5');
  expect(printed['cadastre check']).toMatch(/[1-9]\d* passed, 0 failed/);
  expect(served['/']).toContain('<title>Cadastre');
});

test("the tutorial's commands work as written from the tarball, and print what it shows", async () => {
  const [{ name, path }, folder] = [await tarball(), tempFolder()];
  copyFileSync(path, join(folder, name));
  const { served } = await followPage('docs/tutorial.md', { folder, env: newShell() });
  expect(served['/']).toContain('<title>Cadastre');
  expect(JSON.parse(served['/api/asset?name=orders'])).toMatchObject({ name: 'orders', owner: 'checkout', rows: 7 });
  expect(served['/api/docs']).toContain('swagger-ui');
  expect(JSON.parse(served['/@acme/orders'])['dist-tags']).toEqual({ latest: '1.0.0' });
});

test("the tarball works as a project's dependency", async () => {
  await expectUsable((await tarball()).path);
});

test('the clone rebuilds only what changed', async () => {
  await followReadme();
  appendFileSync(join(clone, 'packages/units/unit-north/src/product.ts'), '// changed\n');
  const tasks = await mustRun(clone, 'npm', ['run', 'build', '--', '--output-style=static'], plainEnv());
  const rebuilt = [...tasks.matchAll(/^> nx run (\S+) *$/gm)].map(([, task]) => task);
  expect(rebuilt).toEqual(['@cadastre/unit-north:build', '@cadastre/aggregate:build']);
});

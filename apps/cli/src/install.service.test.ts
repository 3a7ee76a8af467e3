import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, mustRun, tempFolder } from '@cadastre/testing';
import { copyCheckout, plainEnv, typeCheck } from '@cadastre/testing/checkout';
import { expect, test } from 'vitest';

const env = plainEnv();
const npm = (cwd, ...args) => mustRun(cwd, 'npm', args, env);

async function expectUsable(spec) {
  const project = await folderWith({
    'package.json': '{ "name": "user", "private": true, "type": "module" }',
    'rows.csv': 'shop,total\na,1\nb,2\n',
    's.yaml':
      'rows: rows.csv\nfileConstant: 10\narrangements: { one: { key: [shop] } }\nquestions: { q: { select: [total], where: { shop: a } } }\n',
    'typed.ts': `import { defineProduct, z } from 'cadastre';
      const schema = z.object({ id: z.int() });
      defineProduct({ name: 'a', owner: 'b', schema, rows: [{ id: 1 }] });
      // @ts-expect-error there is no such column
      defineProduct({ name: 'a', owner: 'b', schema, partitionKey: ['di'], rows: [] });`,
  });
  await npm(project, 'install', spec);
  const cadastre = async (...args) =>
    JSON.parse(await mustRun(project, join(project, 'node_modules/.bin/cadastre'), [...args, '--json'], env));
  expect((await cadastre('measure', 's.yaml')).arrangements.one.costs).toEqual({ q: 11 });
  await typeCheck(project, 'typed.ts');
  await cadastre('init', 'product', 'orders');
  expect(await npm(join(project, 'orders'), 'test')).toContain('intact');
  expect((await cadastre('build')).added).toEqual(['orders']);
  expect((await cadastre('site', 'public')).assets).toBe(1);
  const [, script] = /src="(.+?\.js)"/.exec(readFileSync(join(project, 'public/index.html'), 'utf8'));
  expect(readFileSync(join(project, 'public', script), 'utf8')).toContain('Compare with storage');
}

test('a fresh clone starts, rebuilds only what changed, and packs into something that works elsewhere', async () => {
  const repo = await copyCheckout(tempFolder());
  const printed = await npm(repo, 'start');
  expect(printed).toContain('12 assets in 119 files');
  expect(printed).toMatch(/total +406 +251/);

  appendFileSync(join(repo, 'packages/units/unit-north/src/product.ts'), '// changed\n');
  const tasks = await npm(repo, 'run', 'build', '--', '--output-style=static');
  const rebuilt = [...tasks.matchAll(/^> nx run (\S+) *$/gm)].map(([, task]) => task);
  expect(rebuilt).toEqual(['@cadastre/unit-north:build', '@cadastre/aggregate:build']);

  const packed = tempFolder();
  await npm(repo, 'pack', '--pack-destination', packed);
  await expectUsable(join(packed, readdirSync(packed)[0]));
});

test('it installs from a git URL', async () => {
  await expectUsable(`git+file://${await copyCheckout(tempFolder())}`);
});

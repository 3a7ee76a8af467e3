import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { plainEnv, typeCheck } from './checkout.ts';
import { folderWith, mustRun } from './index.ts';

/** Installs Cadastre in a new project, and uses its command, its types and its web app there. */
export async function expectUsable(spec: string): Promise<void> {
  const env = plainEnv();
  const npm = (cwd: string, ...args: string[]) => mustRun(cwd, 'npm', args, env);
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
  const cadastre = async (...args: string[]) =>
    JSON.parse(await mustRun(project, join(project, 'node_modules/.bin/cadastre'), [...args, '--json'], env));
  expect((await cadastre('measure', 's.yaml')).arrangements.one.costs).toEqual({ q: 11 });
  await typeCheck(project, 'typed.ts');
  await cadastre('init', 'product', 'orders');
  expect(await npm(join(project, 'orders'), 'test')).toContain('intact');
  expect((await cadastre('build')).added).toEqual(['orders']);
  expect((await cadastre('site', 'public')).assets).toBe(1);
  const [, script = ''] = /src="(.+?\.js)"/.exec(readFileSync(join(project, 'public/index.html'), 'utf8')) ?? [];
  expect(readFileSync(join(project, 'public', script), 'utf8')).toContain('Compare with storage');
}

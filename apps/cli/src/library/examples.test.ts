import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith, mustRun, parquet, REPOSITORY } from '@cadastre/testing';
import ts from 'typescript';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

const inComments = ['methods.ts', 'open.ts']
  .flatMap((file) => [...read(`apps/cli/src/library/${file}`).matchAll(/@example\n(.*?)\n *\*\//gs)])
  .map(
    ([, code]) => `import { openCadastre } from 'cadastre';
const cadastre = await openCadastre('.');
${code.replace(/^ *\* ?/gm, '')}
await cadastre.close();`,
  );
// The generated part of the page repeats those in the comments.
const handWritten = read('docs/reference/library.md').replace(/<!-- Generated.*<!-- End/s, '');
const inDocs = [...handWritten.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);
const EXAMPLES = [...inComments, ...inDocs];

const DAILY = `import { defineProduct, z } from 'cadastre';
export default defineProduct({
  name: 'daily',
  owner: 'finance',
  inputs: ['orders'],
  schema: z.object({ day: z.iso.date(), total: z.number() }),
  rows: { sql: 'SELECT day, sum(total) AS total FROM orders GROUP BY day' },
});`;

test('the examples are found', () => {
  expect([inComments.length, inDocs.length]).toEqual([11, 2]);
});

// What an example prints stands in a comment after its console.log.
test.each(EXAMPLES.map((code) => [/console\.log.*/.exec(code)[0], code]))('%s', async (_, code) => {
  const folder = await folderWith({
    'lake/orders/day=2024-01-30/a.parquet': parquet('SELECT 1 AS id, 10::DOUBLE AS total'),
    'lake/orders/day=2024-01-31/a.parquet': parquet('FROM (VALUES (2, 20::DOUBLE), (3, 30::DOUBLE)) t(id, total)'),
    'work/daily/product.ts': DAILY,
    'work/example.mjs': code,
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(REPOSITORY, join(folder, 'node_modules/cadastre'), 'junction');
  const work = join(folder, 'work');
  if (!code.includes('.scan(')) await cadastre(work, 'scan', '../lake');
  const promised = [...code.matchAll(/console\.log\(.*\/\/ (.*)/g)].map(([, line]) => `${line}\n`).join('');
  expect(await mustRun(work, process.execPath, ['example.mjs'])).toBe(promised);
});

test('the examples have no type error', async () => {
  const folder = await folderWith(Object.fromEntries(EXAMPLES.map((code, i) => [`${i}.mts`, code])));
  const files = EXAMPLES.map((_, i) => join(folder, `${i}.mts`));
  const { config } = ts.readConfigFile(join(REPOSITORY, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, REPOSITORY);
  const program = ts.createProgram(files, {
    ...options,
    paths: { cadastre: [join(REPOSITORY, 'apps/cli/src/index.ts')] },
    typeRoots: [join(REPOSITORY, 'node_modules/@types')],
  });
  const errors = files.flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)));
  expect(errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '))).toEqual([]);
});

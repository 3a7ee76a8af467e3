import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, cadastre, folderWith, parquet, start } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { createProgram } from './program.ts';

const below = (command) => command.commands.flatMap((child) => [child, ...below(child)]);

test('--help names every command and fits one screen', async () => {
  const { code, stdout } = await cadastre('.', '--help');
  const lines = stdout.trimEnd().split('\n');
  expect(code).toBe(0);
  expect(lines.length).toBeLessThanOrEqual(23);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  for (const command of createProgram().commands) expect(stdout).toContain(command.name());
  expect((await cadastre('.', 'help', 'file', 'declare')).stdout).toContain('Usage: cadastre file declare');
});

test('help lists each command in one line of a screen', async () => {
  const lines = (await cadastre('.', 'help')).stdout.split('\n');
  expect(lines.length).toBeGreaterThan(createProgram().commands.length);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
});

test('each command, argument and flag has a description', () => {
  const undescribed = below(createProgram()).flatMap((command) =>
    [command, ...command.registeredArguments, ...command.options]
      .filter((part) => !(part === command ? part.description() : part.description))
      .map((part) => `${command.parent.name()} ${command.name()}: ${part.name()}`),
  );
  expect(undescribed).toEqual([]);
});

test("each command's help has an example of it", () => {
  for (const command of below(createProgram())) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help, command.name()).toMatch(new RegExp(`Examples:\\n[^]*cadastre (\\S+ )?${command.name()}\\b`));
  }
});

test('--help and list load no server, database or AWS SDK', async () => {
  const root = await folderWith({
    'lake/t/a.parquet': parquet('SELECT 1 AS n'),
    'hooks.mjs': `import { appendFileSync } from 'node:fs';
      export const load = (url, context, next) => (appendFileSync('loaded.txt', url + '\\n'), next(url, context));`,
    'watch.mjs': `import { appendFileSync, writeFileSync } from 'node:fs';
      import { createRequire, register } from 'node:module';
      writeFileSync('loaded.txt', '');
      register('./hooks.mjs', import.meta.url);
      process.on('exit', () => appendFileSync('loaded.txt', Object.keys(createRequire(import.meta.url).cache).join('\\n')));`,
  });
  await cadastre(root, 'scan', 'lake');
  const heavy = async (...args) => {
    expect((await start(root, process.execPath, ['--import', './watch.mjs', BIN, ...args]).done).code).toBe(0);
    return /node_modules\/(@duckdb|@aws-sdk|fastify|pg|stream-json)\//.exec(
      readFileSync(join(root, 'loaded.txt'), 'utf8'),
    )?.[1];
  };
  expect([await heavy('--help'), await heavy('list'), await heavy('sql', 'FROM t')]).toEqual([
    undefined,
    undefined,
    '@duckdb',
  ]);
  // All of zod is 600 kB, and one stray import would bring it in.
  const kilobytes = async (...args) => {
    await heavy(...args);
    const files = readFileSync(join(root, 'loaded.txt'), 'utf8').match(/^file:.*\/dist\/.*/gm);
    return files.reduce((sum, url) => sum + statSync(new URL(url)).size, 0) / 1000;
  };
  expect(await kilobytes('--help')).toBeLessThan(250);
  expect(await kilobytes('list')).toBeLessThan(650);
  expect(await kilobytes('sql', 'FROM t')).toBeLessThan(750);
});

import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '@cadastre/system/lock';
import { cadastre, folderWith, tempFolder } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { createProgram } from '../program.ts';
import { expectedAfter } from './expected.ts';

const program = createProgram();

function offered(line) {
  const words = line.split(' ');
  const { candidates, assets, paths } = expectedAfter(program, words.slice(0, -1), words.at(-1));
  return [...candidates.map(({ value }) => value), ...(assets ? ['ASSETS'] : []), ...(paths ? ['PATHS'] : [])];
}

test('every command, flag and fixed choice of the program is offered', () => {
  const walk = (command, line) => {
    for (const child of command.commands) {
      expect(offered(line)).toContain(child.name());
      walk(child, `${line}${child.name()} `);
    }
    for (const { long, argChoices } of command.options) {
      expect(offered(`${line}-`)).toContain(long);
      if (argChoices)
        expect([offered(`${line}${long} `), offered(`${line}${long}=`)]).toEqual([argChoices, argChoices]);
    }
  };
  walk(program, '');
});

test.each([
  ['show ', 'ASSETS'],
  ['--json show --files ', 'ASSETS'],
  ['show --server show ', 'ASSETS'],
  ['show -- -', 'ASSETS'],
  ['check a b --fail-on=info ', 'ASSETS'],
  ['entity draft ', 'ASSETS'],
  ['advise ', 'ASSETS PATHS'],
  ['scan ', 'PATHS'],
  ['diff a ', 'PATHS'],
  ['sql --output ', 'PATHS'],
  ['measure --html ', 'PATHS'],
  ['scan --date-order ', 'dmy mdy ymd'],
  ['completion ', 'bash zsh fish'],
  ['help init ', 'product mesh'],
  ['show orders ', '--json --files --server --help'],
  ['scan --owner ', ''],
  ['withdraw orders ', ''],
  ['file show ', ''],
  ['category show ', ''],
  ['nonsense ', ''],
])('"%s" is followed by: %s', (line, expected) => {
  expect(offered(line).join(' ')).toBe(expected);
});

test('completing writes nothing, waits for no lock, and is silent where there is no usable catalog', async () => {
  const root = await folderWith({ 'lake/orders/a.csv': 'n\n1\n' });
  await cadastre(root, 'scan', 'lake');
  const complete = async (folder) => {
    const { code, stdout, stderr } = await cadastre(folder, '__complete', 'fish', 'show', '');
    return [code, stdout, stderr];
  };
  const state = () => readdirSync(root, { recursive: true }).map((path) => [path, statSync(join(root, path)).mtimeMs]);
  await withLock(join(root, '.cadastre'), async () => {
    const before = state();
    expect(await complete(join(root, 'lake'))).toEqual([0, 'words\norders\n', '']);
    expect(state()).toEqual(before);
  });
  writeFileSync(join(root, '.cadastre/catalog.json'), '{');
  for (const folder of [root, tempFolder()]) expect(await complete(folder)).toEqual([0, 'words\n', '']);
});

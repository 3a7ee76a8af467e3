import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith } from '@cadastre/testing';
import { eventually } from '@cadastre/testing/services';
import { programNamed, terminal } from '@cadastre/testing/terminal';
import { expect, test } from 'vitest';

const NAMES = ['orders', 'sales 2024', `it's "a" \\ b!`, 'x$(touch ran)`touch ran`;*', 'ns:table', 'zürich'];

/** What is typed, where \t is Tab, and the arguments that the command then gets. */
const CASES = [
  ['repar\t', ['repartition']],
  ['entity dr\tord\t--ow\t', ['entity', 'draft', 'orders', '--owner']],
  ['sql --format pa\t--engine=tr\t', ['sql', '--format', 'parquet', '--engine=trino']],
  ['drift sal\tit\tx\tns:t\tz\t', ['drift', ...NAMES.slice(1)]],
  ['drift sales\\ 2\t', ['drift', NAMES[1]]],
  ["drift 'it\t", ['drift', NAMES[2]]],
  ['drift "x\t', ['drift', NAMES[3]]],
  ['scan my\tda\t', ['scan', 'my lake/data.csv']],
  ['sql --output=my\tda\t', ['sql', '--output=my lake/data.csv']],
  ['show my\t', ['show', 'my']],
  ["drift '$(touch ran)' ord\t", ['drift', '$(touch ran)', 'orders']],
];

test.each([
  ['bash', ['--norc']],
  ['zsh', ['-f']],
  ['fish', ['--no-config']],
])('%s completes commands, flags, choices, assets and paths, and runs none of them', async (shell, flags) => {
  const root = await folderWith({
    'my lake/data.csv': 'n\n1\n',
    // It completes as the real command does, and otherwise notes its arguments.
    'bin/cadastre': `#!/bin/sh
      case $1 in __complete|completion) exec node "$CADASTRE" "$@";; esac
      printf '%s\\n' "$@" > next && mv next given`,
  });
  chmodSync(join(root, 'bin/cadastre'), 0o755);
  await cadastre(root, 'scan', 'my lake');
  const file = join(root, '.cadastre/catalog.json');
  const catalog = JSON.parse(readFileSync(file, 'utf8'));
  const entries = [...NAMES, 'o\nther', 'o\x1b[2J'].map((name) => ({ ...catalog.entries[0], name }));
  writeFileSync(file, JSON.stringify({ ...catalog, entries }));

  const screen = await terminal(root, [await programNamed(shell), ...flags], { bin: join(root, 'bin') });
  await screen.type(`cadastre completion ${shell} > script; source ./script; echo ready\n`);
  await screen.shows(/^ready\n./m);
  for (const [typed, expected] of CASES) {
    writeFileSync(join(root, 'given'), '');
    await screen.type(`cadastre ${typed}\r`);
    const given = await eventually(() => readFileSync(join(root, 'given'), 'utf8').match(/.+/g).slice(), 30).catch(() =>
      screen.shows(/./),
    );
    expect(given, typed).toEqual(expected);
  }
  expect(existsSync(join(root, 'ran'))).toBe(false);
});

import { printable } from '@cadastre/output/document';
import type { Command } from 'commander';
import { escaped, splitLine, withoutOpenEscape } from './bash-words.ts';
import { type Candidate, type Expected, expectedAfter } from './expected.ts';

/** From the catalog's file alone, which takes no lock and asks no database. */
async function assetNames(): Promise<string[]> {
  const { Workspace } = await import('@cadastre/workspace/workspace');
  const { readState } = await import('@cadastre/catalog/state/store');
  // A control character could end a line of the answer, or act on the terminal.
  return readState(Workspace.require())
    .entries.map(({ name }) => name)
    .filter((name) => printable(name) === name);
}

async function candidatesOf({ candidates, assets }: Expected): Promise<Candidate[]> {
  // A missing or damaged catalog is for the command itself to report.
  const names = assets ? await assetNames().catch(() => []) : [];
  return [...candidates, ...names.map((value) => ({ value }))];
}

const answerText = ({ paths }: Pick<Expected, 'paths'>, lines: readonly string[]): string =>
  `${[paths ? 'paths' : 'words', ...lines].join('\n')}\n`;

/** Bash replaces only `replaced`: the end of the last word, after an opening quote, an equals sign or a colon. */
async function answerBash(program: Command, line = '', replaced = ''): Promise<string> {
  const { words, quote } = splitLine(line);
  if (/^\d?[<>]+$/.test(words.at(-2) ?? '')) return answerText({ paths: true }, []);
  const typed = words.at(-1) ?? '';
  const expected = expectedAfter(program, words.slice(1, -1), typed);
  const lines = (await candidatesOf(expected))
    .map(({ value }) => (expected.prefix ?? '') + value)
    .filter((word) => word.startsWith(typed))
    .map((word) => withoutOpenEscape(replaced, quote) + escaped(word.slice(typed.length), quote));
  return answerText(expected, lines);
}

/** What a script of `cadastre completion` is told. zsh and fish give the words, and match and quote candidates themselves. */
export async function answer(program: Command, [shell, ...words]: readonly string[]): Promise<string> {
  if (shell === 'bash') return answerBash(program, ...words);
  const expected = expectedAfter(program, words.slice(0, -1), words.at(-1) ?? '');
  const lineOf = ({ value, description }: Candidate): string =>
    shell === 'zsh'
      ? [value.replace(/[\\:]/g, '\\$&'), description ?? []].flat().join(':')
      : [(expected.prefix ?? '') + value, description ?? []].flat().join('\t');
  return answerText(expected, (await candidatesOf(expected)).map(lineOf));
}

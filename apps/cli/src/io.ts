import { resolve } from 'node:path';
import type { Pieces } from '@cadastre/operations/save-text';
import { type Block, printable } from '@cadastre/output/document';
import { terminalText } from '@cadastre/output/terminal';
import { isStdoutClosed, writeStdout } from './stdout.ts';

export const EXIT = { done: 0, findings: 1, input: 2, unreachable: 3 } as const;

/** The option that every command has. */
export interface Common {
  readonly json?: boolean;
}

let hasPrinted = false;

function write(piece: string | Uint8Array): Promise<void> {
  hasPrinted = true;
  return writeStdout(piece);
}

export function print(text: string): void {
  void write(text);
}

/**
 * Writes text as fast as its reader takes it: to standard output, or to a file that appears only when it is whole. If the
 * reader of standard output leaves, no more pieces are asked for.
 */
export async function send(pieces: Pieces, file?: string): Promise<void> {
  if (file !== undefined) return (await import('@cadastre/operations/save-text')).saveText(resolve(file), pieces);
  for await (const piece of pieces) {
    await write(piece);
    if (isStdoutClosed()) return;
  }
}

export function isOutputUntouched(): boolean {
  return !hasPrinted;
}

/** A command's result: one JSON value, or blocks for people. */
export function report({ json }: Common, value: unknown, blocks: () => readonly Block[]): void {
  print(json ? `${JSON.stringify(value, null, 2)}\n` : terminalText(blocks()));
}

export function note(message: string): void {
  process.stderr.write(`${message.split('\n').map(printable).join('\n')}\n`);
}

export function warn(message: string): void {
  note(`Warning: ${message}`);
}

/** The worse of the two decides: storage that could not be reached may hide more findings. */
export function setExit({ findings = false, unreachable = false }): void {
  process.exitCode = unreachable ? EXIT.unreachable : findings ? EXIT.findings : EXIT.done;
}

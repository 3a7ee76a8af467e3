import type { Catalog } from '@cadastre/catalog/catalog';
import { grouped } from '@cadastre/core/text';
import { type Block, printable } from '@cadastre/output/document';
import { terminalText } from '@cadastre/output/terminal';

export const EXIT = { done: 0, findings: 1, input: 2, unreachable: 3 } as const;

/** The option that every command has. */
export interface Common {
  readonly json?: boolean;
}

let hasPrinted = false;

export function print(text: string): boolean {
  hasPrinted = true;
  return process.stdout.write(text);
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

/** Shows a running count on standard error: in place on a terminal, and now and then in a log. */
export async function withProgress<T>(
  action: (onProgress: (opened: number) => void) => Promise<T>,
  label = 'Reading files',
): Promise<T> {
  const { isTTY } = process.stderr;
  let next = Date.now() + (isTTY ? 200 : 2000);
  try {
    return await action((opened) => {
      if (Date.now() < next) return;
      next = Date.now() + (isTTY ? 100 : 5000);
      process.stderr.write(`${isTTY ? '\r' : ''}${label}: ${grouped(opened)}${isTTY ? '' : '\n'}`);
    });
  } finally {
    if (isTTY) process.stderr.write('\r\x1b[K');
  }
}

/** The catalog of the workspace that the current folder is in. */
export async function openCatalog(): Promise<Catalog> {
  const [open, { Workspace }] = await Promise.all([
    import('@cadastre/catalog/open'),
    import('@cadastre/workspace/workspace'),
  ]);
  return open.openCatalog(Workspace.require());
}

import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { checkOutput, outputFailure, saveFile } from './output-file.ts';

export interface FileChange {
  readonly file: string;
  /** Left out to remove the file. */
  readonly text?: string;
}

/** Writes and removes files that a user keeps, in order. If one cannot be changed, those before it are put back. */
export function changeFiles(changes: readonly FileChange[]): void {
  const undo: (() => void)[] = [];
  for (const { file } of changes) if (existsSync(file)) checkOutput(file);
  for (const { file, text } of changes) {
    try {
      const earlier = existsSync(file) ? readFileSync(file) : undefined;
      const made = mkdirSync(dirname(file), { recursive: true });
      if (made) undo.push(() => rmSync(made, { recursive: true }));
      if (text === undefined) rmSync(file);
      else saveFile(file, text);
      undo.push(() => (earlier ? saveFile(file, earlier) : rmSync(file)));
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw outputFailure(file, error);
    }
  }
}

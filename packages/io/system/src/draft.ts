import { renameSync, rmSync } from 'node:fs';
import { flush } from './files.ts';

let drafts = 0;

/**
 * Has `write` make a file under another name, and moves it to `path` only when it is whole. This is for writers that
 * need a path, such as DuckDB and streams. The folder has to exist, and errors are passed on as they are.
 */
export async function withDraft<T>(
  path: string,
  write: (draft: string) => T | Promise<T>,
  { durable = true } = {},
): Promise<T> {
  const draft = `${path}.${process.pid}-${drafts++}.tmp`;
  try {
    const result = await write(draft);
    if (durable) flush(draft);
    renameSync(draft, path);
    return result;
  } catch (error) {
    try {
      rmSync(draft, { force: true });
    } catch {
      // The first error names the cause.
    }
    throw error;
  }
}

import { once } from 'node:events';
import { type FileHandle, open, rename, rm, writeFile } from 'node:fs/promises';
import { InputError } from '@cadastre/core/errors';
import { systemReason } from '@cadastre/system/files';
import { print } from './io.ts';

/** Writes text as fast as its reader takes it: to standard output, or to a file that appears only when it is whole. */
export async function send(
  pieces: AsyncIterable<string> | Iterable<string>,
  file?: string,
  mode?: number,
): Promise<void> {
  if (file === undefined) {
    for await (const piece of pieces) if (!print(piece)) await once(process.stdout, 'drain');
    return;
  }
  const refuse = (error: unknown): never => {
    throw new InputError(`${file} cannot be written: ${systemReason(error)}. Check the path.`);
  };
  const draft = `${file}.${process.pid}.tmp`;
  const handle: FileHandle = await open(draft, 'w', mode).catch(refuse);
  try {
    await writeFile(handle, pieces).finally(() => handle.close());
    await rename(draft, file).catch(refuse);
  } finally {
    await rm(draft, { force: true });
  }
}

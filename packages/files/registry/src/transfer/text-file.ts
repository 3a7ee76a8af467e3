import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, InputError } from '@cadastre/core/errors';
import { detectEncoding } from '@cadastre/core/text';
import { contentOf } from '@cadastre/lake/files/csv/source';
import { systemReason } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';

export function unreadable(path: string, error: unknown): InputError {
  return new InputError(`${shortPath(path)} cannot be read: ${systemReason(error)}. Check the path.`);
}

export function stampOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${resolve(path)} ${size} ${mtimeMs}`;
}

/** A file's text in pieces, without its byte-order mark. It may be gzipped. */
export async function* textOf(path: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const chunk of await contentOf(path)) {
      decoder ??= new TextDecoder(detectEncoding(chunk), { fatal: true });
      yield decoder.decode(chunk, { stream: true });
    }
    if (decoder?.encoding === 'utf-8') decoder.decode();
  } catch (error) {
    if (codeOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw unreadable(path, error);
    throw new InputError(`${shortPath(path)} has bytes that are not ${decoder?.encoding}. Save all of it as UTF-8.`);
  }
}

import { InputError } from '@cadastre/core/errors';
import { contentOf } from '@cadastre/lake/files/text/content';
import { decodeStream } from '@cadastre/system/decode';
import { systemReason } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';

export function unreadable(path: string, error: unknown): InputError {
  return new InputError(`${shortPath(path)} cannot be read: ${systemReason(error)}. Check the path.`);
}

/** A file's text in pieces, without its byte-order mark. It may be gzipped. */
export async function* textOf(path: string): AsyncGenerator<string> {
  try {
    yield* decodeStream(await contentOf(path), path);
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(path, error);
  }
}

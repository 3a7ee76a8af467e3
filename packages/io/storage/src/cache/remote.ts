import { StorageError } from '@cadastre/core/errors';
import { systemReason } from '@cadastre/system/files';
import { joinPath } from '@cadastre/system/paths';
import type { StoredFile } from '../storage.ts';
import type { ByteRange } from './excerpt.ts';

export interface Piece {
  readonly bytes: Buffer;
  /** Stands for the content that the bytes are from. */
  readonly tag: string;
}

/** What the cache needs of a storage. Both methods fail if the object no longer has the file's stamp. */
export interface Remote {
  readonly location: string;
  readonly concurrency: number;
  readonly readAheadBytes: number;
  download(file: StoredFile, target: string): Promise<void>;
  /** Given a tag, it throws `UnreadableObjectError` if the object has other content now. */
  range(file: StoredFile, range: ByteRange, tag?: string): Promise<Piece>;
}

export function cacheFailure({ location }: Remote, path: string, error: unknown): StorageError {
  const fix = 'Make room, or set CADASTRE_CACHE_DIR';
  return new StorageError(`${joinPath(location, path)} cannot be cached: ${systemReason(error)}. ${fix}`);
}

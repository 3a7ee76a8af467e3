import { createHash } from 'node:crypto';
import { readRequired, type Storage, type StoredFile } from './storage.ts';

const PIECE_BYTES = 4_000_000;

export async function sha256Of(storage: Storage, { path, bytes }: StoredFile): Promise<string> {
  const hash = createHash('sha256');
  for (let start = 0; start < bytes; start += PIECE_BYTES) {
    hash.update(await readRequired(storage, path, start, Math.min(bytes, start + PIECE_BYTES)));
  }
  return hash.digest('hex');
}

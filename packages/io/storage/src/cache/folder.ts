import { readdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { isLeased } from './lease.ts';

/** A file in the cache that a query needs. */
export interface Copy {
  readonly path: string;
  readonly bytes: number;
  /** Files from `keepNote` that count as used when it is. */
  readonly notes?: readonly string[];
  write(draft: string): Promise<void>;
}

const DEFAULT_MEGABYTES = 10_000;
const CACHED_NAME = /^[0-9a-f]{40}/;

/** The folder's size as last known, so that it is listed only when it may be full. */
let known: { folder: string; bytes: number } | undefined;

export function cacheSettings(): { folder: string; limit: number } {
  const { CADASTRE_CACHE_DIR, CADASTRE_CACHE_MB, XDG_CACHE_HOME } = process.env;
  const megabytes = Number(CADASTRE_CACHE_MB ?? DEFAULT_MEGABYTES);
  if (!(megabytes > 0))
    throw new InputError(`CADASTRE_CACHE_MB is "${CADASTRE_CACHE_MB}". Set it to a number above 0.`);
  const folder = CADASTRE_CACHE_DIR ?? join(XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cadastre');
  return { folder: resolve(folder), limit: megabytes * 1e6 };
}

/** Removes the copies used longest ago until the incoming bytes fit. */
export function makeRoom(folder: string, incoming: number, limit: number): void {
  if (known?.folder === folder && known.bytes + incoming <= limit) {
    known.bytes += incoming;
    return;
  }
  const copies = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = CACHED_NAME.test(name) ? statSync(path, { throwIfNoEntry: false }) : undefined;
    return stats ? [{ path, bytes: stats.size, used: stats.mtimeMs }] : [];
  });
  let bytes = incoming + sum(copies, (copy) => copy.bytes);
  for (const copy of copies.sort((a, b) => a.used - b.used)) {
    if (bytes <= limit) break;
    if (isLeased(copy.path)) continue;
    rmSync(copy.path, { force: true });
    bytes -= copy.bytes;
  }
  known = { folder, bytes };
}

/** Writes a small file that counts towards the cache's size. No lease holds it, so its reader has to do without it. */
export function keepNote(path: string, text: string): void {
  replaceFile(path, text, { durable: false });
  if (known?.folder === dirname(path)) known.bytes += text.length;
}

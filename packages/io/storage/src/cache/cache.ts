import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { withDraft } from '@cadastre/system/atomic';
import pMap from 'p-map';
import type { Storage, StoredFile } from '../storage.ts';
import { isLeased, type Lease } from './lease.ts';

const DEFAULT_MEGABYTES = 10_000;
const CACHED_NAME = /^[0-9a-f]{40}/;

/** The folder's size as last known, so that it is listed only when it may be full. */
let known: { folder: string; bytes: number } | undefined;

function settings(): { folder: string; limit: number } {
  const { CADASTRE_CACHE_DIR, CADASTRE_CACHE_MB, XDG_CACHE_HOME } = process.env;
  const megabytes = Number(CADASTRE_CACHE_MB ?? DEFAULT_MEGABYTES);
  if (!(megabytes > 0))
    throw new InputError(`CADASTRE_CACHE_MB is "${CADASTRE_CACHE_MB}". Set it to a number above 0.`);
  const folder = CADASTRE_CACHE_DIR ?? join(XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'cadastre');
  return { folder: resolve(folder), limit: megabytes * 1e6 };
}

/** Removes the copies used longest ago until the incoming bytes fit. */
function makeRoom(folder: string, incoming: number, limit: number): void {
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

/** Local copies of remote files, fetched into a cache of bounded size unless they are there already. */
export async function cachedCopies(
  storage: Storage,
  files: readonly StoredFile[],
  lease: Lease,
  download: (file: StoredFile, target: string) => Promise<void>,
): Promise<string[]> {
  const { folder, limit } = settings();
  const copies = files.map((file) => {
    const identity = JSON.stringify([storage.location, file.path, file.bytes, file.stamp]);
    return { file, path: join(folder, createHash('sha1').update(identity).digest('hex')) };
  });
  const sizes = new Map(copies.map(({ path, file }) => [path, file.bytes]));
  const needed = lease.bytesWith(sizes);
  if (needed > limit) {
    throw new InputError(
      `Reading ${storage.location} needs ${byteSize(needed)} of files, and the cache is limited to ` +
        `${byteSize(limit)}. Filter on the partition key, or raise CADASTRE_CACHE_MB.`,
    );
  }
  lease.hold(sizes);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const missing = copies.filter(({ path }) => !existsSync(path));
  makeRoom(
    folder,
    sum(missing, ({ file }) => file.bytes),
    limit,
  );
  await pMap(missing, ({ file, path }) => withDraft(path, (draft) => download(file, draft), { durable: false }), {
    concurrency: storage.concurrency,
  });
  const now = new Date();
  for (const { path } of copies) utimesSync(path, now, now);
  return copies.map(({ path }) => path);
}

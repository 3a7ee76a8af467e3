import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from '@cadastre/core/collections';
import { CadastreError, InputError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { withDraft } from '@cadastre/system/atomic';
import { progressCounter } from '@cadastre/system/progress';
import { Semaphore } from '@cadastre/system/semaphore';
import pMap from 'p-map';
import type { StoredFile } from '../storage.ts';
import { type Excerpter, LEAST_EXCERPTED_BYTES } from './excerpt.ts';
import { Excerpts } from './excerpts.ts';
import { type Copy, cacheSettings, makeRoom } from './folder.ts';
import type { Lease } from './lease.ts';
import { cacheFailure, type Remote } from './remote.ts';

/**
 * Local copies of remote files, fetched into a cache of bounded size unless they are there already. With an excerpter,
 * the copy of a large file may hold only the parts that it chooses.
 */
export async function cachedCopies(
  remote: Remote,
  files: readonly StoredFile[],
  lease: Lease,
  excerpter?: Excerpter,
): Promise<string[]> {
  const [{ folder, limit }, { location, concurrency }] = [cacheSettings(), remote];
  const requests = new Semaphore(concurrency);
  const copyOf = async (file: StoredFile): Promise<Copy & { file: StoredFile }> => {
    const identity = JSON.stringify([location, file.path, file.bytes, file.stamp]);
    const path = join(folder, createHash('sha1').update(identity).digest('hex'));
    const isWhole = !excerpter || file.bytes < LEAST_EXCERPTED_BYTES || existsSync(path);
    const excerpt = isWhole ? undefined : await new Excerpts(remote, file, path, excerpter, requests).needed();
    const write: Copy['write'] = (draft) => requests.during(() => remote.download(file, draft));
    return { file, ...(excerpt ?? { path, bytes: file.bytes, write }) };
  };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const copies = await pMap(files, copyOf, { concurrency });
  const sizes = new Map(copies.map(({ path, bytes }) => [path, bytes]));
  const needed = lease.bytesWith(sizes);
  if (needed > limit) {
    throw new InputError(
      `Reading ${location} needs ${byteSize(needed)} of files, and the cache is limited to ` +
        `${byteSize(limit)}. Filter on the partition key, name fewer columns, or raise CADASTRE_CACHE_MB.`,
    );
  }
  lease.hold(sizes);
  // Before room is made, so that the notes are the last to go.
  markUsed(copies);
  const missing = copies.filter(({ path }) => !existsSync(path));
  makeRoom(
    folder,
    sum(missing, ({ bytes }) => bytes),
    limit,
  );
  const fetch = ({ file, path, write }: (typeof copies)[number]): Promise<void> =>
    withDraft(path, write, { durable: false }).catch((error) => {
      throw error instanceof CadastreError ? error : cacheFailure(remote, file.path, error);
    });
  const fetched = progressCounter('files downloaded', missing.length);
  await pMap(missing, (copy) => fetch(copy).then(() => fetched()), { concurrency });
  return copies.map(({ path }) => path);
}

function markUsed(copies: readonly Copy[]): void {
  const now = new Date();
  for (const path of copies.flatMap(({ path, notes = [] }) => [path, ...notes])) {
    try {
      utimesSync(path, now, now);
    } catch {
      // It is still to be fetched.
    }
  }
}

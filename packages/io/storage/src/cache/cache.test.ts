import { existsSync, writeFileSync } from 'node:fs';
import { tempFolder } from '@cadastre/testing';
import { expect, test, vi } from 'vitest';
import { cachedCopies } from './cache.ts';
import { Lease } from './lease.ts';

test("one query's end does not let another's copies be evicted", async ({ onTestFinished }) => {
  vi.stubEnv('CADASTRE_CACHE_DIR', tempFolder());
  vi.stubEnv('CADASTRE_CACHE_MB', '0.0025');
  onTestFinished(() => void vi.unstubAllEnvs());
  const download = async (_, target) => writeFileSync(target, Buffer.alloc(1000));
  const storage = { location: 's3://bucket', concurrency: 1, download };
  const copy = (lease, ...paths) =>
    cachedCopies(
      storage,
      paths.map((path) => ({ path, bytes: 1000 })),
      lease,
    );
  const [running, ended, next] = [new Lease(), new Lease(), new Lease()];
  const [shared] = await copy(running, 'shared');
  const [, own] = await copy(ended, 'shared', 'own');
  ended.release();
  // Together the two are past the limit, and each alone is within it.
  const later = await copy(next, 'a', 'b');
  expect([shared, own, ...later].map(existsSync)).toEqual([true, false, true, true]);
  await expect(copy(next, 'c')).rejects.toThrow('the cache is limited to');
});

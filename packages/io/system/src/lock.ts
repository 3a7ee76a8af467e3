import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, StorageError } from '@cadastre/core/errors';
import { systemReason } from './files.ts';
import { shortPath } from './paths.ts';

/** How long the lock of a killed process outlives it. */
const STALE_MS = 10_000;
const WAIT_MS = 120_000;
const POLL_MS = 100;

/** Runs an action while no other process does so in the same folder. Readers take no lock. */
export async function withLock<T>(folder: string, action: () => T | Promise<T>): Promise<T> {
  const { lock } = await import('proper-lockfile');
  let release: () => Promise<void>;
  try {
    mkdirSync(folder, { recursive: true });
    release = await lock(folder, {
      lockfilePath: join(folder, '.lock'),
      stale: STALE_MS,
      retries: { retries: WAIT_MS / POLL_MS, minTimeout: POLL_MS, factor: 1 },
      // Every write is an atomic replacement, so a lock lost in a long pause cannot tear a file.
      onCompromised: () => {},
    });
  } catch (error) {
    const reason = codeOf(error) === 'ELOCKED' ? 'another process is writing to it. Try again' : systemReason(error);
    throw new StorageError(`${shortPath(folder)} cannot be written: ${reason}.`);
  }
  try {
    return await action();
  } finally {
    await release().catch(() => {});
  }
}

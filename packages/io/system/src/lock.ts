/// <reference path="./fs-native-extensions.d.ts" />
import { closeSync, fstatSync, mkdirSync, openSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { StorageError } from '@cadastre/core/errors';
import { systemReason } from './files.ts';
import { shortPath } from './paths.ts';

const WAIT_MS = 120_000;
const POLL_MS = 100;

/** The descriptor of the locked file. It polls, because a blocking wait can be neither timed out nor cancelled. */
async function acquire(path: string): Promise<number> {
  const { tryLock } = await import('fs-native-extensions');
  for (let waited = 0; waited <= WAIT_MS; waited += POLL_MS) {
    const descriptor = openSync(path, 'a');
    let isHeld = false;
    try {
      // The last holder may have removed the file since it was opened, and a lock on that file excludes nobody.
      isHeld = tryLock(descriptor) && fstatSync(descriptor).ino === statSync(path, { throwIfNoEntry: false })?.ino;
      if (isHeld) return descriptor;
    } finally {
      if (!isHeld) closeSync(descriptor);
    }
    await setTimeout(POLL_MS);
  }
  throw new Error('another process is writing to it. Try again');
}

/**
 * Runs an action while no other caller, in any process, does so in the same folder. Readers take no lock. The operating
 * system releases the lock when its process ends, however it ends.
 */
export async function withLock<T>(folder: string, action: () => T | Promise<T>): Promise<T> {
  const path = join(folder, '.write-lock');
  let descriptor: number;
  try {
    mkdirSync(folder, { recursive: true });
    descriptor = await acquire(path);
  } catch (error) {
    throw new StorageError(`${shortPath(folder)} cannot be written: ${systemReason(error)}.`);
  }
  try {
    return await action();
  } finally {
    // The folder may be shipped in a package. Windows keeps the file, since it refuses to open one that is being removed.
    if (process.platform !== 'win32') await rm(path).catch(() => {});
    closeSync(descriptor);
  }
}

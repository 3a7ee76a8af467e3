import {
  closeSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { StorageError } from '@cadastre/core/errors';
import { flush, replaceFile, withDraft } from '@cadastre/system/atomic';
import { yieldIfDue } from '@cadastre/system/exit-hooks';
import { readIfPresent, systemReason } from '@cadastre/system/files';
import { joinPath, shortPath, splitPath } from '@cadastre/system/paths';
import { quietly, type ScratchFolder, scratchFolder } from '@cadastre/system/scratch';
import { BROKEN_LINK, type Listing, MissingError, type Storage, type StoredFile, type StoredText } from '../storage.ts';
import { isGone, stampOf, Walk } from './walk.ts';

/** A link to nothing may be an unmounted disk, so what lies behind one is unknown and not missing. */
function refuseBrokenLinks(location: string): void {
  for (let path = location; !existsSync(path) && path !== dirname(path); path = dirname(path)) {
    const isLink =
      existsSync(dirname(path)) && statSync(dirname(path)).isDirectory() && lstatSync(path, { throwIfNoEntry: false });
    if (isLink) throw new StorageError(`${path} cannot be listed: ${BROKEN_LINK}`);
  }
}

async function writing<T>(path: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw new StorageError(`${shortPath(path)} cannot be written: ${systemReason(error)}`);
  }
}

/** Calls are synchronous: for many small reads they take a third of the time of the thread pool. */
export class DiskStorage implements Storage {
  readonly concurrency = 1;
  readonly readAheadBytes = 2_048;

  constructor(readonly location: string) {}

  /** With a budget it stops after about so many names, and gives the folders that are `left`. */
  async list(enter?: (folder: string) => boolean, budget = Infinity): Promise<Listing & Partial<Pick<Walk, 'left'>>> {
    await yieldIfDue();
    const walk = new Walk(this.location, budget, enter);
    try {
      walk.fromTop();
    } catch (error) {
      if (!isGone(error)) throw this.failure('', error);
      refuseBrokenLinks(this.location);
      throw new MissingError(this.location);
    }
    const { files, passed, errors, left } = walk;
    return { files, passed, errors, ...(left.length > 0 && { left }) };
  }

  async exists(): Promise<boolean> {
    return this.statOf('') !== undefined;
  }

  async stat(path: string): Promise<StoredFile | undefined> {
    const stats = this.statOf(path);
    return stats?.isFile() ? { path, bytes: stats.size, stamp: stampOf(stats) } : undefined;
  }

  async read(path: string, start: number, end: number): Promise<Uint8Array> {
    await yieldIfDue();
    const buffer = Buffer.allocUnsafe(end - start);
    let descriptor: number | undefined;
    try {
      descriptor = openSync(joinPath(this.location, path), 'r');
      for (let filled = 0; filled < buffer.length; ) {
        const got = readSync(descriptor, buffer, filled, buffer.length - filled, start + filled);
        if (got === 0) throw new Error('it changed while it was being read');
        filled += got;
      }
      return buffer;
    } catch (error) {
      throw this.failure(path, error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  async localPaths(files: readonly StoredFile[]): Promise<string[]> {
    return files.map(({ path }) => joinPath(this.location, path));
  }

  write(path: string, source: string): Promise<void> {
    const target = joinPath(this.location, path);
    const copy = (): Promise<void> => {
      mkdirSync(dirname(target), { recursive: true });
      return withDraft(target, (draft) => copyFileSync(source, draft), { folder: this.location });
    };
    // Another process's `remove` may take the folder while it is still empty.
    return writing(target, () => copy().catch((error) => (isGone(error) ? copy() : Promise.reject(error))));
  }

  async readText(path: string): Promise<StoredText | undefined> {
    const text = readIfPresent(joinPath(this.location, path));
    return text === undefined ? undefined : { text, tag: text };
  }

  async replaceText(path: string, text: string, tag: string | undefined): Promise<boolean> {
    const target = joinPath(this.location, path);
    const { withLock } = await import('@cadastre/system/lock');
    return withLock(dirname(target), () => {
      if (readIfPresent(target) !== tag) return false;
      replaceFile(target, text);
      return true;
    });
  }

  /** Folders that it leaves empty go too, as they do in a bucket. */
  remove(path: string): Promise<void> {
    return writing(joinPath(this.location, path), () => {
      rmSync(joinPath(this.location, path), { force: true });
      quietly(() => {
        for (let { folder } = splitPath(path); folder; { folder } = splitPath(folder))
          rmdirSync(joinPath(this.location, folder));
      });
    });
  }

  /** The folder lies beside the location, so that one rename puts it in place. */
  stage(): Promise<ScratchFolder> {
    const { folder } = splitPath(this.location);
    return writing(folder, () => {
      mkdirSync(folder, { recursive: true });
      return scratchFolder(folder, { removeOnSignal: true });
    });
  }

  commit(staged: string, paths: readonly string[]): Promise<void> {
    return writing(this.location, () => {
      for (const path of paths) flush(joinPath(staged, path));
      renameSync(staged, this.location);
    });
  }

  private statOf(path: string): Stats | undefined {
    try {
      return statSync(joinPath(this.location, path));
    } catch (error) {
      if (!isGone(error)) throw this.failure(path, error);
      refuseBrokenLinks(joinPath(this.location, path));
      return undefined;
    }
  }

  private failure(path: string, error: unknown): StorageError {
    return new StorageError(`${joinPath(this.location, path)} cannot be read: ${systemReason(error)}`);
  }
}

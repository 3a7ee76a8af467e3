import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { localMark, refuseMarked } from '@cadastre/catalog/state/unfinished-restore';
import { codeOf, StorageError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent, stampOf, systemReason } from '@cadastre/system/files';
import { withLock } from '@cadastre/system/lock';
import { shortPath } from '@cadastre/system/paths';
import { Semaphore } from '@cadastre/system/semaphore';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Documents } from './documents.ts';

/** The lock is polled for, so this process's own writers queue here. */
const writers = new Semaphore(1);

/** A file for each record, so that an event rewrites only its own job's. */
export class DiskDocuments implements Documents {
  private readonly folder: string;

  constructor(private readonly workspace: Workspace) {
    this.folder = workspace.statePath('lineage');
  }

  ids(): string[] {
    try {
      return readdirSync(this.folder).flatMap((name) => /^([\da-f]+)\.json$/.exec(name)?.[1] ?? []);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw new StorageError(`${shortPath(this.folder)} cannot be read: ${systemReason(error)}`);
    }
  }

  fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }

  placeOf(id: string): string {
    return shortPath(this.fileOf(id));
  }

  async revisions(): Promise<Map<string, string>> {
    return new Map(this.ids().map((id) => [id, stampOf(this.fileOf(id))]));
  }

  async *read(ids: readonly string[]): AsyncGenerator<[string, string]> {
    for (const id of ids) {
      const text = readIfPresent(this.fileOf(id));
      if (text !== undefined) yield [id, text];
    }
  }

  update(id: string, change: (text: string | undefined) => string): Promise<void> {
    return this.locked(() => {
      const before = readIfPresent(this.fileOf(id));
      const after = change(before);
      if (after !== before) replaceFile(this.fileOf(id), after);
    });
  }

  async replaceAll(texts: ReadonlyMap<string, string>): Promise<void> {
    if (texts.size + this.ids().length === 0) return;
    await this.locked(() => {
      for (const [id, text] of texts) replaceFile(this.fileOf(id), text);
      for (const id of this.ids()) if (!texts.has(id)) rmSync(this.fileOf(id));
    });
  }

  locked(action: () => void | Promise<void>): Promise<void> {
    return writers.during(() =>
      withLock(this.folder, () => {
        refuseMarked(this.workspace, localMark(this.workspace, 'unfinished-restore'));
        return action();
      }),
    );
  }
}

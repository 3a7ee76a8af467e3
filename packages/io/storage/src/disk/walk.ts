import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { codeOf } from '@cadastre/core/errors';
import { systemReason } from '@cadastre/system/files';
import { isWithin } from '@cadastre/system/paths';
import { BROKEN_LINK, type Omission, type StoredFile } from '../storage.ts';

/** Folders that can be huge and never hold a lake's tables. */
const NEVER_ENTERED = new Set(['.git', '.cadastre', '.snapshot', '.zfs', 'node_modules']);

export const isGone = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

/** The change time also catches a file that was replaced with its modification time kept, as `cp -p` does. */
export const stampOf = (stats: Stats): string => String(Math.round(Math.max(stats.mtimeMs, stats.ctimeMs) * 1000));

/** Lists folders below a location. Once it has seen `budget` names, it leaves the folders that it meets for another walk. */
export class Walk {
  readonly files: StoredFile[] = [];
  readonly passed: Omission[] = [];
  readonly errors: Omission[] = [];
  readonly left: string[] = [];
  private readonly links: string[] = [];

  constructor(
    private readonly location: string,
    private budget = Infinity,
    private readonly enter?: (folder: string) => boolean,
  ) {}

  /** Throws if the location itself cannot be listed. */
  fromTop(): void {
    this.list('');
  }

  /** Goes on with folders that another walk left. */
  from(folders: readonly string[]): this {
    for (const path of folders) {
      try {
        this.descend(path);
      } catch (error) {
        this.failed(path, error);
      }
    }
    return this;
  }

  private descend(path: string): void {
    // Only this walk knows the links that led here, which it needs to notice a loop.
    if (this.budget > 0 || this.links.length > 0) this.list(path);
    else this.left.push(path);
  }

  private list(folder: string): void {
    const items = readdirSync(folder ? `${this.location}/${folder}` : this.location, { withFileTypes: true });
    for (const item of items) {
      const path = folder ? `${folder}/${item.name}` : item.name;
      this.budget--;
      try {
        this.visit(path, item);
      } catch (error) {
        this.failed(path, error, item.isSymbolicLink());
      }
    }
  }

  private visit(path: string, item: Dirent): void {
    const full = `${this.location}/${path}`;
    const stats = item.isDirectory() ? undefined : statSync(full);
    if (stats?.isFile()) this.files.push({ path, bytes: stats.size, stamp: stampOf(stats) });
    else if (stats && !stats.isDirectory()) this.passed.push({ path, reason: 'not a regular file' });
    else if (NEVER_ENTERED.has(item.name)) this.passed.push({ path, reason: "a tool's folder, not entered" });
    else if (this.enter && !this.enter(path)) return;
    else if (stats) this.follow(path, realpathSync(full), realpathSync(full.slice(0, -item.name.length)));
    else this.descend(path);
  }

  private follow(path: string, target: string, parent: string): void {
    if (isWithin(parent, target) || this.links.includes(target)) {
      this.passed.push({ path, reason: 'a link to a folder above it' });
      return;
    }
    this.links.push(target);
    try {
      this.list(path);
    } finally {
      this.links.pop();
    }
  }

  private failed(path: string, error: unknown, isLink = false): void {
    // What went since its folder was read is simply gone.
    if (!isGone(error)) this.errors.push({ path, reason: systemReason(error) });
    else if (isLink) this.errors.push({ path, reason: BROKEN_LINK });
    else if (path.includes('\ufffd', path.lastIndexOf('/') + 1))
      this.errors.push({ path, reason: 'its name is not UTF-8. Leave it out with --exclude' });
  }
}

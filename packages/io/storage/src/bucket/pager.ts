import { Semaphore } from '@cadastre/system/semaphore';
import type { StoredFile } from '../storage.ts';
import type { Bucket, ListRequest, ObjectInfo } from './bucket.ts';
import { retried } from './retry.ts';

/** Parsing the pages of more requests than this would keep them waiting anyway. */
export const LISTINGS_AT_ONCE = 16;

/** A file, an object that marks a folder, or the folder itself, whose path ends in `/`. No two have the same path. */
export type Entry = StoredFile & Pick<ObjectInfo, 'isFolder'>;

export interface Entries {
  readonly entries: readonly Entry[];
  readonly next?: string;
}

/** Asks for the pages of one listing, a bounded number at once. Prefixes, keys and paths are relative to its root. */
export class Pager {
  private readonly requests = new Semaphore(LISTINGS_AT_ONCE);
  private hasEnded = false;
  private pending = 0;

  constructor(
    readonly bucket: Bucket,
    private readonly root: string,
  ) {}

  get isBusy(): boolean {
    return this.pending >= LISTINGS_AT_ONCE;
  }

  async page({ prefix, after, ...rest }: ListRequest): Promise<Entries> {
    const { bucket, root } = this;
    const request = { ...rest, prefix: root + prefix, after: after && root + after };
    this.pending++;
    const { objects, folders, next } = await this.requests
      .during(async () => {
        if (this.hasEnded) throw new Error('The listing has ended');
        return retried(bucket, () => bucket.list(request));
      })
      .finally(() => this.pending--);
    const entries = [
      ...objects.map(({ key, bytes, stamp, isFolder }) => ({
        path: key.slice(root.length),
        bytes,
        stamp,
        isFolder: isFolder || undefined,
      })),
      ...folders.map((key) => ({ path: key.slice(root.length), bytes: 0 })),
    ];
    // Copied, because a string that is cut from an answer keeps the whole answer in memory.
    return { entries: JSON.parse(JSON.stringify(entries)), next };
  }

  /** No request starts after this. */
  end(): void {
    this.hasEnded = true;
  }
}

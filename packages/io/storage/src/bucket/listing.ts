import { at, memoized } from '@cadastre/core/collections';
import pMap from 'p-map';
import type { StoredFile } from '../storage.ts';
import type { Bucket, ObjectInfo } from './bucket.ts';
import { restOfListing } from './key-ranges.ts';
import { type Entry, LISTINGS_AT_ONCE, Pager } from './pager.ts';
import { retried } from './retry.ts';
import { sharedLength } from './split-point.ts';

/** No store gives more entries in a page. */
const LARGEST_PAGE = 5000;

const isFile = ({ path, isFolder }: Entry): boolean => !isFolder && path !== '' && !path.endsWith('/');

/** Like all folders here, it ends in `/`, or is empty for the root. */
const folderOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);

/** Lists the folders that `enter` accepts, each by itself or many in one flat listing, whichever takes fewer requests. */
class FolderWalk {
  readonly files: StoredFile[] = [];

  constructor(
    private readonly pager: Pager,
    private readonly enter: (folder: string) => boolean,
  ) {}

  /** False if there is nothing in it. */
  async folder(parent: string): Promise<boolean> {
    const request = { prefix: parent, isOneLevel: true };
    const entries = await restOfListing(this.pager, request, await this.pager.page(request));
    const folders = new Set<string>();
    for (const entry of entries) {
      if (isFile(entry)) this.files.push(entry);
      else if (entry.path !== parent && entry.path.endsWith('/')) folders.add(entry.path);
    }
    const all = [...folders].sort();
    const entered = all.filter((folder) => this.enter(folder.slice(0, -1)));
    if (entered.length < 2 || !(await this.together(parent, all, entered)))
      await pMap(entered, (folder) => this.folder(folder), { concurrency: LISTINGS_AT_ONCE });
    return entries.length > 0;
  }

  /** Lists the prefix that some folders share, unless its first page shows that to take more requests than they are. */
  private async together(parent: string, all: readonly string[], entered: readonly string[]): Promise<boolean> {
    const [first, last] = [at(entered, 0), at(entered, entered.length - 1)];
    const prefix = this.pager.bucket.startsAnywhere ? first.slice(0, sharedLength(first, last)) : parent;
    const covered = all.filter((folder) => folder.startsWith(prefix)).length;
    if (covered / LARGEST_PAGE >= entered.length) return false;
    const childOf = ({ path }: StoredFile): string => path.slice(0, path.indexOf('/', parent.length) + 1);
    const page = await this.pager.page({ prefix });
    const pages = page.next ? covered / new Set(page.entries.map(childOf)).size : 1;
    if (pages >= entered.length) return false;
    const wanted = new Set(entered);
    const isEnteredBelow = memoized((folder: string) => isEntered(folderOf(folder)) && this.enter(folder.slice(0, -1)));
    const isEntered = (folder: string): boolean => wanted.has(folder) || isEnteredBelow(folder);
    for (const entry of await restOfListing(this.pager, { prefix }, page))
      if (isFile(entry) && wanted.has(childOf(entry)) && isEntered(folderOf(entry.path))) this.files.push(entry);
    return true;
  }
}

/**
 * The files below a prefix in the order of their keys, without those in the folders that `enter` declines. It gives none
 * if there is no object at all, not even one that marks a folder.
 */
export async function filesBelow(
  bucket: Bucket,
  root: string,
  enter?: (folder: string) => boolean,
): Promise<StoredFile[] | undefined> {
  const pager = new Pager(bucket, root);
  try {
    if (!enter) {
      const entries = await restOfListing(pager, { prefix: '' }, await pager.page({ prefix: '' }));
      return entries.length > 0 ? entries.filter(isFile) : undefined;
    }
    const walk = new FolderWalk(pager, enter);
    return (await walk.folder('')) ? walk.files.sort((a, b) => (a.path < b.path ? -1 : 1)) : undefined;
  } finally {
    pager.end();
  }
}

/** Keys are listed in order, so an object whose key is the prefix itself comes first. */
export async function firstObject(bucket: Bucket, prefix: string): Promise<ObjectInfo | undefined> {
  for (let token: string | undefined; ; ) {
    const { objects, next } = await retried(bucket, () => bucket.list({ prefix, limit: 1, token }));
    if (objects[0] || !next) return objects[0];
    token = next;
  }
}

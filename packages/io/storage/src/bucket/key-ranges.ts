import { at } from '@cadastre/core/collections';
import { progressCounter } from '@cadastre/system/progress';
import type { ListRequest } from './bucket.ts';
import { type Entries, type Entry, LISTINGS_AT_ONCE, type Pager } from './pager.ts';
import { sharedLength, splitPoint } from './split-point.ts';

/*
 * A listing's pages come one after another, so more listings are started at guessed keys. Each goes on until a page of it
 * holds the first entry of a later one. Ranges are joined only by that overlap, and never by comparing keys, so nothing
 * is lost to a bad guess, or on a server that sorts in its own way or ignores where to start.
 */

interface Range {
  readonly after: string;
  readonly pages: (readonly Entry[])[];
  /** The least and the greatest path of its latest page. */
  span?: { readonly first: string; readonly last: string };
  isDone?: boolean;
  /** The range that it ran into. */
  next?: Range;
}

/** A guess costs a request, and a good one also an overlap. A short listing makes none, and a long one few. */
const guessesAfter = (pages: number): number => Math.min(2 * (pages - 1), LISTINGS_AT_ONCE + pages / 4);

class KeyRanges {
  /** In the order of where they start. */
  private readonly ranges: Range[] = [];
  private readonly byFirstPath = new Map<string, Range>();
  private readonly running: Promise<void>[] = [];
  private readonly listed = progressCounter('names listed');
  private canSplit: boolean;
  /** Those that were followed by another in their range. */
  private pages = 0;
  /** What all the paths so far begin with. */
  private shared?: string;

  constructor(
    private readonly pager: Pager,
    private readonly request: ListRequest,
  ) {
    this.canSplit = pager.bucket.startsAnywhere;
  }

  async list(page: Entries): Promise<Entry[]> {
    const first: Range = { after: '', pages: [] };
    this.ranges.push(first);
    await this.follow(first, page);
    for (const running of this.running) await running;
    const [entries, overlap] = [[] as Entry[], new Set<string>()];
    for (let range: Range | undefined = first; range; range = range.next) {
      for (const own of range.pages) for (const entry of own) if (!overlap.has(entry.path)) entries.push(entry);
      if (range.next) for (const { path } of range.pages.at(-1) ?? []) overlap.add(path);
    }
    return entries;
  }

  private async follow(range: Range, firstPage: Entries): Promise<void> {
    for (let page = firstPage; this.add(range, page); ) {
      const coming = this.pager.page({ ...this.request, token: page.next, after: range.after || undefined });
      this.split();
      page = await coming;
    }
    range.isDone = true;
    this.split();
  }

  /** False if the range ends with this page. */
  private add(range: Range, { entries, next }: Entries): boolean {
    range.pages.push(entries);
    this.listed(entries.length);
    if (!next) return false;
    let [first, last] = [entries[0]?.path, entries[0]?.path];
    for (const { path } of entries) {
      const other = this.byFirstPath.get(path);
      if (other && other.after > range.after) range.next = other;
      if (path < (first as string)) first = path;
      if (path > (last as string)) last = path;
    }
    if (first !== undefined && last !== undefined && first !== last) {
      range.span = { first, last };
      const shared = this.shared ?? first;
      this.shared = shared.slice(0, Math.min(sharedLength(shared, first), sharedLength(shared, last)));
      if (!range.next) this.pages++;
    }
    return !range.next;
  }

  /** Starts ranges while requests are to spare, in the gaps that seem the largest. */
  private split(): void {
    while (this.canSplit && !this.pager.isBusy && this.running.length < guessesAfter(this.pages)) {
      const points = this.ranges.flatMap(({ span, isDone }) => {
        if (!span || isDone) return [];
        const bound = this.ranges.find(({ after }) => after > span.last)?.after;
        return splitPoint({ ...span, bound }, this.shared?.length ?? 0) ?? [];
      });
      const [after] = points.filter((key) => key.startsWith(this.request.prefix)).sort((a, b) => a.length - b.length);
      if (after === undefined) return;
      const range: Range = { after, pages: [] };
      this.ranges.splice(this.ranges.findLastIndex((other) => other.after < after) + 1, 0, range);
      const running = this.start(range);
      // A failure is thrown when `list` comes to it.
      running.catch(() => undefined);
      this.running.push(running);
    }
  }

  private async start(range: Range): Promise<void> {
    // Most guesses lead to keys that another range has, so they ask for one entry. A server may refuse to start at a key,
    // and any other fault is met by the range before this one too.
    const page = await this.pager.page({ ...this.request, after: range.after, limit: 1 }).catch(() => undefined);
    const path = page?.entries[0]?.path;
    if (!page || (path !== undefined && path === at(this.ranges, 0).pages[0]?.[0]?.path)) this.canSplit = false;
    if (!page || path === undefined || this.isListed(path)) return this.split();
    this.byFirstPath.set(path, range);
    await this.follow(range, page);
  }

  private isListed(path: string): boolean {
    return this.ranges.some(({ pages }) => {
      const [first, last] = [pages[0]?.[0], pages.at(-1)?.at(-1)];
      return first && last && first.path <= path && path <= last.path;
    });
  }
}

/** All the entries of a listing in the server's order, given its first page. */
export function restOfListing(pager: Pager, request: ListRequest, page: Entries): Promise<Entry[]> {
  return new KeyRanges(pager, request).list(page);
}

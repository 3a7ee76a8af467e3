import { compareText } from '@cadastre/core/text';
import { RegistryError } from './errors.ts';

export const PAGE = { usual: 100, most: 10_000 };

export interface PageOptions {
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface Page<T> {
  readonly items: readonly T[];
  /** Null on the last page. */
  readonly next: string | null;
}

export function limitOf({ limit = PAGE.usual }: PageOptions): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= PAGE.most) return limit;
  throw new RegistryError('invalid', `Use a limit from 1 to ${PAGE.most}.`);
}

export function cursorOf(place: string): string {
  return Buffer.from(place).toString('base64url');
}

/** What `cursorOf` was given, which must have this form. */
export function placeOf({ cursor }: PageOptions, form = /^[^\0]*$/): string | undefined {
  if (!cursor) return undefined;
  const place = Buffer.from(cursor, 'base64url').toString();
  if (cursorOf(place) === cursor && form.test(place)) return place;
  throw new RegistryError('invalid', 'This cursor is not from this list. Give the "next" of the page before.');
}

/** A page from a look-up that asked for one item more than the limit. */
export function pageOf<T>(found: readonly T[], limit: number, place: (last: T) => string): Page<T> {
  const items = found.slice(0, limit);
  return { items, next: found.length > limit ? cursorOf(place(items.at(-1) as T)) : null };
}

/** Every item of a list: `await everyItem((page) => registry.datasets.list(page))`. */
export async function everyItem<T>(list: (page: PageOptions) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  for (let cursor: string | undefined; ; ) {
    const { items, next } = await list({ limit: PAGE.most, cursor });
    all.push(...items);
    if (!next) return all;
    cursor = next;
  }
}

/** A page of a list that is all in memory. */
export function pageFrom<T>(all: readonly T[], options: PageOptions, place: (item: T) => string): Page<T> {
  const after = placeOf(options);
  const rest = after === undefined ? [...all] : all.filter((item) => compareText(place(item), after) > 0);
  return pageOf(
    rest.sort((a, b) => compareText(place(a), place(b))),
    limitOf(options),
    place,
  );
}

import type { Entry } from '@cadastre/catalog/entry';
import { unknownAsset } from '@cadastre/catalog/names';
import { RegistryError } from '@cadastre/registry/errors';
import { cursorOf, limitOf, type PageOptions, placeOf } from '@cadastre/registry/pages';
import type { Page } from '@cadastre/views/schemas/parts';
import type { Snapshot } from '@cadastre/views/snapshot';
import { z } from 'zod';
import { documented, pageQuery, type typed } from '../api/common.ts';

export type Api = ReturnType<typeof typed>;

export const described = <T extends z.ZodType>(summary: string, reply: T) => documented('Catalog', summary, reply);

export const word = z.string().max(1000);

export const named = z.strictObject({ name: word });

/** A table that is not catalogued goes by its namespace and its name, which may each be long. */
export const tableName = z.string().max(10_000);

/** A parameter that may be given several times. */
export const repeated = z.union([word.transform((one) => [one]), z.array(word).max(200)]).optional();

export function entryNamed({ catalog }: Snapshot, name: string): Entry {
  const found = catalog.named(name);
  if (found.length === 1 && found[0]) return found[0];
  throw new RegistryError(found.length ? 'invalid' : 'not_found', unknownAsset(name, found, catalog.names));
}

export const nothingAsked = z.strictObject({});

export const paging = z.strictObject(pageQuery);

/**
 * A page of a list that is in memory. The cursor names the last item given, so that items that come or go before it
 * shift nothing. If that item has gone itself, its position stands in for it.
 */
export function pageIn<T>(all: readonly T[], options: PageOptions, nameOf: (item: T) => string): Page<T> {
  const [, position, name] = /^(\d+) (.*)$/s.exec(placeOf(options, /^\d{1,9} /) ?? '') ?? [];
  let start = Number(position ?? 0);
  const before = all[start - 1];
  if (start > 0 && (before === undefined || nameOf(before) !== name)) {
    start = all.findIndex((item) => nameOf(item) === name) + 1 || start - 1;
  }
  const items = all.slice(start, start + limitOf(options));
  const end = start + items.length;
  return { items, total: all.length, next: end < all.length ? cursorOf(`${end} ${nameOf(all[end - 1] as T)}`) : null };
}

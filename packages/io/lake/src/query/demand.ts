import type { Column } from '@cadastre/contract/columns';
import type { Survey } from '@cadastre/contract/survey';
import { fold } from '@cadastre/core/text';
import type { Predicate } from '@cadastre/cost/predicate';
import { LEAST_EXCERPTED_BYTES } from '@cadastre/storage/cache/excerpt';
import { isLocal } from '@cadastre/storage/schemes';
import type { StoredFile } from '@cadastre/storage/storage';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import { identifier } from './quote.ts';

/** False for a column that a statement cannot read, so that it is not fetched and no work is done to make it exact. */
export type Needed = (column: Column) => boolean;

/** What a statement needs of a relation. A relation may lack the rest. */
export interface Demand {
  readonly needed?: Needed;
  /** Holds for every row that is needed. The statement still has to test it. */
  readonly predicate?: Predicate;
}

export function named(names: Iterable<string>): Needed {
  const folded = new Set([...names].map(fold));
  return ({ name }) => folded.has(fold(name));
}

/** The columns that some SQL has in quotes, as `identifier` writes them. */
export function quotedIn(sql: string): Needed {
  const folded = fold(sql);
  return ({ name }) => folded.includes(identifier(fold(name)));
}

/** A table, and the files that are read of it if those are not all. */
export type TableFiles = Surveyed & { readonly files?: readonly StoredFile[] };

/** Whether some file may be fetched only in part. */
export function isFetchedInPart({ storage, survey, files }: TableFiles): boolean {
  if (isLocal(storage.location) || formatsOf(survey).file.isText) return false;
  return (files ?? [survey]).some(({ bytes }) => bytes >= LEAST_EXCERPTED_BYTES);
}

/** Whether a column's values are as its files have them, so that a row group's bounds hold for it. */
export function hasStoredValues({ partitionKey, partialKey = [], chosen = [] }: Survey): Needed {
  const isOther = named([...partitionKey, ...partialKey, ...chosen]);
  return (column) => !isOther(column);
}

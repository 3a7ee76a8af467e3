import { type Column, findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { type Filter, predicateOf } from './predicate.ts';
import type { Work } from './price.ts';
import { keyTest } from './prune.ts';

/** Files under one partition key. */
export interface Store {
  /** Its value of the column that splits the stores, or null where there is only one. */
  readonly value: Value;
  readonly key: readonly Column[];
  readonly files: readonly { readonly partition: readonly Value[]; readonly rows: number }[];
  /** How many columns it holds. */
  readonly width: number;
}

export interface PricedQuestion {
  /** How many columns it selects. */
  readonly selected: number;
  readonly filters: readonly Filter[];
  /** It is asked once for each of these values of a column. */
  readonly forEach?: { readonly column: string; readonly values: ReadonlySet<Value> };
}

export type StorageFormat = 'columnar' | 'row';

/** What a question reads in one store. A filter prunes only on the store's key or on the column that splits the stores. */
export function workIn(
  store: Store,
  splitBy: Column | undefined,
  question: PricedQuestion,
  format: StorageFormat,
): Work {
  const { forEach } = question;
  const predicate = predicateOf(question.filters);
  const isSplitAsked = splitBy && forEach && findColumn([splitBy], forEach.column);
  if (splitBy && !keyTest([splitBy], predicate)([store.value])) return { files: 0, cells: 0 };

  // Of the askings, one reaches a file that has a single value of their column, and all reach any other file.
  const position = forEach ? indexOfColumn(store.key, forEach.column) : -1;
  const askings = (partition: readonly Value[]): number => {
    if (!forEach) return 1;
    if (isSplitAsked) return Number(forEach.values.has(store.value));
    return position < 0 ? forEach.values.size : Number(forEach.values.has(partition[position] ?? null));
  };
  const isTouched = keyTest(store.key, predicate);
  let [files, rows] = [0, 0];
  for (const file of store.files) {
    const times = isTouched(file.partition) ? askings(file.partition) : 0;
    files += times;
    rows += times * file.rows;
  }
  return { files, cells: rows * (format === 'row' ? store.width : question.selected) };
}

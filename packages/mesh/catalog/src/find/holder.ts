import { type Column, findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { compareScalars, parserOf, type Scalar } from '@cadastre/contract/values';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { typedFilter } from '@cadastre/cost/filter';
import { complementOf, type Filter, predicateOf } from '@cadastre/cost/predicate';
import { pruner } from '@cadastre/cost/prune';

/** An asset, with those of its files that may hold rows of a question. */
export interface Holder<E = unknown> {
  readonly entry: E;
  readonly survey: Survey;
  /** The question's filters in this asset's types. */
  readonly filters: readonly Filter[];
  readonly files: readonly FileRecord[];
}

export interface Bound {
  readonly text: string;
  readonly scalar: Scalar;
}

export type Bounds = readonly [min: Bound, max: Bound];

const lastAsked = new WeakMap<Survey, { readonly filters: string; readonly files: readonly FileRecord[] }>();

/** The files that may hold rows of a question. Judging, reading and pricing an asset each ask this in turn. */
export async function filesFor(survey: Survey, typed: readonly Filter[]): Promise<readonly FileRecord[]> {
  const [last, filters] = [lastAsked.get(survey), JSON.stringify(typed)];
  if (last?.filters === filters) return last.files;
  const files = await fileIndexOf(survey).matching(predicateOf(typed), 'statistics');
  lastAsked.set(survey, { filters, files });
  return files;
}

/** `undefined` for an asset that cannot be filtered so, or whose files all rule the question out. */
export async function holderOf<E>(entry: E, survey: Survey, asked: readonly Filter[]): Promise<Holder<E> | undefined> {
  const filters: Filter[] = [];
  for (const filter of asked) {
    const column = findColumn(survey.columns, filter.column);
    const typed = column && typedFilter(filter, column);
    if (!typed || 'problem' in typed) return undefined;
    filters.push(typed);
  }
  const files = await filesFor(survey, filters);
  return files.length > 0 ? { entry, survey, filters, files } : undefined;
}

/** Those of a holder's files in which every row is known to pass some filters. */
export function filesWithin({ survey, files }: Holder, filters: readonly Filter[]): FileRecord[] {
  const mixed = new Set(pruner(survey, complementOf(predicateOf(filters)), 'statistics')(files));
  return files.filter((file) => !mixed.has(file));
}

/** The bounds of a column, read as the given type, in each file that has a value. `undefined` if any are not known. */
export function boundsIn(survey: Survey, files: readonly FileRecord[], { name, type }: Column): Bounds[] | undefined {
  const position = indexOfColumn(
    survey.partitionKey.map((key) => ({ name: key, type })),
    name,
  );
  const places = survey.schemas.map(({ columns }) => indexOfColumn(columns, name));
  const parse = parserOf(type);
  const all: Bounds[] = [];
  for (const { partition, schema, stats, rows } of files) {
    const place = places[schema] ?? -1;
    const [value, stored] = [partition[position], survey.schemas[schema]?.columns[place]];
    if (position >= 0 ? value === null : !stored || stats[place]?.[2] === rows) continue;
    // Text is in another order than what it spells.
    if (position < 0 && (stored?.type === 'VARCHAR') !== (type === 'VARCHAR')) return undefined;
    const [min, max] = (position >= 0 ? [value, value] : (stats[place]?.slice(0, 2) ?? [])).map((text) => {
      const scalar = typeof text === 'string' ? parse(text) : undefined;
      return scalar === undefined ? undefined : { text: String(text), scalar };
    });
    if (!min || !max) return undefined;
    all.push([min, max]);
  }
  return all;
}

export const compareBounds = (a: Bound, b: Bound): number => compareScalars(a.scalar, b.scalar);

/** The least bounds that enclose all of these. */
export function hullOf(all: readonly Bounds[] = []): Bounds | undefined {
  if (all.length === 0) return undefined;
  return all.reduce(([min, max], [low, high]) => [
    compareBounds(low, min) < 0 ? low : min,
    compareBounds(high, max) > 0 ? high : max,
  ]);
}

/** The part of some bounds that a range lets through, where the two are known to meet. */
export function clipped([min, max]: Bounds, filter: Filter | undefined, type: string): Bounds {
  if (!filter) return [min, max];
  const only = 'values' in filter && filter.values.length === 1 ? (filter.values[0] ?? undefined) : undefined;
  const [first, last] = 'values' in filter ? [only, only] : [filter.min, filter.max];
  const parse = (text?: string): Scalar | undefined => (text === undefined ? text : parserOf(type)(text));
  const from = parse(filter.spans?.get(first ?? '')?.from ?? first);
  const before = parse(filter.spans?.get(last ?? '')?.before);
  const to = typeof before === 'bigint' ? before - 1n : parse(last);
  return [
    from !== undefined && compareScalars(from, min.scalar) > 0 ? { text: String(first), scalar: from } : min,
    to !== undefined && compareScalars(to, max.scalar) < 0 ? { text: String(last), scalar: to } : max,
  ];
}

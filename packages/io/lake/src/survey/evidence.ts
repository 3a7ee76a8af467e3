import { indexOfColumn, isNested } from '@cadastre/contract/columns';
import {
  type FileColumn,
  type FileRecord,
  type LeafFact,
  recordsIn,
  type Survey,
  statsAt,
} from '@cadastre/contract/survey';
import { leafOf, mapLeaves, parseType, type TypeTree, typeText, UNTYPED } from '@cadastre/contract/type-tree';
import { at, groupBy } from '@cadastre/core/collections';
import type { SeenLeaf } from './merge-types.ts';

type Files = Pick<Survey, 'schemas' | 'files'>;

/** A file that has a column, with the column's place and type in that file. */
export interface Holder {
  readonly file: FileRecord;
  readonly index: number;
  readonly type: string;
}

export function holders({ schemas, files }: Files, name: string): Holder[] {
  const indexes = schemas.map(({ columns }) => indexOfColumn(columns, name));
  if (indexes.every((index) => index < 0)) return [];
  const found: Holder[] = [];
  for (const file of recordsIn(files)) {
    const index = at(indexes, file.schema);
    if (index >= 0) found.push({ file, index, type: at(at(schemas, file.schema).columns, index).type });
  }
  return found;
}

function factOf({ file, index }: Holder, leaf: number): LeafFact[2] | undefined {
  return file.leaves?.find(([column, at]) => column === index && at === leaf)?.[2];
}

function digitsIn(holder: Holder, leaf: number): number {
  const fact = factOf(holder, leaf);
  return typeof fact === 'object' ? (fact.digits ?? 0) : 0;
}

function isEmpty(holder: Holder, leaf: number): boolean {
  const { file, index } = holder;
  return file.rows === 0 || statsAt(file, index)?.[2] === file.rows || factOf(holder, leaf) === 'empty';
}

/** A column's type in one file, with `NULL` wherever the file holds no value. */
export function typeOfValues(holder: Holder): string {
  const { file, index, type } = holder;
  if (file.rows === 0 || statsAt(file, index)?.[2] === file.rows) return UNTYPED;
  if (!file.leaves || !isNested(type)) return type;
  return typeText(mapLeaves(parseType(type), (leaf, i) => (isEmpty(holder, i) ? leafOf(UNTYPED) : leaf)));
}

/** One type that files give a column, with what their footers show of the values. */
export interface Evidence {
  readonly tree: TypeTree<SeenLeaf>;
  readonly holders: readonly Holder[];
}

const physicalType = ({ physical, type }: FileColumn): string => physical ?? type;

export function evidenceOf(parts: Files, name: string): Evidence[] {
  const storedType = ({ file, index }: Holder): string =>
    physicalType(at(at(parts.schemas, file.schema).columns, index));
  return [...groupBy(holders(parts, name), storedType)].map(([type, alike]) => {
    const bounds = (): string[] =>
      alike.flatMap(
        ({ file, index }) =>
          statsAt(file, index)
            ?.slice(0, 2)
            .filter((bound) => typeof bound === 'string') ?? [],
      );
    const tree = mapLeaves(parseType(type), (leaf, i) => ({
      ...leaf,
      isEmpty: alike.every((holder) => isEmpty(holder, i)),
      hasNanoseconds: alike.some((holder) => factOf(holder, i) === 'nanoseconds'),
      digits: alike.reduce((most, holder) => Math.max(most, digitsIn(holder, i)), 0),
      bounds: isNested(type) ? undefined : bounds,
    }));
    return { tree, holders: alike };
  });
}

import { decimalOf } from '@cadastre/contract/columns';
import type { ColumnStats, FileColumn, StoredField } from '@cadastre/contract/survey';
import { type Child, leafOf, leavesOf, mapLeaves, typeText, UNTYPED } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import type { FileMetaData, RowGroup, SchemaTree } from 'hyparquet';
import { parquetSchema } from 'hyparquet/src/metadata.js';
import { isWideDecimal, NANOSECOND_TIMES, plainType } from '../physical.ts';
import { withDistinctNames } from './names.ts';
import { statsReader } from './stats.ts';
import { type FileLeaf, fieldsOf } from './types.ts';

/** What a file's writer says of its leaves, beyond their Parquet types. */
export interface Hints {
  /** By column chunk. */
  readonly durations: readonly (string | undefined)[];
  /** Spark's times have no nanoseconds, even in INT96. */
  readonly isFromSpark: boolean;
}

export interface Chunk {
  readonly column: number;
  readonly leaf: number;
  /** Whether the statistics of the whole column do not tell that it is empty. */
  readonly isInner: boolean;
  /** Whether it may have nanoseconds that its plain type would cut. */
  readonly isFine: boolean;
  /** Of a decimal. */
  readonly scale?: number;
}

/** How the footers of files with one schema are read. */
export interface Shape {
  readonly columns: readonly FileColumn[];
  readonly fields: readonly Child[];
  readonly readers: readonly ((groups: readonly RowGroup[]) => ColumnStats | null)[];
  readonly chunks: readonly Chunk[];
}

const chunksIn = (node: SchemaTree): number => node.children.reduce((total, child) => total + chunksIn(child), 0) || 1;

function storedFields({ name, original = name, id, tree }: Child<FileLeaf>, isColumn = false): StoredField[] {
  const element = tree.kind === 'leaf' && ['BLOB', 'FLOAT'].includes(tree.type) ? tree.node.element : undefined;
  const own = {
    ...(id !== undefined && { id }),
    ...(original !== name && !isColumn && { original }),
    ...(element?.type === 'FIXED_LEN_BYTE_ARRAY' && { length: element.type_length }),
  };
  return [own, ...(tree.kind === 'leaf' ? [] : tree.children.flatMap((child) => storedFields(child)))];
}

export function shapeOf(metadata: FileMetaData, { durations, isFromSpark }: Hints): Shape {
  const readers: Shape['readers'][number][] = [];
  const chunks: Chunk[] = [];
  const root = parquetSchema(metadata);
  const fields = fieldsOf(root);
  const columns = root.children.map((field, column): FileColumn => {
    const first = chunks.length;
    const stored = at(fields, column).tree;
    const tree = mapLeaves(stored, ({ type: own, node }, leaf) => {
      const hinted = own === 'BIGINT' ? durations[chunks.length] : undefined;
      const type = own === 'INT96' && isFromSpark ? 'TIMESTAMP' : (hinted ?? own);
      const isInner = stored.kind !== 'leaf' && node.children.length === 0 && type !== UNTYPED;
      const isFine = NANOSECOND_TIMES.has(type) || type === 'DURATION_NS';
      for (let i = chunksIn(node); i > 0; i--)
        chunks.push({ column, leaf, isInner, isFine, scale: decimalOf(type)?.scale });
      return leafOf(type);
    });
    const [physical, type] = [typeText(tree), typeText(mapLeaves(tree, (leaf) => leafOf(plainType(leaf.type))))];
    readers.push(tree.kind !== 'leaf' || field.children.length ? () => null : statsReader(type, field.element, first));
    const isSpecial = physical !== type || leavesOf(tree).some((leaf) => isWideDecimal(leaf.type));
    const facts = storedFields(at(fields, column), true);
    const hasFacts = facts.some((one) => Object.keys(one).length > 0);
    return { name: field.element.name, type, ...(isSpecial && { physical }), ...(hasFacts && { fields: facts }) };
  });
  return { columns: withDistinctNames(columns), fields, readers, chunks };
}

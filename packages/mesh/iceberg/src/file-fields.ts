import { indexOfColumn } from '@cadastre/contract/columns';
import type { FileColumn, FileRecord, Survey } from '@cadastre/contract/survey';
import type { ColumnMapping, TableField } from '@cadastre/contract/table-metadata';
import { type Child, leafOf, parseType, type TypeTree } from '@cadastre/contract/type-tree';
import { at, groupBy } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { finderIn, identified, PART_NAMES } from '@cadastre/lake/query/mapped/fields';
import { fixedType } from './types.ts';

/** A field as a file has it, which is all that another engine sees of it. */
export interface FileField {
  /** Its name in the table. It has none if the table has dropped it. */
  readonly name?: string;
  /** Its name in the file. */
  readonly stored: string;
  readonly id?: number;
  readonly kind: TypeTree['kind'];
  /** Of a leaf. */
  readonly type?: string;
  readonly children: readonly FileField[];
}

/** The fields that some files have in common. */
export interface FileLayout {
  readonly fields: readonly FileField[];
  readonly files: readonly [FileRecord, ...FileRecord[]];
}

/** A column with what the file says of each of its fields. */
function childOf(column: FileColumn): Child {
  const facts = (column.fields ?? []).values();
  const visit = (name: string, tree: TypeTree): Child => {
    const { id, original = name, length } = facts.next().value ?? {};
    if (tree.kind === 'leaf') return { name, original, id, tree: length ? leafOf(fixedType(length)) : tree };
    const { kind } = tree;
    const children = tree.children.map((child, i) =>
      visit(kind === 'struct' ? child.name : at(PART_NAMES[kind], i), child.tree),
    );
    return { name, original, id, tree: { kind, children } };
  };
  return { ...visit(column.name, parseType(column.physical ?? column.type)), original: column.original ?? column.name };
}

const childrenOf = ({ tree }: Child): readonly Child[] => (tree.kind === 'leaf' ? [] : tree.children);

function fieldOf({ name: own, original = own, id, tree }: Child, name: string | undefined, children: FileField[]) {
  return { name, stored: original, id, kind: tree.kind, type: tree.kind === 'leaf' ? tree.type : undefined, children };
}

const byOwnName = (child: Child): FileField => fieldOf(child, child.name, childrenOf(child).map(byOwnName));

/** Some engines read the highest bit of an unsigned integer as its sign, so it counts as signed where bounds show none set. */
function isSigned({ schemas }: Survey, files: readonly FileRecord[], name: string): boolean {
  return files.every(({ schema, stats, rows }) => {
    const [, max = null, nulls] = stats[indexOfColumn(at(schemas, schema).columns, name)] ?? [];
    return nulls === rows || (max !== null && Number(max) < 2 ** 31);
  });
}

/** A file with no rows adds nothing, whatever its types are. */
export const filledFiles = async (survey: Survey): Promise<FileRecord[]> =>
  (await fileIndexOf(survey).all()).filter(({ rows }) => rows > 0);

/** The layouts of files whose own schemas are in the survey, and whose fields go by their names. */
export async function surveyedLayouts(survey: Survey): Promise<FileLayout[]> {
  return [...groupBy(await filledFiles(survey), ({ schema }) => schema)].map(([schema, files]) => {
    const columns = at(survey.schemas, schema).columns.map((column) =>
      column.type === 'UINTEGER' && isSigned(survey, files, column.name) ? { ...column, type: 'INTEGER' } : column,
    );
    return { fields: columns.map(childOf).map(byOwnName), files };
  });
}

/** The fields of a Delta or Iceberg table's file, from its footer's columns. Throws `UnreadableError`. */
export function mappedFields(columns: readonly FileColumn[], mapping: ColumnMapping): FileField[] {
  const match = (own: readonly Child[], known: readonly Child[], wanted: readonly TableField[], isStruct: boolean) => {
    const find = finderIn(known, mapping.by);
    const places = new Map(wanted.map((field, i) => [isStruct ? find(field) : i, field]));
    return own.map((child, i): FileField => {
      const [field, hasNames] = [places.get(i), child.tree.kind === 'struct'];
      const inner = match(childrenOf(child), childrenOf(at(known, i)), field?.children ?? [], hasNames);
      return fieldOf(child, isStruct ? field?.name : child.name, inner);
    });
  };
  const own = columns.map(childOf);
  return match(own, identified(own, mapping), mapping.fields, true);
}

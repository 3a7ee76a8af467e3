import { type Column, findColumn } from '@cadastre/contract/columns';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { mapLeaves, parseType, type TypeTree, UNTYPED } from '@cadastre/contract/type-tree';
import { at, distinct, groupBy } from '@cadastre/core/collections';
import { few, fold, sameName } from '@cadastre/core/text';
import type { Predicate } from '@cadastre/cost/predicate';
import { evidenceOf } from '../survey/evidence.ts';
import type { MergedColumn } from '../survey/merge.ts';
import { mergeTrees, type SeenLeaf } from '../survey/merge-types.ts';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import { convert } from './convert.ts';
import type { Needed } from './demand.ts';
import type { Engine } from './engine.ts';
import { cast, identifier } from './quote.ts';
import { failure, refusal, typeAdvice } from './refusal.ts';
import { relationOf } from './relation.ts';
import { type Select, unionAll } from './select.ts';

/** A survey, or only a table's columns. */
type Member = Survey | { readonly columns: readonly Column[] };

/** A member's type for a column, with what its survey shows of the values. */
function seenIn(member: Member, { name, type }: Column): TypeTree<SeenLeaf> {
  const tree = parseType(type);
  if (!('schemas' in member) || member.partitionKey.some((key) => sameName(key, name))) return tree;
  const stored = evidenceOf(member, name).flatMap((one) => leavesWithPaths(one.tree));
  const own = leavesWithPaths(tree);
  return mapLeaves(tree, (leaf, i) => {
    // A file can have a shallower type than its table, such as text that was chosen to be a list.
    const { path } = at(own, i);
    const there = stored.filter((one) => one.path.startsWith(path) || path.startsWith(one.path)).map((one) => one.leaf);
    return {
      ...leaf,
      isEmpty: there.every((one) => one.isEmpty || one.type === UNTYPED),
      hasNanoseconds: leaf.type === 'TIMESTAMP_NS' && there.some(({ hasNanoseconds }) => hasNanoseconds),
      digits: Math.max(0, ...there.map(({ digits = 0 }) => digits)),
      bounds: () => there.flatMap((one) => (one.type === leaf.type && one.bounds?.()) || []),
    };
  });
}

function leavesWithPaths(tree: TypeTree<SeenLeaf>, path = ''): { path: string; leaf: SeenLeaf }[] {
  if (tree.kind === 'leaf') return [{ path, leaf: tree }];
  return tree.children.flatMap(({ name, tree: child }, i) =>
    leavesWithPaths(child, `${path}${tree.kind === 'struct' ? identifier(fold(name)) : i}/`),
  );
}

/** The columns of several tables, each with why it cannot be read, if no type holds its values. */
export function mergedColumns(members: readonly Member[]): MergedColumn[] {
  const all = members.flatMap((member) => member.columns.map((column) => ({ member, column })));
  return [...groupBy(all, ({ column }) => fold(column.name)).values()].map((same) => {
    const { name } = same[0].column;
    const types = distinct(same.map(({ column }) => column.type));
    if (types.length === 1) return { name, type: at(types, 0) };
    const { type, isRefused } = mergeTrees(
      same.map(({ member, column }) => seenIn(member, column)),
      {
        isText: same.every(({ member }) => 'format' in member && formatsOf(member).file.isText),
      },
    );
    const cause = `the tables of the union have it as ${few(types)}, and no type holds all its values`;
    const advice = typeAdvice(name, ...types).replace('the table', 'each table');
    return { name, type, refusal: isRefused ? refusal(name, cause, advice) : undefined };
  });
}

/** The columns of several tables, merged by name as the files of one table are. */
export function unionColumns(tables: readonly Member[]): Column[] {
  return mergedColumns(tables).map(({ name, type }) => ({ name, type }));
}

/** A `SELECT` of the rows of several tables, from the given files of each or else from all. Rows that fail a predicate may be left out. */
export async function unionRelation(
  engine: Engine,
  parts: readonly (Surveyed & { readonly files?: readonly FileRecord[]; readonly predicate?: Predicate })[],
  needed?: Needed,
): Promise<string> {
  const columns = mergedColumns(parts.map(({ survey }) => survey));
  const selects: Select[] = [];
  for (const part of parts) {
    const relation = await relationOf(engine, part, part.files, undefined, { needed, predicate: part.predicate });
    if (parts.length === 1) return relation;
    const values = columns.map((column) => {
      if (column.refusal) return failure(column.refusal, column.type);
      const own = findColumn(part.survey.columns, column.name);
      return own ? convert(identifier(own.name), own.type, column) : cast('NULL', column.type);
    });
    selects.push({ values, from: `FROM (${relation})` });
  }
  return unionAll(columns, selects);
}

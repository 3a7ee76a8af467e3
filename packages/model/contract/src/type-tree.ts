import { InputError } from '@cadastre/core/errors';
import { clipped } from '@cadastre/core/text';

/** The type of a column, element or field that holds only nulls and was given no type. It merges with any other. */
export const UNTYPED = 'NULL';

export const MAX_TYPE_DEPTH = 100;

export interface Leaf {
  readonly kind: 'leaf';
  readonly type: string;
}

/** A list has one child and a map two. Only a struct's have names. */
export interface Branch<L extends Leaf = Leaf> {
  readonly kind: 'list' | 'map' | 'struct';
  readonly children: readonly Child<L>[];
}

export interface Child<L extends Leaf = Leaf> {
  readonly name: string;
  readonly tree: TypeTree<L>;
  /** Of a field in a file: its id, and its name there, which need not differ from its neighbours'. */
  readonly id?: number;
  readonly original?: string;
}

export type TypeTree<L extends Leaf = Leaf> = L | Branch<L>;

export const leafOf = (type: string): Leaf => ({ kind: 'leaf', type });

export function branchOf<L extends Leaf>(kind: 'list' | 'map', ...trees: TypeTree<L>[]): Branch<L> {
  return { kind, children: trees.map((tree) => ({ name: '', tree })) };
}

const OPENING = /(STRUCT|MAP)\(/y;
const FIELD_NAME = /"((?:[^"]|"")*)" |([^\s"(),]+) /y;
const SCALAR = /[\w ]+(\([^()]*\))?/y;
const COMMA = /, ?/y;
const CLOSING = /\)/y;
const BRACKETS = /\[\d*\]/y;

/** Reads a type as DuckDB spells it. */
export function parseType(text: string): TypeTree {
  let position = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (match) position = pattern.lastIndex;
    return match;
  };
  const fail = (problem = 'is not a type'): never => {
    throw new InputError(`${clipped(text)} ${problem}.`);
  };
  const branch = (kind: Branch['kind'], depth: number): Branch => {
    const children: Branch['children'][number][] = [];
    while (!take(CLOSING)) {
      if (children.length > 0 && !take(COMMA)) fail();
      const [, quoted, bare = ''] = kind === 'struct' ? (take(FIELD_NAME) ?? fail()) : [];
      children.push({ name: quoted?.replaceAll('""', '"') ?? bare, tree: typeAt(depth + 1) });
    }
    return kind === 'map' && children.length !== 2 ? fail() : { kind, children };
  };
  const typeAt = (depth: number): TypeTree => {
    if (depth > MAX_TYPE_DEPTH) fail(`is nested past the limit of ${MAX_TYPE_DEPTH} levels`);
    const opening = take(OPENING)?.[1];
    let tree = opening ? branch(opening === 'MAP' ? 'map' : 'struct', depth) : leafOf((take(SCALAR) ?? fail())[0]);
    while (take(BRACKETS)) tree = branchOf('list', tree);
    return tree;
  };
  const tree = typeAt(0);
  return position === text.length ? tree : fail();
}

export function typeText(tree: TypeTree): string {
  if (tree.kind === 'leaf') return tree.type;
  const parts = tree.children.map(({ name, tree: child }) =>
    tree.kind === 'struct' ? `"${name.replaceAll('"', '""')}" ${typeText(child)}` : typeText(child),
  );
  return tree.kind === 'list' ? `${parts[0]}[]` : `${tree.kind.toUpperCase()}(${parts.join(', ')})`;
}

/** From left to right, which is the order of a Parquet file's column chunks. */
export function leavesOf<L extends Leaf>(tree: TypeTree<L>): L[] {
  return tree.kind === 'leaf' ? [tree] : tree.children.flatMap((child) => leavesOf(child.tree));
}

/** The same shape with other leaves. `index` counts them from the left. */
export function mapLeaves<A extends Leaf, B extends Leaf>(
  root: TypeTree<A>,
  change: (leaf: A, index: number) => B,
): TypeTree<B> {
  let index = 0;
  const visit = (tree: TypeTree<A>): TypeTree<B> =>
    tree.kind === 'leaf'
      ? change(tree, index++)
      : { kind: tree.kind, children: tree.children.map(({ name, tree: child }) => ({ name, tree: visit(child) })) };
  return visit(root);
}

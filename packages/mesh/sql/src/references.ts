import { type Column, findColumn } from '@cadastre/contract/columns';
import { fold, sameName } from '@cadastre/core/text';
import { ANYTHING, type Predicate } from '@cadastre/cost/predicate';
import type { Engine } from '@cadastre/lake/query/engine';
import type { ColumnUse } from '@cadastre/lake/query/needed-columns';
import { predicateIn } from './conditions.ts';
import { columnUseOf } from './needed-columns.ts';
import { type Expression, type SelectNode, type TableNode, walk } from './syntax.ts';
import { calledBy, tablesIn } from './table-names.ts';

/** A place where a statement reads a table by name. */
export interface Reference {
  readonly schema?: string;
  readonly table: string;
  /** Holds for every row of the table that this place needs, given the table's columns. */
  predicate(columns: readonly Column[]): Predicate;
}

export interface Reads extends ColumnUse {
  readonly references: readonly Reference[];
  /** The statement asks which tables there are. */
  readonly listsTables: boolean;
  /** Something below the statement's last step may pick some rows among others, as `LIMIT` does. */
  readonly mayLimitInside: boolean;
  /** Those of a table's columns that the statement uses outside its `WHERE` clauses. */
  selected(columns: readonly Column[]): Column[];
  /** How often the statement names a column of this name, of whichever table. */
  timesNamed(column: string): number;
}

/** A condition that a table's rows have to pass, and what the joins between the two do to it. */
interface Applied {
  readonly condition: Expression;
  readonly padded: boolean;
  /** Whether a bare name may be one that a join has merged from its two sides. */
  isMerged(name: string): boolean;
}

/** For each kind of join that a condition can pass through: whether its left and right sides may be padded with nulls. */
const PADDED: Record<string, readonly [boolean, boolean | undefined]> = {
  INNER: [false, false],
  LEFT: [false, true],
  RIGHT: [true, false],
  FULL: [true, true],
  // The right side's columns cannot be named outside the join.
  SEMI: [false, undefined],
  ANTI: [false, undefined],
};

/** A merged name wins over any other table's column of that name, also outside the join that merged it. */
function merges(node: TableNode | undefined, name: string): boolean {
  if (node?.type !== 'JOIN') return false;
  const isOwn = node.ref_type === 'NATURAL' || node.using_columns?.some((other) => sameName(other, name));
  return isOwn || merges(node.left, name) || merges(node.right, name);
}

function appliedTo(node: TableNode, condition: Expression | undefined): Applied[] {
  return condition ? [{ condition, padded: false, isMerged: (name) => merges(node, name) }] : [];
}

function applyTo(node: TableNode, applied: readonly Applied[], found: Map<unknown, readonly Applied[]>): void {
  // A sample is drawn before any filter, and so are the matches of an ASOF or POSITIONAL join.
  if (node.sample || node.column_name_alias) return;
  if (node.type === 'BASE_TABLE') found.set(node, applied);
  const sides = PADDED[node.join_type ?? ''];
  if (node.type !== 'JOIN' || !sides || !['REGULAR', 'CROSS', 'NATURAL'].includes(node.ref_type ?? '')) return;
  const own = node.join_type === 'INNER' ? appliedTo(node, node.condition) : [];
  for (const [i, side] of [node.left, node.right].entries()) {
    const padded = sides[i];
    if (!side || padded === undefined) continue;
    const through = applied.map((one) => ({ ...one, padded: one.padded || padded }));
    applyTo(side, [...through, ...own], found);
  }
}

function predicateOf(node: TableNode, applied: readonly Applied[], columns: readonly Column[]): Predicate {
  const label = node.alias ?? node.table_name ?? '';
  const of = applied.map(({ condition, padded, isMerged }) => {
    const columnOf = ([first = '', second, third]: readonly string[]): Column | undefined => {
      if (second !== undefined)
        return third === undefined && sameName(first, label) ? findColumn(columns, second) : undefined;
      return isMerged(first) ? undefined : findColumn(columns, first);
    };
    return predicateIn({ columnOf, padded }, condition);
  });
  return { kind: 'and', of };
}

const picksRows = ({ type, distinct_on_targets }: Record<string, unknown>): boolean =>
  type === 'LIMIT_MODIFIER' || type === 'LIMIT_PERCENT_MODIFIER' || distinct_on_targets !== undefined;

/** `main.t` and `memory.t` are `t` to the engine. */
const schemaOf = (schema = ''): string | undefined => (/^(main|memory|)$/.test(fold(schema)) ? undefined : schema);

/** What a statement reads, from its syntax tree. */
export async function readsOf(engine: Engine, statement: object): Promise<Reads> {
  const applied = new Map<unknown, readonly Applied[]>();
  const outermost = new Set((statement as { node?: { modifiers?: unknown[] } }).node?.modifiers);
  const mentions = new Map<string, number>();
  const timesNamed = (column: string): number => mentions.get(fold(column)) ?? 0;
  let [listsTables, mayLimitInside] = [false, false];
  walk(statement, (node) => {
    const column = (node as unknown as Expression).column_names?.at(-1);
    if (column !== undefined) mentions.set(fold(column), timesNamed(column) + 1);
    const table = node as unknown as TableNode;
    const called = calledBy(table);
    listsTables ||=
      (node.type === 'SHOW_REF' && !node.query) ||
      /^duckdb_/.test(called) ||
      fold(table.schema_name ?? '') === 'information_schema';
    // What a table function runs is out of sight.
    mayLimitInside ||= (picksRows(node) && !outermost.has(node)) || /^(query|histogram)/.test(called);
    const select = node as unknown as SelectNode;
    if (node.type !== 'SELECT_NODE' || select.sample) return;
    applyTo(select.from_table, appliedTo(select.from_table, select.where_clause), applied);
  });

  const named = new Set<string>();
  let hasStar = false;
  const collect = (node: Record<string, unknown>): void => {
    hasStar ||= node.class === 'STAR';
    for (const name of (node.column_names ?? node.using_columns ?? []) as string[]) named.add(fold(name));
  };
  walk(statement, collect, 'where_clause');

  const tables = await tablesIn(engine, statement);
  const isIndirect = tables.some(({ node }) => !node);
  const references = tables.map(({ schema, table, node }): Reference => {
    const conditions = applied.get(node);
    return {
      schema: schemaOf(schema),
      table,
      predicate: (columns) => (node && conditions ? predicateOf(node, conditions, columns) : ANYTHING),
    };
  });
  return {
    references,
    listsTables,
    mayLimitInside,
    ...columnUseOf(statement),
    timesNamed,
    selected: (columns) => columns.filter(({ name }) => hasStar || isIndirect || named.has(fold(name))),
  };
}

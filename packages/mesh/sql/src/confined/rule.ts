import { InputError } from '@cadastre/core/errors';
import { fold, sameName } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { FILE_NUMBER } from '@cadastre/lake/query/select';
import { byView } from '../plan.ts';
import { type Reads, type Reference, readsOf } from '../references.ts';
import { type Expression, parseQuery, type TableNode, walk } from '../syntax.ts';
import { refuseNode } from './statement.ts';

/** A contract's SQL rule that reads nothing but tables by their names. */
export interface Rule {
  readonly sql: string;
  readonly reads: Reads;
  /** The places where it names each table. */
  readonly tables: readonly (readonly [Reference, ...Reference[]])[];
  readonly tree: { readonly node: RuleNode };
}

interface RuleNode {
  readonly type: string;
  readonly from_table?: TableNode;
  readonly select_list?: readonly Expression[];
  readonly modifiers?: readonly { readonly type: string }[];
  readonly aggregate_handling?: string;
  readonly cte_map?: { readonly map?: readonly unknown[] };
}

/**
 * What a rule's answer depends on. `row`: each row offends or not by itself. `tables`: all the rows that it reads.
 * `run`: also the clock or chance.
 */
export type Scope = 'row' | 'tables' | 'run';

/** A select with no other key has no grouping, sample or window. */
const PLAIN_KEYS = ['type', 'select_list', 'from_table', 'where_clause', 'modifiers', 'aggregate_handling', 'cte_map'];

/** Some of these need no brackets, and the engine calls some of them consistent. */
const CLOCK = /^(current_|localtime|get_current_|transaction_timestamp$|(now|today|age|ago)$)/;

function isUngrouped(node: RuleNode): boolean {
  const hasOtherKeys = Object.keys(node).some((key) => !PLAIN_KEYS.includes(key));
  return node.type === 'SELECT_NODE' && !hasOtherKeys && node.aggregate_handling === 'STANDARD_HANDLING';
}

/** Throws `InputError` for a statement that cannot be a rule. */
export async function parseRule(engine: Engine, sql: string): Promise<Rule> {
  const tree = (await parseQuery(engine, sql, 'give a SELECT of the offending rows.')) as Rule['tree'];
  walk(tree, refuseNode);
  const [first, second] = tree.node.select_list ?? [];
  const isCount = first?.class === 'FUNCTION' && /^count(_star|_if)?$/.test(fold(first.function_name ?? ''));
  if (isCount && !second && isUngrouped(tree.node))
    throw new InputError('A count is always one row, so this would always fail. Select the offending rows themselves.');
  const reads = await readsOf(engine, tree);
  return { sql, reads, tables: byView(reads), tree };
}

/** Whatever is not understood gets the widest scope. */
export async function scopeOf(engine: Engine, { tree }: Rule): Promise<Scope> {
  const { from_table: from, modifiers = [], cte_map } = tree.node;
  const functions = new Set<string>();
  let [isRepeatable, isPerRow] = [true, true];
  walk(tree, (node) => {
    const { class: kind = '', function_name: called, column_names: names = [] } = node as unknown as Expression;
    if (called) functions.add(fold(called));
    isRepeatable &&= !node.sample && !(names.length === 1 && /^(current_|localtime)/.test(fold(names.join())));
    // These could see the column that numbers the files.
    const isWholeRow = names.length === 1 && sameName(names.join(), from?.alias ?? from?.table_name ?? '');
    isPerRow &&= !['WINDOW', 'SUBQUERY', 'POSITIONAL_REFERENCE'].includes(kind) && node.columns !== true && !isWholeRow;
  });
  // A macro's body is out of sight.
  functions.delete('nullif');
  const select = `SELECT bool_and(function_type = 'scalar'), bool_and(coalesce(stability = 'CONSISTENT', false))
    FROM duckdb_functions() WHERE function_name IN (${[...functions].map(literal)}) GROUP BY function_name`;
  const known = functions.size ? await engine.texts(select) : [];
  const isStable = known.length === functions.size && known.every(([, isConsistent]) => isConsistent === 'true');
  if (!isRepeatable || !isStable || [...functions].some((name) => CLOCK.test(name))) return 'run';
  const isFilter =
    isUngrouped(tree.node) &&
    !cte_map?.map?.length &&
    from?.type === 'BASE_TABLE' &&
    !from.column_name_alias &&
    modifiers.every(({ type }) => type === 'ORDER_MODIFIER');
  return isPerRow && isFilter && known.every(([isScalar]) => isScalar === 'true') ? 'row' : 'tables';
}

/** A rule of the scope `row` with `FILE_NUMBER` as its first column. */
export async function withFileNumber(engine: Engine, { sql }: Rule): Promise<string> {
  const column = JSON.stringify({ class: 'COLUMN_REF', type: 'COLUMN_REF', column_names: [FILE_NUMBER.name] });
  // Only the tree's own keys have bare quotes, and such a rule has one select list.
  const tree = `replace(json_serialize_sql($1::VARCHAR), '"select_list":[', $2::VARCHAR)`;
  const [[numbered] = []] = await engine.texts(`SELECT json_deserialize_sql(${tree})`, [
    sql,
    `"select_list":[${column},`,
  ]);
  return String(numbered);
}

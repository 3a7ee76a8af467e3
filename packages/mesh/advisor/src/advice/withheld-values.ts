import { findColumn } from '@cadastre/contract/columns';
import { ANYTHING, leavesOf, type Predicate } from '@cadastre/cost/predicate';
import { identifier } from '@cadastre/lake/query/quote';
import type { Rows } from '../rows.ts';
import type { Workload } from './workload.ts';

const isWithheld = (leaf: Predicate): leaf is Extract<Predicate, { kind: 'compare' }> =>
  leaf.kind === 'compare' && leaf.value === '?';

/**
 * The log has `'?'` for a personal value, which no row has, so every layout would seem to answer for nothing. A look-up
 * is priced for a value of the table instead, and any other such condition as no condition.
 */
export async function withStandIns(rows: Rows, workload: Workload, personal: readonly string[]): Promise<Workload> {
  const hidden = rows.columns.filter((column) => personal.some((name) => findColumn([column], name)));
  const leaves = workload.queries.flatMap(({ predicate }) => leavesOf(predicate).filter(isWithheld));
  const values = new Map<string, string | null>();
  for (const { name } of hidden.filter((column) => leaves.some((leaf) => leaf.column === column.name))) {
    // The value with the least hash is as good as a random one, and is the same on every run.
    const [[value = null] = []] = await rows.engine.texts(
      `SELECT CAST(arg_min(${identifier(name)}, hash(${identifier(name)})) AS VARCHAR) FROM (${await rows.relation([name])})`,
    );
    values.set(name, value);
  }
  const replaced = (predicate: Predicate): Predicate => {
    if ('of' in predicate) return { ...predicate, of: predicate.of.map(replaced) };
    const value = values.get(predicate.column);
    if (value === undefined || !isWithheld(predicate)) return predicate;
    return predicate.op === '=' && value !== null ? { ...predicate, value } : ANYTHING;
  };
  const queries = workload.queries.map((query) =>
    leavesOf(query.predicate).some((leaf) => isWithheld(leaf) && values.has(leaf.column))
      ? { ...query, predicate: replaced(query.predicate), statement: undefined }
      : query,
  );
  return { ...workload, queries };
}

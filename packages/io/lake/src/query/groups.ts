import type { Column } from '@cadastre/contract/columns';
import { canonical, type Value } from '@cadastre/contract/values';
import { memoized } from '@cadastre/core/collections';
import { type Dialect, DUCKDB } from './dialect.ts';
import type { Engine } from './engine.ts';
import { identifier } from './quote.ts';

export interface Group {
  /** Spelled as manifests spell them. */
  readonly values: readonly Value[];
  readonly rows: number;
}

/** The distinct combinations of some columns in a `SELECT`, each with its count of rows, in no order. */
export async function groupsOf(
  engine: Pick<Engine, 'texts'> & { readonly dialect?: Dialect },
  relation: string,
  columns: readonly Column[],
  limit?: number,
): Promise<Group[]> {
  const names = columns.map(({ name }) => identifier(name));
  const select = [...names.map((engine.dialect ?? DUCKDB).shown), 'count(*)'].join(', ');
  const rows = await engine.texts(
    `SELECT ${select} FROM (${relation}) GROUP BY ${names.join(', ') || '()'} HAVING count(*) > 0` +
      (limit === undefined ? '' : ` LIMIT ${limit}`),
  );
  const spellers = columns.map(({ type }) =>
    type === 'VARCHAR' ? undefined : memoized((text: string) => canonical(type, text) ?? text),
  );
  return rows.map((row) => ({
    rows: Number(row.pop()),
    values: row.map((text, i) => (text === null ? null : (spellers[i]?.(text) ?? text))),
  }));
}

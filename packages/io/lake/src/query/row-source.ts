import type { Column } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import type { Surveyed } from '../survey/survey-path.ts';
import type { Needed } from './demand.ts';
import { type Dialect, DUCKDB } from './dialect.ts';
import type { Engine } from './engine.ts';
import { relationOf } from './relation.ts';
import { unionRelation } from './union.ts';

export type EngineName = 'duckdb' | 'trino';

/** The rows of some tables on one engine. All that `check` and `measure` know of an engine is here. */
export interface RowSource {
  readonly dialect: Dialect;
  /** A `SELECT` of all the rows. Of a single table, some columns can be asked for, each in a type. */
  relation(columns?: readonly Column[], needed?: Needed): Promise<string>;
  texts(sql: string): Promise<Value[][]>;
  /** The same in batches, without holding all rows. */
  batches(sql: string): AsyncIterable<Value[][]>;
}

export function localRows(engine: Engine, parts: readonly Surveyed[]): RowSource {
  return {
    dialect: DUCKDB,
    relation: (columns, needed) =>
      columns ? relationOf(engine, at(parts, 0), undefined, columns, { needed }) : unionRelation(engine, parts, needed),
    texts: (sql) => engine.texts(sql),
    async *batches(sql) {
      for await (const rows of (await engine.stream(sql)).batches)
        yield rows.map((row) => row.map((value) => (value === null ? null : String(value))));
    },
  };
}

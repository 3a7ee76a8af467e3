import { InputError } from '@cadastre/core/errors';
import { clipped, sameName } from '@cadastre/core/text';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { readsOf } from '@cadastre/sql/references';
import { parseQuery } from '@cadastre/sql/syntax';
import type { Scope } from './add-test.ts';

async function faultIn(engine: Engine, sql: string, tables: readonly string[]): Promise<string | undefined> {
  try {
    const { references } = await readsOf(engine, await parseQuery(engine, sql));
    const other = references.find(({ schema, table }) => schema || !tables.some((name) => sameName(name, table)));
    return other && `it reads ${clipped(other.table)} without ref() or source()`;
  } catch (error) {
    if (error instanceof InputError) return 'DuckDB cannot run its SQL as a rule';
    throw error;
  }
}

/** Runs some work that asks DuckDB's parser about the queries of rules. */
export function withRuleParser<T>(work: (faultIn: Scope['faultIn']) => Promise<T>): Promise<T> {
  return withEngine((engine) => work((sql, tables) => faultIn(engine, sql, tables)));
}

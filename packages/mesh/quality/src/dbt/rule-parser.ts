import type { SqlRule } from '@cadastre/contract/contract';
import { InputError } from '@cadastre/core/errors';
import { clipped, sameName } from '@cadastre/core/text';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { parseRule } from '@cadastre/sql/confined/rule';
import type { Scope } from './add-test.ts';
import type { Lock } from './lock-file.ts';

async function faultIn(engine: Engine, sql: string, tables: readonly string[]): Promise<string | undefined> {
  try {
    const { references } = (await parseRule(engine, sql)).reads;
    const other = references.find(({ schema, table }) => schema || !tables.some((name) => sameName(name, table)));
    return other && `it reads ${clipped(other.table)} without ref() or source()`;
  } catch (error) {
    if (error instanceof InputError) return 'DuckDB cannot run its SQL as a rule';
    throw error;
  }
}

/** Runs some work that asks DuckDB's parser about the queries of rules. Those of the last import are not parsed again. */
export function withRuleParser<T>(lock: Lock, work: (faultIn: Scope['faultIn']) => Promise<T>): Promise<T> {
  const rules = [...lock.nodes.values()].flatMap(({ dbt }) => (dbt.rules ?? []) as SqlRule[]);
  const known = new Set(rules.map(({ sql }) => sql));
  return withEngine((engine) =>
    work(async (sql, tables) => (known.has(sql) ? undefined : faultIn(engine, sql, tables))),
  );
}

import { existsSync } from 'node:fs';
import { unionNamed } from '@cadastre/catalog/unions';
import type { Constant } from '@cadastre/cost/price';
import type { EngineName } from '@cadastre/lake/query/row-source';
import { type Explanation, explain, warningsOf } from '@cadastre/sql/explain';
import type { NamedTable } from '@cadastre/sql/notices';
import type { QueryResult } from '@cadastre/sql/plain-values';
import type { QueryPlan } from '@cadastre/sql/plan';
import { logQuery } from '@cadastre/sql/query-log';
import { type QueryOptions, rowObjects, SqlSession } from '@cadastre/sql/session';
import { checkOutput } from '@cadastre/system/output-file';
import { chosenEngine } from '@cadastre/trino/choose';
import { readConfig } from '@cadastre/workspace/config';
import { constantOf } from '@cadastre/workspace/constant';
import type { Context } from './context.ts';

export interface SqlOptions extends QueryOptions {
  /** By default, as `cadastre.yaml` says. */
  readonly engine?: EngineName;
  /** False leaves the statement out of the query log that `advise` reads. */
  readonly log?: boolean;
}

export type SqlPlan = Explanation & Constant;

/** A statement that is ready to run, on either engine. */
interface Prepared {
  stream(): Promise<QueryResult>;
  saveParquet(path: string): Promise<number>;
}

async function withPlan<T>(
  context: Context,
  text: string,
  options: QueryOptions,
  use: (session: SqlSession, plan: QueryPlan) => Promise<T>,
): Promise<T> {
  const session = new SqlSession(await context.catalog());
  try {
    const plan = await session.plan(text, options);
    warningsOf(plan).forEach(context.warn);
    return await use(session, plan);
  } finally {
    await session.close();
  }
}

async function run<T>(
  context: Context,
  text: string,
  options: SqlOptions,
  use: (query: Prepared) => Promise<T>,
): Promise<T> {
  const workspace = context.workspace();
  const logged = async (tables: readonly NamedTable[], query: Prepared): Promise<T> => {
    const catalog = await context.catalog();
    // Contracts take long to load, and a lake that has none has nothing to tell.
    const hasContracts =
      tables.some(({ entries }) => entries.some(({ declared }) => declared)) ||
      readConfig(workspace).entities.some((path) => path.includes('*') || existsSync(workspace.absolute(path)));
    const { warnings, loggable } =
      hasContracts && tables.length > 0
        ? await (await import('@cadastre/sql/notices')).noticesFor(catalog, text, tables)
        : { warnings: [], loggable: text };
    warnings.forEach(context.warn);
    const answer = await use(query);
    const readOnly = options.log !== false && tables.length > 0 && loggable ? logQuery(workspace, loggable) : undefined;
    if (readOnly) context.warnUnrecorded('The statement is not in the query log', readOnly);
    return answer;
  };
  if (chosenEngine(workspace, options.engine) === 'duckdb') {
    return withPlan(context, text, options, (session, plan) => {
      const tables = plan.tables.map(({ schema, table, assets }) => ({
        name: [schema ?? [], table].flat().join('/'),
        entries: assets.map(({ entry }) => entry),
      }));
      return logged(tables, { stream: () => session.stream(plan), saveParquet: (to) => session.saveParquet(plan, to) });
    });
  }
  const [{ queryTrino }, { saveParquet }] = await Promise.all([
    import('@cadastre/trino/session'),
    import('@cadastre/trino/parquet-file'),
  ]);
  const catalog = await context.catalog();
  const result = await queryTrino(catalog, text, options);
  const tables = result.assets.map((name) => ({
    name: name.replace(/\W/g, '_'),
    entries: unionNamed(catalog, readConfig(workspace).unions, name) ?? catalog.named(name),
  }));
  return logged(tables, { stream: async () => result, saveParquet: (to) => saveParquet(result, to) });
}

export function streamSql<T>(
  context: Context,
  text: string,
  read: (result: QueryResult) => Promise<T>,
  options: SqlOptions = {},
): Promise<T> {
  return run(context, text, options, async (query) => read(await query.stream()));
}

export function sql(context: Context, text: string, options?: SqlOptions): Promise<Record<string, unknown>[]> {
  return streamSql(context, text, rowObjects, options);
}

export async function saveSql(context: Context, text: string, file: string, options: SqlOptions = {}): Promise<number> {
  const path = context.path(file);
  // On Trino the query starts before the file is opened.
  checkOutput(path);
  return run(context, text, options, (query) => query.saveParquet(path));
}

export function explainSql(context: Context, text: string, options: QueryOptions = {}): Promise<SqlPlan> {
  return withPlan(context, text, options, async (session, plan) => {
    await session.check(plan);
    const constant = constantOf(context.workspace());
    return { ...explain(plan, constant.fileConstant), ...constant };
  });
}

import { basename, resolve } from 'node:path';
import { findColumn } from '@cadastre/contract/columns';
import { groupBy, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { few, grouped } from '@cadastre/core/text';
import { formatOfName } from '@cadastre/lake/files/formats';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import { surveyPath } from '@cadastre/lake/survey/survey-path';
import { loggedStatements } from '@cadastre/sql/query-log';
import { type Statement, statementsInFile } from '@cadastre/sql/statements';
import { shortPath, withSlashes } from '@cadastre/system/paths';
import { Workspace } from '@cadastre/workspace/workspace';

const MAX_STATEMENTS = 50_000;

/** The statements of a workload, before they are parsed. */
export interface Script {
  /** Where it comes from, in words. */
  readonly source: string;
  readonly statements: readonly Statement[];
  /** They name tables as a cluster does, and may call functions that DuckDB lacks. */
  readonly isTrino: boolean;
}

/**
 * A table of queries: rows of `system.runtime.queries`, the answer of `/v1/query`, or the events of an event listener,
 * which have the same facts below `metadata`. Only the queries that finished count.
 */
async function trinoLog(engine: Engine, path: string): Promise<Statement[]> {
  const [table, shown] = [await surveyPath(engine, withSlashes(path)), shortPath(path)];
  const { columns } = table.survey;
  const event = findColumn(columns, 'query') ? undefined : findColumn(columns, 'metadata');
  const used = event ? [event] : ['query', 'state'].flatMap((name) => findColumn(columns, name) ?? []);
  const field = (column: string, member: string): string => {
    if (event) return `to_json(${identifier(event.name)}) ->> ${literal(member)}`;
    return findColumn(used, column) ? `CAST(${identifier(column)} AS VARCHAR)` : 'NULL';
  };
  const rows = await engine
    .texts(
      `SELECT sql, count(*) FILTER (coalesce(upper(trim(state)), 'FINISHED') = 'FINISHED'), min(place) FROM (` +
        `SELECT ${field('query', 'query')} AS sql, ${field('state', 'queryState')} AS state, row_number() OVER () AS place ` +
        `FROM (${await relationOf(engine, table, undefined, used)})) ` +
        `WHERE sql IS NOT NULL GROUP BY sql ORDER BY 3 LIMIT ${MAX_STATEMENTS + 1}`,
    )
    .catch((error) => Promise.reject(engineFailure(error, shown)));
  if (rows.length === 0 && !event && findColumn(columns, 'query'))
    throw new InputError(`${shown} has no query in its column query. Export the log again.`);
  if (rows.length === 0) {
    throw new InputError(
      `${shown} is no Trino query log: it has no column query, and no metadata.query. Its columns are ` +
        `${few(columns.map(({ name }) => name))}. Export system.runtime.queries with a header, or name a file of SQL *.sql.`,
    );
  }
  refuseTooMany(shown, rows.length);
  return rows.flatMap(([sql, times, place]) =>
    Number(times) > 0 ? { sql: String(sql), times: Number(times), place: `${shown}, record ${place}` } : [],
  );
}

/** Each different statement at its first place, with all its runs. */
export function distinctStatements({ source, statements }: Script): (Statement & { readonly times: number })[] {
  const bySql = groupBy(statements, ({ sql }) => sql);
  refuseTooMany(source, bySql.size);
  return [...bySql.values()].map((same) => ({ ...same[0], times: sum(same, ({ times = 1 }) => times) }));
}

function refuseTooMany(source: string, statements: number): void {
  if (statements > MAX_STATEMENTS)
    throw new InputError(`${source} has over ${grouped(MAX_STATEMENTS)} different statements. Give a sample of them.`);
}

/** A file of SQL, a Trino query log in a format that `scan` reads, or with no file the workspace's own log. */
export async function scriptOf(engine: Engine, file: string | undefined, workspace?: Workspace): Promise<Script> {
  if (file === undefined)
    return { source: 'the query log', statements: loggedStatements(workspace ?? Workspace.require()), isTrino: false };
  const path = resolve(file);
  const isTrino = formatOfName(basename(path)) !== undefined;
  return {
    source: shortPath(path),
    statements: isTrino ? await trinoLog(engine, path) : statementsInFile(path),
    isTrino,
  };
}

import { type Column, namesOf } from '@cadastre/contract/columns';
import { distinct } from '@cadastre/core/collections';
import { InputError, messageOf } from '@cadastre/core/errors';
import { ANYTHING, columnsIn, type Predicate } from '@cadastre/cost/predicate';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { nameOf } from '@cadastre/sql/plan';
import { readsOf } from '@cadastre/sql/references';
import type { Statement } from '@cadastre/sql/statements';
import { parseQuery, walk } from '@cadastre/sql/syntax';
import { distinctStatements, type Script } from './statements.ts';
import type { Query, Remark, TableName, Workload } from './workload.ts';

/** Which of the rows a table's name stands for, or `undefined` if it is some other table. */
export type RowsNamed = (name: string) => Predicate | undefined;

export function viewsSql(tables: readonly TableName[], relation: string): string {
  return tables
    .flatMap(({ schema, table }) => [
      ...(schema ? [`CREATE SCHEMA IF NOT EXISTS ${identifier(schema)}`] : []),
      `CREATE OR REPLACE VIEW ${[schema ?? [], table].flat().map(identifier).join('.')} AS ${relation}`,
    ])
    .join(';');
}

/** Throws for a mistake such as an unknown column, which would otherwise be priced as reading everything. */
async function bindsAlone(engine: Engine, sql: string, tables: readonly TableName[], columns: readonly Column[]) {
  const select = columns.map(({ name, type }) => `${cast('NULL', type)} AS ${identifier(name)}`);
  try {
    await engine.run(`${viewsSql(tables, `SELECT ${select}`)}; DESCRIBE FROM query(${literal(sql)})`);
    return true;
  } catch (error) {
    if (/Catalog Error: Table with name|IO Error/.test(messageOf(error))) return false;
    throw engineFailure(error);
  }
}

export async function parsedStatement(engine: Engine, { sql, fault }: Statement): Promise<object> {
  if (fault) throw new InputError(fault);
  return parseQuery(engine, sql).catch((error) => {
    throw messageOf(error).includes('read-only') ? new InputError('It is not a query.') : error;
  });
}

/** Why a statement is not priced. Any failure but its own is thrown again. */
export function remarkOn({ place, sql, times = 1 }: Statement, error: unknown): Remark {
  if (!(error instanceof InputError)) throw error;
  const reason = error.message.replace(/\n.*/s, '').replace(/^SQL line \d+, column \d+: |^Binder Error: /, '');
  return { place, sql, times, reason };
}

async function readStatement(
  engine: Engine,
  statement: Statement,
  columns: readonly Column[],
  rowsNamed: RowsNamed,
  isTrino: boolean,
) {
  const [{ sql }, tree] = [statement, await parsedStatement(engine, statement)];
  const reads = await readsOf(engine, tree);
  const own = reads.references.flatMap((reference) => {
    const { schema } = reference;
    const part = rowsNamed(nameOf(reference));
    return part ? { name: { schema, table: reference.table }, part, predicate: reference.predicate(columns) } : [];
  });
  if (own.length === 0) return undefined;
  let hasWhere = false;
  walk(tree, (node) => {
    hasWhere ||= node.where_clause !== undefined;
    if (node.class === 'PARAMETER') throw new InputError('It has a parameter. Write a typical value in its place.');
    if (node.show_type === 'DESCRIBE') throw new InputError('It reads no rows.');
  });
  const tables = distinct(own.map(({ name }) => name));
  const isAlone =
    !isTrino && (await bindsAlone(engine, sql, tables, columns)) && own.every(({ part }) => part === ANYTHING);
  const selected = namesOf(reads.selected(columns));
  const query: Omit<Query, 'times'> = {
    predicate: { kind: 'or', of: own.map(({ part, predicate }) => ({ kind: 'and', of: [part, predicate] })) },
    selected: selected.length,
    columns: selected,
    statement: isAlone ? { sql, tables } : undefined,
  };
  return { query, isUnpruned: hasWhere && own.every(({ predicate }) => columnsIn(predicate).length === 0) };
}

/** Statements as `cadastre sql` would plan them. A repeated statement counts each time. */
export async function sqlWorkload(
  engine: Engine,
  script: Script,
  columns: readonly Column[],
  rowsNamed: RowsNamed,
): Promise<Workload> {
  const { source, isTrino } = script;
  const [queries, unpriced, unpruned]: [Query[], Remark[], Remark[]] = [[], [], []];
  let elsewhere = 0;
  for (const statement of distinctStatements(script)) {
    const { sql, place, times } = statement;
    try {
      const read = await readStatement(engine, statement, columns, rowsNamed, isTrino);
      if (read) queries.push({ ...read.query, times });
      else elsewhere += times;
      if (read?.isUnpruned) unpruned.push({ place, sql, times, reason: 'No column is compared with a constant.' });
    } catch (error) {
      unpriced.push(remarkOn(statement, error));
    }
  }
  return { source, queries, unpriced, unpruned, elsewhere };
}

import { existsSync, renameSync } from 'node:fs';
import { sharedSchema } from '@cadastre/catalog/state/postgres/schema';
import { at } from '@cadastre/core/collections';
import { type Database, read, type Session, type Transaction } from '@cadastre/database/database';
import { withEngine } from '@cadastre/lake/query/engine';
import type { Workspace } from '@cadastre/workspace/workspace';
import { historyFile, inFile, withHistoryLock } from './file.ts';
import { SHARED_MIGRATIONS } from './migrations.ts';
import { COLUMNS, lastRun, pageOf, RUNS_IN_A_PAGE, TABLES, type Tables } from './tables.ts';

/** PostgreSQL's text cannot hold a NUL, which a message can quote from a file. */
const stored = (text: string): string => text.replaceAll('\0', '\uFFFD');

function tablesIn(session: Session | Transaction): Tables {
  return {
    prefix: '',
    texts: async (sql, parameters) =>
      (await session.rows(sql, parameters?.map(stored))).map((row) =>
        row.map((cell) => (cell === null ? null : String(cell))),
      ),
    add: (table, rows) =>
      (session as Transaction).insert(
        `${table} (${COLUMNS[table].join(', ')})`,
        rows.map((row) => row.map((cell) => (typeof cell === 'string' ? stored(cell) : (cell ?? null)))),
      ),
  };
}

/** Adds the runs that the database lacks. A run is known by its times, so a move that was cut short can be repeated. */
async function addRuns(from: Tables, to: Tables): Promise<void> {
  const offset = await lastRun(to);
  const known = new Set((await pageOf(to, 'runs', 0, offset)).map(([, ...times]) => times.join()));
  for (let after = 0, last = await lastRun(from); after < last; after += RUNS_IN_A_PAGE) {
    const runs = await pageOf(from, 'runs', after, after + RUNS_IN_A_PAGE);
    const wanted = new Set(runs.filter(([, ...times]) => !known.has(times.join())).map(([run]) => run));
    for (const table of TABLES) {
      const run = COLUMNS[table].indexOf('run_id');
      const rows = (await pageOf(from, table, after, after + RUNS_IN_A_PAGE)).filter((row) => wanted.has(at(row, run)));
      await to.add(
        table,
        rows.map((row) => row.with(run, String(Number(row[run]) + offset))),
      );
    }
  }
  if (offset === 0) return;
  // The run with the highest number counts as the latest, so two histories are numbered again in order of time.
  const order = 'SELECT run_id AS was, row_number() OVER (ORDER BY ran_at, run_id) AS place FROM runs';
  for (const table of TABLES.toReversed())
    await to.texts(`UPDATE ${table} SET run_id = place FROM (${order}) o WHERE run_id = was AND was <> place`);
}

function carryOver(workspace: Workspace, database: Database): Promise<void> {
  const file = historyFile(workspace);
  return withHistoryLock(workspace, async () => {
    if (!existsSync(file)) return;
    await withEngine((engine) =>
      inFile(workspace, engine, (from) => database.write((transaction) => addRuns(from, tablesIn(transaction)))),
    );
    renameSync(file, `${file}.moved-${Date.now()}`);
  });
}

/** Opens the history in PostgreSQL for one transaction, after taking in a history that the workspace kept in a file. */
export async function inPostgres<T>(
  workspace: Workspace,
  address: string,
  mode: 'read' | 'write',
  action: (tables: Tables) => Promise<T>,
): Promise<T> {
  const database = await sharedSchema(address, 'cadastre_history', SHARED_MIGRATIONS);
  if (existsSync(historyFile(workspace))) await carryOver(workspace, database);
  return mode === 'write'
    ? database.write((transaction) => action(tablesIn(transaction)))
    : read(database, (session) => action(tablesIn(session)), { snapshot: true, scan: true });
}

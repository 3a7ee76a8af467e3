import { setTimeout as sleep } from 'node:timers/promises';
import type { Severity } from '@cadastre/contract/contract';
import type { Cell, Row } from '@cadastre/database/database';
import { stampOf } from '@cadastre/system/files';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { CheckKind, CheckStatus, Reason } from '../checks/model.ts';
import { historyFile } from './file.ts';
import { readHistory } from './open.ts';
import { COLUMNS, isoOf, millisOf, OUTCOME_COLUMNS, storedText } from './tables.ts';

export interface PastResult {
  readonly run: number;
  readonly ranAt: string;
  readonly checkId: string;
  readonly entity: string;
  readonly table: string;
  readonly column: string | null;
  readonly kind: CheckKind;
  readonly target: string | null;
  readonly severity: Severity;
  readonly status: CheckStatus;
  readonly reason: Reason | null;
  readonly observed: string | null;
  readonly threshold: string | null;
  readonly message: string;
}

export interface HistoryQuery {
  /** By default, all. */
  readonly entity?: string;
  /** How many of the last runs. By default, 30. */
  readonly runs?: number;
}

const MOST_RUNS = 1000;
const MOST_CACHED = 200;
/** Longer than the pause between a waiting process's tries for the lock, so that a busy server cannot keep it out. */
const PAUSE_MS = 150;

interface Cache {
  /** Changes when the history does. */
  stamp: string;
  readonly answers: Map<string, Promise<unknown[]>>;
  /** Resolves when the file may be opened again. */
  queue: Promise<unknown>;
  pausedAt: number;
}

const caches = new WeakMap<Workspace, Cache>();

async function rowsOf(workspace: Workspace, sql: string, parameters?: readonly Cell[]): Promise<Row[]> {
  return (await readHistory(workspace, (session) => session.rows(sql, parameters))) ?? [];
}

/**
 * Runs a query on `own`, the results of one entity or of all, and `times`, the runs. The answer is cached until the
 * history changes.
 */
async function cachedQuery<T>(
  workspace: Workspace,
  entity: string | undefined,
  select: string,
  itemOf: (row: Row) => T,
): Promise<T[]> {
  const [where, parameters] = entity === undefined ? [''] : ['WHERE entity = $1', [storedText(entity)]];
  const sql = `WITH own AS NOT MATERIALIZED (SELECT ${COLUMNS.results.join(', ')}, rowid FROM results ${where}),
    times AS (SELECT run_id, ${millisOf('ran_at')} AS ran_at FROM runs) ${select}`;
  const run = async (): Promise<T[]> => (await rowsOf(workspace, sql, parameters)).map(itemOf);
  const isShared = Boolean(databaseAddress(workspace));
  const stamp = isShared
    ? String(await rowsOf(workspace, `SELECT count(*), max(rowid), ${millisOf('max(ran_at)')} FROM runs`))
    : stampOf(historyFile(workspace));
  const cache = caches.get(workspace) ?? { stamp, answers: new Map(), queue: Promise.resolve(), pausedAt: Date.now() };
  caches.set(workspace, cache);
  if (stamp !== cache.stamp || cache.answers.size >= MOST_CACHED) cache.answers.clear();
  cache.stamp = stamp;
  const key = JSON.stringify([entity, select]);
  const known = cache.answers.get(key);
  if (known) return known as Promise<T[]>;
  const answer = isShared ? run() : cache.queue.then(run);
  cache.answers.set(key, answer);
  cache.queue = answer
    .catch(() => cache.answers.delete(key))
    .then(async () => {
      if (isShared || Date.now() - cache.pausedAt < 1000) return;
      await sleep(PAUSE_MS);
      cache.pausedAt = Date.now();
    });
  return answer;
}

function lastRuns({ runs = 30 }: HistoryQuery): string {
  const limit = Math.min(Math.max(Math.trunc(runs) || 1, 1), MOST_RUNS);
  return `run_id IN (SELECT DISTINCT run_id FROM own ORDER BY run_id DESC LIMIT ${limit})`;
}

function resultOf([run, ranAt, checkId, entity, table, column, kind, target, severity, ...outcome]: Row): PastResult {
  const [status, reason, observed, threshold, message] = outcome;
  const check = { checkId, entity, table, column, kind, target, severity };
  return { run, ranAt: isoOf(ranAt), ...check, status, reason, observed, threshold, message } as PastResult;
}

function resultsWhere(workspace: Workspace, entity: string | undefined, condition: string): Promise<PastResult[]> {
  const select = `SELECT run_id, ran_at, check_id, ${OUTCOME_COLUMNS.join(', ')}
    FROM own JOIN times USING (run_id) WHERE ${condition} ORDER BY run_id DESC, own.rowid`;
  return cachedQuery(workspace, entity, select, resultOf);
}

/** The results of each entity's last run. */
export function latestResults(
  workspace: Workspace,
  { entity }: Pick<HistoryQuery, 'entity'> = {},
): Promise<PastResult[]> {
  return resultsWhere(workspace, entity, '(entity, run_id) IN (SELECT entity, max(run_id) FROM own GROUP BY 1)');
}

/** The results of the last runs, newest first. */
export function pastResults(workspace: Workspace, query: HistoryQuery = {}): Promise<PastResult[]> {
  return resultsWhere(workspace, query.entity, lastRuns(query));
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Severity } from '@cadastre/contract/contract';
import type { Value } from '@cadastre/contract/values';
import { withEngine } from '@cadastre/lake/query/engine';
import { stampOf } from '@cadastre/system/files';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { CheckKind, CheckStatus, Reason } from '../checks/model.ts';
import { historyFile } from './file.ts';
import { readHistory } from './open.ts';
import { isoOf, millisOf, type Tables } from './tables.ts';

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

export interface PastRun {
  readonly run: number;
  readonly ranAt: string;
  readonly passed: number;
  readonly failed: number;
  readonly notEvaluated: number;
}

export interface HistoryQuestion {
  /** By default, all. */
  readonly entity?: string;
  /** How many of the last runs. By default, 30. */
  readonly runs?: number;
}

const MOST_RUNS = 1000;
const MOST_ANSWERS_KEPT = 200;
/** Longer than the pause between a waiting process's tries for the lock, so that a busy server cannot keep it out. */
const REST_MS = 150;

interface Kept {
  stamp: string;
  readonly answers: Map<string, Promise<unknown[]>>;
  /** Ends when the file may be opened again. */
  turn: Promise<unknown>;
  restedAt: number;
}

const kept = new WeakMap<Workspace, Kept>();

/** `select` is given the results of the entity, or all, and the runs. An answer is kept until the history changes. */
async function ask<T>(
  workspace: Workspace,
  entity: string | undefined,
  select: string,
  itemOf: (row: Value[]) => T,
): Promise<T[]> {
  const read = async (action: (tables: Tables) => Promise<Value[][]>): Promise<Value[][]> =>
    (await withEngine((engine) => readHistory(workspace, engine, action))) ?? [];
  const run = async (): Promise<T[]> => {
    const rows = await read(({ prefix, texts }) => {
      const own = `SELECT *${prefix && ', rowid'} FROM ${prefix}results ${entity === undefined ? '' : 'WHERE entity = $1'}`;
      const times = `SELECT run_id, ${millisOf('ran_at')} AS ran_at FROM ${prefix}runs`;
      return texts(
        `WITH own AS NOT MATERIALIZED (${own}), times AS (${times}) ${select}`,
        entity === undefined ? undefined : [entity],
      );
    });
    return rows.map(itemOf);
  };
  const isShared = Boolean(databaseAddress(workspace));
  const stamp = isShared
    ? String(await read(({ texts }) => texts('SELECT count(*), max(rowid), max(ran_at) FROM runs')))
    : stampOf(historyFile(workspace));
  const state: Kept = kept.get(workspace) ?? {
    stamp,
    answers: new Map(),
    turn: Promise.resolve(),
    restedAt: Date.now(),
  };
  kept.set(workspace, state);
  if (stamp !== state.stamp || state.answers.size >= MOST_ANSWERS_KEPT) state.answers.clear();
  state.stamp = stamp;
  const key = JSON.stringify([entity, select]);
  const known = state.answers.get(key);
  if (known) return known as Promise<T[]>;
  const answer = isShared ? run() : state.turn.then(run);
  state.answers.set(key, answer);
  state.turn = answer
    .catch(() => state.answers.delete(key))
    .then(async () => {
      if (isShared || Date.now() - state.restedAt < 1000) return;
      await sleep(REST_MS);
      state.restedAt = Date.now();
    });
  return answer;
}

function lastRuns({ runs = 30 }: HistoryQuestion): string {
  const limit = Math.min(Math.max(Math.trunc(runs) || 1, 1), MOST_RUNS);
  return `run_id IN (SELECT DISTINCT run_id FROM own ORDER BY run_id DESC LIMIT ${limit})`;
}

async function resultsWhere(
  workspace: Workspace,
  entity: string | undefined,
  condition: string,
): Promise<PastResult[]> {
  const select = `SELECT run_id, ran_at, check_id, entity, table_name, column_name, kind, target, severity, status, reason,
    observed, threshold, message FROM own JOIN times USING (run_id) WHERE ${condition} ORDER BY run_id DESC, own.rowid`;
  return ask(
    workspace,
    entity,
    select,
    ([
      run,
      ranAt,
      checkId,
      entity,
      table,
      column,
      kind,
      target,
      severity,
      status,
      reason,
      observed,
      threshold,
      message,
    ]) =>
      ({
        run: Number(run),
        ranAt: isoOf(ranAt),
        ...{ checkId, entity, table, column, kind, target, severity, status, reason, observed, threshold, message },
      }) as PastResult,
  );
}

/** The results of each entity's last run. */
export function latestResults(
  workspace: Workspace,
  { entity }: Pick<HistoryQuestion, 'entity'> = {},
): Promise<PastResult[]> {
  return resultsWhere(workspace, entity, '(entity, run_id) IN (SELECT entity, max(run_id) FROM own GROUP BY 1)');
}

/** The results of the last runs, newest first. */
export function pastResults(workspace: Workspace, question: HistoryQuestion = {}): Promise<PastResult[]> {
  return resultsWhere(workspace, question.entity, lastRuns(question));
}

/** The last runs with their counts, newest first. */
export async function pastRuns(workspace: Workspace, question: HistoryQuestion = {}): Promise<PastRun[]> {
  const counts = ['passed', 'failed', 'not_evaluated'].map((status) => `count(*) FILTER (WHERE status = '${status}')`);
  const select = `SELECT run_id, ran_at, ${counts.join(', ')} FROM own JOIN times USING (run_id)
    WHERE ${lastRuns(question)} GROUP BY 1, 2 ORDER BY 1 DESC`;
  return ask(workspace, question.entity, select, ([run, ranAt, passed, failed, notEvaluated]) => ({
    run: Number(run),
    ranAt: isoOf(ranAt),
    passed: Number(passed),
    failed: Number(failed),
    notEvaluated: Number(notEvaluated),
  }));
}

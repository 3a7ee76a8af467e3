import { existsSync } from 'node:fs';
import type { Workspace } from '@cadastre/catalog/workspace';
import { at } from '@cadastre/core/collections';
import { CadastreError, InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/engine';
import { shortPath } from '@cadastre/lake/local-files';
import { withLock } from '@cadastre/lake/lock';
import { literal } from '@cadastre/lake/quote';
import { append, type Cell } from './append.ts';
import { type CheckResult, type CheckStatus, idOf } from './checks/model.ts';
import { MIGRATIONS } from './migrations.ts';

/** Small blocks keep a file of a few rows small, and quick to write. */
export const SMALL_BLOCKS = 'BLOCK_SIZE 16384';

const fileOf = (workspace: Workspace): string => workspace.statePath('history', 'checks.duckdb');

export function hasHistory(workspace: Workspace): boolean {
  return existsSync(fileOf(workspace));
}

/** A check whose status is not the one that was last made known. */
export type Change = CheckResult & { readonly previous: CheckStatus | null };

export interface AcceptedDrop {
  readonly entity: string;
  readonly from: number;
  readonly to: number;
}

/** Every run's results. Rows are only added. Samples are left out, since a column may be marked personal later. */
export class History {
  constructor(readonly engine: Engine) {}

  /** For each entity, by its folded name, the rows of its last good run or of the drop that was accepted since. */
  async baselines(): Promise<Map<string, number>> {
    const rows = await this.engine.texts('SELECT entity, arg_max(row_count, run_id) FROM history.baselines GROUP BY 1');
    return new Map(rows.map(([entity, count]) => [String(entity), Number(count)]));
  }

  async record(results: readonly CheckResult[], clock: Date, tableOf: (entity: string) => string): Promise<number> {
    const run = Number(at(await this.engine.texts('SELECT coalesce(max(run_id), 0) + 1 FROM history.runs'), 0)[0]);
    const ranAt = new Date().toISOString();
    await this.add('runs', [[run, ranAt, clock.toISOString()]]);
    await this.add(
      'results',
      results.map((result) => {
        const { entity, column, kind, target, severity, status, reason, observed, threshold, message } = result;
        return [
          run,
          idOf(result),
          entity,
          tableOf(entity),
          column,
          kind,
          target,
          severity,
          status,
          reason,
          observed,
          threshold,
          message,
        ];
      }),
    );
    const grown = results.filter(
      (one) => one.kind === 'row_count_drop' && one.status === 'passed' && one.observed !== one.threshold,
    );
    await this.add(
      'baselines',
      grown.map(({ entity, observed }) => [fold(entity), run, observed, ranAt, false, null]),
    );
    return run;
  }

  /** A check that passes from the start is no news. */
  async changesIn(results: readonly CheckResult[]): Promise<Change[]> {
    const rows = await this.engine.texts('SELECT check_id, arg_max(status, run_id) FROM history.announced GROUP BY 1');
    const known = new Map(rows as [string, CheckStatus][]);
    const earlier = new Set((await this.engine.texts('SELECT DISTINCT check_id FROM history.results')).flat());
    return results.flatMap((result) => {
      const previous = known.get(idOf(result)) ?? (earlier.has(idOf(result)) ? 'passed' : null);
      return result.status === (previous ?? 'passed') ? [] : { ...result, previous };
    });
  }

  announce(changes: readonly Change[], run: number): Promise<void> {
    return this.add(
      'announced',
      changes.map((change) => [idOf(change), run, change.status]),
    );
  }

  /** Makes the count that the last run failed on the one that later runs are held to. */
  async acceptDrop(entity: string, note?: string): Promise<AcceptedDrop | undefined> {
    const id = idOf({ entity, column: null, kind: 'row_count_drop' });
    const [[run, status, rows] = []] = await this.engine.texts(
      "SELECT run_id, status, observed FROM history.results WHERE check_id = $1 AND status <> 'not_evaluated' ORDER BY run_id DESC LIMIT 1",
      [id],
    );
    const from = (await this.baselines()).get(fold(entity)) ?? 0;
    if (status !== 'failed' || Number(rows) >= from) return undefined;
    await this.add('baselines', [[fold(entity), run, rows, new Date().toISOString(), true, note]]);
    return { entity, from, to: Number(rows) };
  }

  private add(table: string, rows: readonly (readonly Cell[])[]): Promise<void> {
    return append(this.engine, ['history', 'main', table], rows);
  }
}

async function migrate(engine: Engine, file: string): Promise<void> {
  await engine.run(
    'CREATE TABLE IF NOT EXISTS history.migrations (version INTEGER NOT NULL, applied_at TIMESTAMPTZ NOT NULL)',
  );
  const version = Number(at(await engine.texts('SELECT coalesce(max(version), 0) FROM history.migrations'), 0)[0]);
  if (version > MIGRATIONS.length) {
    throw new InputError(
      `${file} has version ${version}, and this Cadastre reads up to ${MIGRATIONS.length}. Upgrade Cadastre.`,
    );
  }
  for (const [i, step] of MIGRATIONS.entries()) {
    if (i >= version) await engine.run(`${step}; INSERT INTO history.migrations VALUES (${i + 1}, now())`);
  }
}

/** Opens the history for one transaction, while no other process has it. */
export function withHistory<T>(
  workspace: Workspace,
  engine: Engine,
  action: (history: History) => Promise<T>,
): Promise<T> {
  const file = fileOf(workspace);
  return withLock(workspace.statePath('history'), async () => {
    try {
      await engine.run(`ATTACH ${literal(file)} AS history (${SMALL_BLOCKS}); BEGIN`);
      await migrate(engine, shortPath(file));
      const result = await action(new History(engine));
      await engine.run('COMMIT');
      return result;
    } catch (error) {
      await engine.run('ROLLBACK').catch(() => {});
      if (error instanceof CadastreError) throw error;
      const fix = 'Close any client that has it open. If it is damaged, restore it or move it aside';
      throw new StorageError(`${shortPath(file)} cannot be used: ${messageOf(error).split('\n')[0]}. ${fix}.`);
    } finally {
      await engine.run('DETACH DATABASE IF EXISTS history');
    }
  });
}

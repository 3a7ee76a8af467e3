import { fold } from '@cadastre/core/text';
import type { Cell, Database, Transaction } from '@cadastre/database/database';
import type { Measurement } from './anomalies/runs.ts';
import { type CheckResult, type CheckStatus, idOf, type OwnedResult } from './checks/model.ts';
import { baselinesIn } from './history/past.ts';
import { type CopiedTable, updateRecent } from './history/recent.ts';
import { addRows, lastRun } from './history/tables.ts';

/** A check whose status differs from the one that was last announced. */
export type Change = OwnedResult & { readonly previous: CheckStatus | null };

export interface AcceptedDrop {
  readonly entity: string;
  readonly from: number;
  readonly to: number;
}

/** Adds to the history in one transaction. Samples are left out, since a column may be marked personal later. */
export class HistoryWriter {
  constructor(
    private readonly transaction: Transaction,
    private readonly kind: Database['kind'],
  ) {}

  /** Gives the number of the new run. */
  async record(results: readonly CheckResult[], clock: Date, tableOf: (entity: string) => string): Promise<number> {
    const run = (await lastRun(this.transaction)) + 1;
    const ranAt = new Date().toISOString();
    await addRows(this.transaction, this.kind, 'runs', [[run, ranAt, clock.toISOString()]]);
    await this.add(
      'results',
      run,
      results.map((result) => {
        const { entity, column, kind, target, severity, status, reason, observed, threshold, message } = result;
        const check = [idOf(result), entity, tableOf(entity), column, kind, target, severity];
        return [run, ...check, status, reason, observed, threshold, message];
      }),
    );
    // Rows that fail a critical check, or are far too many, may be doubled, and a count of them would make the repair a drop.
    const isDoubtful = ({ status, severity, kind, observed, expected }: CheckResult): boolean =>
      status === 'failed' &&
      (severity === 'critical' || (kind !== 'null_jump' && Number(observed) > (expected?.max ?? Infinity)));
    const failing = new Set(results.filter(isDoubtful).map(({ entity }) => entity));
    const grown = results.filter(
      (one) =>
        !failing.has(one.entity) &&
        one.kind === 'row_count_drop' &&
        one.status === 'passed' &&
        one.observed !== one.threshold,
    );
    await this.add(
      'baselines',
      run,
      grown.map(({ entity, observed }) => [fold(entity), run, observed, ranAt, false, null]),
    );
    return run;
  }

  /** Keeps what a run measured of each entity that is judged by earlier runs. */
  async measured(measurements: ReadonlyMap<string, Measurement>, run: number): Promise<void> {
    const added = [...measurements].map(([entity, { rows, nulls }]) => [
      run,
      fold(entity),
      rows,
      JSON.stringify(nulls),
    ]);
    if (added.length > 0) await addRows(this.transaction, this.kind, 'measurements', added);
  }

  /** A new check that passes is not a change. */
  async changesIn(results: readonly OwnedResult[]): Promise<Change[]> {
    const statuses = await this.transaction.rows<[string, CheckStatus]>(
      'SELECT check_id, status FROM recent_announced',
    );
    const passes = await this.transaction.rows("SELECT DISTINCT check_id FROM recent_results WHERE status = 'passed'");
    const [announced, passed] = [new Map(statuses), new Set(passes.flat())];
    return results.flatMap((result) => {
      const previous = announced.get(idOf(result)) ?? (passed.has(idOf(result)) ? 'passed' : null);
      return result.status === (previous ?? 'passed') ? [] : { ...result, previous };
    });
  }

  announce(changes: readonly Change[], run: number): Promise<void> {
    return this.add(
      'announced',
      run,
      changes.map((change) => [idOf(change), run, change.status]),
    );
  }

  /** Makes the row count that the last run failed on the baseline for later runs. */
  async acceptDrop(entity: string, note?: string): Promise<AcceptedDrop | undefined> {
    const [[run, status, rows] = []] = await this.transaction.rows(
      "SELECT run_id, status, observed FROM results WHERE check_id = $1 AND status <> 'not_evaluated' ORDER BY run_id DESC LIMIT 1",
      [idOf({ entity, column: null, kind: 'row_count_drop' })],
    );
    const from = (await baselinesIn(this.transaction)).get(fold(entity)) ?? 0;
    if (status !== 'failed' || Number(rows) >= from) return undefined;
    await this.add('baselines', Number(run), [[fold(entity), run, rows, new Date().toISOString(), true, note]]);
    return { entity, from, to: Number(rows) };
  }

  private async add(table: CopiedTable, run: number, rows: (Cell | undefined)[][]): Promise<void> {
    if (rows.length === 0) return;
    await addRows(this.transaction, this.kind, table, rows);
    await updateRecent(this.transaction, table, run);
  }
}

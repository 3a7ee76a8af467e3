import { fold } from '@cadastre/core/text';
import { type CheckResult, type CheckStatus, idOf } from './checks/model.ts';
import { lastRun, type Tables } from './history/tables.ts';

/** A check whose status is not the one that was last made known. */
export type Change = CheckResult & { readonly previous: CheckStatus | null };

export interface AcceptedDrop {
  readonly entity: string;
  readonly from: number;
  readonly to: number;
}

/** Every run's results. Rows are only added. Samples are left out, since a column may be marked personal later. */
export class History {
  constructor(private readonly tables: Tables) {}

  /** For each entity, by its folded name, the rows of its last good run or of the drop that was accepted since. */
  async baselines(): Promise<Map<string, number>> {
    const rows = await this.latest('baselines', 'entity', 'row_count');
    return new Map([...rows].map(([entity, count]) => [entity, Number(count)]));
  }

  async record(results: readonly CheckResult[], clock: Date, tableOf: (entity: string) => string): Promise<number> {
    const run = (await lastRun(this.tables)) + 1;
    const ranAt = new Date().toISOString();
    await this.tables.add('runs', [[run, ranAt, clock.toISOString()]]);
    await this.tables.add(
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
    await this.tables.add(
      'baselines',
      grown.map(({ entity, observed }) => [fold(entity), run, observed, ranAt, false, null]),
    );
    return run;
  }

  /** A check that passes from the start is no news. */
  async changesIn(results: readonly CheckResult[]): Promise<Change[]> {
    const { prefix, texts } = this.tables;
    const known = (await this.latest('announced', 'check_id', 'status')) as Map<string, CheckStatus>;
    const earlier = new Set((await texts(`SELECT DISTINCT check_id FROM ${prefix}results`)).flat());
    return results.flatMap((result) => {
      const previous = known.get(idOf(result)) ?? (earlier.has(idOf(result)) ? 'passed' : null);
      return result.status === (previous ?? 'passed') ? [] : { ...result, previous };
    });
  }

  announce(changes: readonly Change[], run: number): Promise<void> {
    return this.tables.add(
      'announced',
      changes.map((change) => [idOf(change), run, change.status]),
    );
  }

  /** Makes the count that the last run failed on the one that later runs are held to. */
  async acceptDrop(entity: string, note?: string): Promise<AcceptedDrop | undefined> {
    const id = idOf({ entity, column: null, kind: 'row_count_drop' });
    const [[run, status, rows] = []] = await this.tables.texts(
      `SELECT run_id, status, observed FROM ${this.tables.prefix}results WHERE check_id = $1 AND status <> 'not_evaluated' ORDER BY run_id DESC LIMIT 1`,
      [id],
    );
    const from = (await this.baselines()).get(fold(entity)) ?? 0;
    if (status !== 'failed' || Number(rows) >= from) return undefined;
    await this.tables.add('baselines', [[fold(entity), run, rows, new Date().toISOString(), true, note]]);
    return { entity, from, to: Number(rows) };
  }

  /** A column's value in the row of the last run, for each key. */
  private async latest(table: string, key: string, column: string): Promise<Map<string, string>> {
    const select = `SELECT DISTINCT ON (${key}) ${key}, ${column} FROM ${this.tables.prefix}${table} ORDER BY ${key}, run_id DESC`;
    return new Map((await this.tables.texts(select)) as [string, string][]);
  }
}

import { groupBy } from '@cadastre/core/collections';
import type { Session } from '@cadastre/database/database';
import { DAY_MS } from '../anomalies/periods.ts';
import { DAYS_COMPARED, type Measurement } from '../anomalies/runs.ts';
import { millisOf } from './tables.ts';

/** What a run needs of earlier ones. Entities go by their folded names. */
export interface Past {
  readonly baselines: ReadonlyMap<string, number>;
  /** For each check that was last announced as failing, the clock of that run. */
  readonly failedSince: ReadonlyMap<string, number>;
  readonly measurements: ReadonlyMap<string, readonly Measurement[]>;
}

export const NO_PAST: Past = { baselines: new Map(), failedSince: new Map(), measurements: new Map() };

/** For each entity, the row count of its last good run or of the drop that was accepted since. */
export async function baselinesIn(session: Session): Promise<Map<string, number>> {
  return new Map(await session.rows<[string, number]>('SELECT entity, row_count FROM recent_baselines'));
}

export async function pastIn(session: Session, now: number): Promise<Past> {
  const clock = millisOf('clock');
  const failed = await session.rows<[string, number]>(
    `SELECT check_id, ${clock} FROM recent_announced JOIN runs USING (run_id) WHERE status = 'failed'`,
  );
  const measured = await session.rows<[string, number, number, string]>(
    `SELECT entity, ${clock}, row_count, null_counts FROM measurements JOIN runs USING (run_id)
      WHERE ${clock} BETWEEN ${now - (DAYS_COMPARED + 1) * DAY_MS} AND ${now} ORDER BY run_id`,
  );
  const measurements = [...groupBy(measured, ([entity]) => entity)].map(
    ([entity, own]) =>
      [entity, own.map(([, time, rows, nulls]) => ({ time, rows, nulls: JSON.parse(nulls) }))] as const,
  );
  return { baselines: await baselinesIn(session), failedSince: new Map(failed), measurements: new Map(measurements) };
}

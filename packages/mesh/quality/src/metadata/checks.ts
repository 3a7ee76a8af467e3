import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { at } from '@cadastre/core/collections';
import type { Row, Session } from '@cadastre/database/database';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import { append } from '../append.ts';
import { stillApplies } from '../checks/model.ts';
import { historyFile, withHistoryLock } from '../history/file.ts';
import { readHistory } from '../history/open.ts';
import { shownRow } from '../history/privacy.ts';
import { isoOf, millisOf, OUTCOME_COLUMNS } from '../history/tables.ts';
import type { MetadataTable } from './tables.ts';

/** Rows that stay in the check history until they are written, since they are a hundred times those of a run. */
export interface HistoryRows {
  readonly length: number;
  read(): Promise<Row[]>;
  copyTo(engine: Engine, table: readonly [string, string, string]): Promise<void>;
}

const OUTCOME = OUTCOME_COLUMNS.join(', ');

const COLUMNS: MetadataTable['columns'] = {
  run_id: 'BIGINT',
  checked_at: 'TIMESTAMPTZ',
  ...Object.fromEntries(OUTCOME_COLUMNS.map((name) => [name, 'TEXT'])),
};

async function recentRows(session: Session, policy: PrivacyPolicy, condition: string): Promise<Row[]> {
  const rows =
    await session.rows(`SELECT run_id, ${millisOf('clock')}, ${OUTCOME} FROM recent_results JOIN runs USING (run_id)
    WHERE ${condition} ORDER BY run_id, place`);
  return rows.map((row) => shownRow(policy, row.with(1, isoOf(row[1]))));
}

/** From one DuckDB file to another, rows with nothing to withhold need not pass through JavaScript. */
function copyFromFile(workspace: Workspace, engine: Engine, table: readonly string[]): Promise<void> {
  return withHistoryLock(workspace, async () => {
    await engine.run(`ATTACH ${literal(historyFile(workspace))} AS history (READ_ONLY)`);
    try {
      await engine.run(`INSERT INTO ${table.map(identifier).join('.')} SELECT run_id, clock, ${OUTCOME}
        FROM history.recent_results JOIN history.runs USING (run_id) ORDER BY run_id, place`);
    } finally {
      await engine.run('DETACH history');
    }
  });
}

/** The tables of `_metadata` that come from the check history. */
export async function checkTables(policy: PrivacyPolicy): Promise<MetadataTable[]> {
  const { catalog, tables } = policy.contracts;
  const { workspace } = catalog;
  const current = new Map(tables.map(({ name, contract }) => [contract?.entity ?? name, contract]));
  const isLatest = '(entity, run_id) IN (SELECT entity, max(run_id) FROM recent_results GROUP BY 1)';
  const { rows = [], length = 0 } =
    (await readHistory(workspace, async (session) => ({
      rows: await recentRows(session, policy, isLatest),
      length: at(await session.rows<[number]>('SELECT count(*) FROM recent_results'), 0)[0],
    }))) ?? {};
  const latest = rows.filter(
    ([, , entity, , , kind]) => current.has(String(entity)) && stillApplies(String(kind), current.get(String(entity))),
  );
  const read = async (): Promise<Row[]> =>
    (await readHistory(workspace, (session) => recentRows(session, policy, 'true'))) ?? [];
  const isPlain = !databaseAddress(workspace) && !policy.withholdsAnything();
  const past: HistoryRows = {
    length,
    read,
    copyTo: async (engine, table) =>
      isPlain ? copyFromFile(workspace, engine, table) : append(engine, table, await read()),
  };
  return [
    { name: 'check_results', columns: COLUMNS, rows: latest },
    { name: 'check_history', columns: COLUMNS, rows: length > 0 ? past : [] },
  ];
}

import { openCatalog } from '@cadastre/catalog/open';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import type { Workspace } from '@cadastre/workspace/workspace';
import { readHistory, writeHistory } from './open.ts';
import { shownRow } from './privacy.ts';
import { rebuildRecent } from './recent.ts';
import { addRows, COLUMNS, lastRun, pageOf, RUNS_IN_A_PAGE, TABLES, type TableName } from './tables.ts';

const ROWS_AT_ONCE = 5000;

/** The check history as lines of JSON, each a table's name and one row. Runs that end meanwhile are left out. */
export async function* dumpHistory(workspace: Workspace): AsyncGenerator<string> {
  const policy = await PrivacyPolicy.now(await openCatalog(workspace), 'member');
  const last = (await readHistory(workspace, lastRun)) ?? 0;
  for (let after = 0; after < last; after += RUNS_IN_A_PAGE) {
    const lines = await readHistory(workspace, async (session) => {
      const page: string[] = [];
      for (const table of TABLES) {
        for (const row of await pageOf(session, table, after, Math.min(after + RUNS_IN_A_PAGE, last)))
          page.push(JSON.stringify([table, ...(table === 'results' ? shownRow(policy, row) : row)]));
      }
      return page;
    });
    yield* lines ?? [];
  }
}

function rowIn(line: string, number: number): [TableName, Value[]] {
  try {
    const [table, ...row] = JSON.parse(line) as [TableName, ...Value[]];
    if (TABLES.includes(table) && row.length === COLUMNS[table].length) return [table, row];
  } catch {
    // Reported below, like a row of the wrong shape.
  }
  throw new InputError(`Line ${number} of the backup's check history is damaged. Use another backup.`);
}

/**
 * Puts what `dumpHistory` gave in place of the check history, whole or not at all, and counts its runs. A failure of
 * `beforeCommit` keeps the old history.
 */
export function loadHistory(
  workspace: Workspace,
  lines: AsyncIterable<string> | Iterable<string>,
  beforeCommit?: () => Promise<void>,
): Promise<number> {
  return writeHistory(workspace, async (transaction, kind) => {
    for (const table of TABLES) await transaction.run(`DELETE FROM ${table}`);
    const waiting: Record<TableName, Value[][]> = {
      runs: [],
      results: [],
      baselines: [],
      announced: [],
      measurements: [],
    };
    const flush = (table: TableName): Promise<void> => addRows(transaction, kind, table, waiting[table].splice(0));
    let count = 0;
    for await (const line of lines) {
      const [table, row] = rowIn(line, ++count);
      if (waiting[table].push(row) >= ROWS_AT_ONCE) await flush(table);
    }
    for (const table of TABLES) await flush(table);
    await rebuildRecent(transaction);
    const [runs] = at(await transaction.rows<[number]>('SELECT count(*) FROM runs'), 0);
    await beforeCommit?.();
    return runs;
  });
}

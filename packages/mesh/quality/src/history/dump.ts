import type { Value } from '@cadastre/contract/values';
import { InputError } from '@cadastre/core/errors';
import { Engine, withEngine } from '@cadastre/lake/query/engine';
import type { Workspace } from '@cadastre/workspace/workspace';
import { readHistory, writeHistory } from './open.ts';
import { COLUMNS, lastRun, pageOf, RUNS_IN_A_PAGE, TABLES, type TableName } from './tables.ts';

const ROWS_AT_ONCE = 5000;

/** The check history as lines of JSON, each a table's name and one row. Runs that end meanwhile are left out. */
export async function* dumpHistory(workspace: Workspace): AsyncGenerator<string> {
  const engine = new Engine();
  try {
    const last = (await readHistory(workspace, engine, lastRun)) ?? 0;
    for (let after = 0; after < last; after += RUNS_IN_A_PAGE) {
      const lines = await readHistory(workspace, engine, async (tables) => {
        const page: string[] = [];
        for (const table of TABLES) {
          for (const row of await pageOf(tables, table, after, Math.min(after + RUNS_IN_A_PAGE, last)))
            page.push(JSON.stringify([table, ...row]));
        }
        return page;
      });
      yield* lines ?? [];
    }
  } finally {
    await engine.close();
  }
}

function rowIn(line: string, number: number): [TableName, Value[]] {
  try {
    const [table, ...row] = JSON.parse(line) as [TableName, ...Value[]];
    if (TABLES.includes(table) && row.length === COLUMNS[table].length) return [table, row];
  } catch {
    // Told below, as is a row of the wrong shape.
  }
  throw new InputError(`Line ${number} of the backup's check history is damaged. Use another backup.`);
}

/** Puts what `dumpHistory` gave in place of the check history, whole or not at all. Gives the count of runs. */
export function loadHistory(workspace: Workspace, lines: AsyncIterable<string> | Iterable<string>): Promise<number> {
  return withEngine((engine) =>
    writeHistory(workspace, engine, async (tables) => {
      for (const table of TABLES) await tables.texts(`DELETE FROM ${tables.prefix}${table}`);
      const waiting: Record<TableName, Value[][]> = { runs: [], results: [], baselines: [], announced: [] };
      let [count, runs] = [0, 0];
      for await (const line of lines) {
        const [table, row] = rowIn(line, ++count);
        if (table === 'runs') runs++;
        if (waiting[table].push(row) >= ROWS_AT_ONCE) await tables.add(table, waiting[table].splice(0));
      }
      for (const table of TABLES) await tables.add(table, waiting[table]);
      return runs;
    }),
  );
}

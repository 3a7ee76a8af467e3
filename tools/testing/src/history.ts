import { groupBy } from '@cadastre/core/collections';
import { countsOf } from '@cadastre/quality/checks/tally';
import { type HistoryQuery, pastResults } from '@cadastre/quality/history/read';
import type { Workspace } from '@cadastre/workspace/workspace';

/** The last runs of checks with their counts, newest first. */
export async function pastRuns(workspace: Workspace, query?: HistoryQuery) {
  const runs = groupBy(await pastResults(workspace, query), ({ run }) => run);
  return [...runs].map(([run, results]) => ({ run, ranAt: results[0].ranAt, ...countsOf(results) }));
}

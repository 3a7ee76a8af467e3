import type { TableFormat } from '../format.ts';
import { commitPath, LOG_FOLDER } from './paths.ts';

export const DELTA: TableFormat = {
  marker: { title: 'Delta', folder: LOG_FOLDER, isEssential: true },
  hasKeyInPaths: false,
  statesColumns: true,
  hiveRefusal:
    "it is a Delta table, whose folders hold deleted rows too. Query it through Trino's Delta Lake connector",
  isRewritable: true,
  ownEngine: {
    title: 'Spark with Delta Lake',
    derivesKeys: false,
    order: 'zorder',
    hasBloomFilters: false,
    statements: async (request) => (await import('./statements.ts')).deltaStatements(request),
  },
  rewriteWarning: 'The new layout is plain Parquet, without the Delta log and its history.',
  reasonToSkip: (path) =>
    path.startsWith(`${LOG_FOLDER}/`) ? "a Delta table's log" : "not in the Delta table's current version",
  plan: async (...request) => (await import('./plan.ts')).planDelta(...request),
  commits: async (...request) => (await import('./commits.ts')).deltaCommits(...request),

  // Versions have no gaps and a log is cleaned from its start, so two requests tell, however long it is.
  async isAt({ storage }, commit) {
    const [version, path, bytes, stamp] = JSON.parse(commit);
    const [newest, next] = await Promise.all([storage.stat(path), storage.stat(commitPath(version + 1))]);
    return !next && newest?.bytes === bytes && newest?.stamp === stamp;
  },
};

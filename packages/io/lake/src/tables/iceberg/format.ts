import { openStorage } from '@cadastre/storage/schemes';
import { joinPath } from '@cadastre/system/paths';
import type { TableFormat } from '../format.ts';
import { commitAmong, METADATA_FILE, METADATA_FOLDER } from './paths.ts';

export const ICEBERG: TableFormat = {
  marker: { title: 'Iceberg', folder: METADATA_FOLDER, file: METADATA_FILE, isEssential: true },
  hasKeyInPaths: false,
  statesColumns: true,
  hiveRefusal:
    "it is an Iceberg table, whose folders hold deleted rows too. Query it through Trino's Iceberg connector",
  isRewritable: true,
  ownEngine: {
    title: 'Spark with Iceberg',
    derivesKeys: true,
    // Its Z-order interleaves the bytes of values and not their ranks, so its effect cannot be told from ours.
    order: 'columns',
    hasBloomFilters: true,
    statements: async (request) => (await import('./statements.ts')).icebergStatements(request),
  },
  rewriteWarning: "The new layout is plain Parquet, without Iceberg's metadata and its snapshots.",
  reasonToSkip: (path) =>
    path.startsWith(`${METADATA_FOLDER}/`)
      ? "an Iceberg table's metadata"
      : "not in the Iceberg table's current snapshot",
  plan: async (...request) => (await import('./plan.ts')).planIceberg(...request),
  commits: async (...request) => (await import('./commits.ts')).icebergCommits(...request),

  async isAt({ storage, fromCatalog }, commit) {
    if (fromCatalog) return fromCatalog.commit === commit;
    const folder = await openStorage(joinPath(storage.location, METADATA_FOLDER));
    return commitAmong((await folder.list()).files) === commit;
  },
};

import { tableFormatOf } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import { StorageError } from '@cadastre/core/errors';
import { UnreadableError } from '@cadastre/storage/storage';
import type { Commits } from './schemas/detail.ts';
import type { Snapshot } from './snapshot.ts';

const MOST_COMMITS = 14;

/** The last versions of a Delta or Iceberg table, as its metadata has them now. Any other table has none. */
export async function commitsOf({ catalog, policy }: Snapshot, entry: Entry): Promise<Commits> {
  const [readAt, { commits }] = [new Date().toISOString(), tableFormatOf(entry)];
  try {
    return { readAt, commits: commits ? await commits(await catalog.tableOf(entry), MOST_COMMITS) : [], problem: null };
  } catch (error) {
    if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
    return { readAt, commits: [], problem: policy.reason({ asset: entry.name, reason: error.message }).reason };
  }
}

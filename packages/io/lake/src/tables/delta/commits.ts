import { sum } from '@cadastre/core/collections';
import { clipped, compareText } from '@cadastre/core/text';
import type { Commit, TableLocation } from '../format.ts';
import { decodePercent } from '../hive/paths.ts';
import { commitTime, listMetadata } from '../snapshot/commits.ts';
import { FileFinder, interpreting } from '../snapshot/file-finder.ts';
import { type Action, actionsIn, COMMIT, type FileAction } from './log.ts';
import { LOG_FOLDER } from './paths.ts';

const deletedIn = (file?: FileAction): number => Number(file?.deletionVector?.cardinality ?? 0);

/** Statistics are optional, and many writers leave them out of a remove action. */
function rowsIn(files: readonly FileAction[]): number | null {
  const rows = sum(files, (file) => Number(JSON.parse(file.stats || '{}').numRecords ?? Number.NaN) - deletedIn(file));
  return Number.isNaN(rows) ? null : rows;
}

function commitOf(version: string, actions: readonly Action[], finder: FileFinder): Omit<Commit, 'changesSchema'> {
  const byPath = (files: FileAction[]) =>
    new Map(files.map((file) => [finder.spelled(decodePercent(file.path)), file]));
  const adds = byPath(actions.flatMap(({ add }) => add ?? []));
  const removes = byPath(actions.flatMap(({ remove }) => remove ?? []));
  // A file that gets a new deletion vector is removed and added in one commit.
  const added = [...adds].flatMap(([path, file]) => (removes.has(path) ? [] : file));
  const removed = [...removes].flatMap(([path, file]) => (adds.has(path) ? [] : file));
  const info = actions.find(({ commitInfo }) => commitInfo)?.commitInfo ?? {};
  return {
    version,
    at: commitTime(info.inCommitTimestamp ?? info.timestamp),
    operation: typeof info.operation === 'string' ? clipped(info.operation) : null,
    filesAdded: added.length,
    filesRemoved: removed.length,
    rowsAdded: rowsIn(added),
    rowsRemoved: rowsIn(removed),
    deletes: sum(adds, ([path, file]) => (removes.has(path) ? deletedIn(file) - deletedIn(removes.get(path)) : 0)),
  };
}

export async function deltaCommits(table: TableLocation, most: number): Promise<Commit[]> {
  const listing = await listMetadata(table.storage, LOG_FOLDER);
  const finder = new FileFinder(table, listing);
  const paths = listing.flatMap(({ path }) => (COMMIT.test(path) ? path : [])).sort(compareText);
  const commits: Commit[] = [];
  let schema: string | undefined;
  for (const path of paths.slice(-most)) {
    const actions = await actionsIn(finder, path);
    const version = String(Number(COMMIT.exec(path)?.[1]));
    const stated = actions.find(({ metaData }) => metaData)?.metaData?.schemaString ?? schema;
    const commit = await interpreting(path, () => commitOf(version, actions, finder));
    // Where no earlier schema is among these commits, the metadata may have changed in its properties alone.
    const isOther = stated !== schema && version !== '0';
    commits.push({ ...commit, changesSchema: isOther && schema === undefined ? null : isOther });
    schema = stated;
  }
  return commits.reverse();
}

import { clipped } from '@cadastre/core/text';
import type { Commit, TableLocation } from '../format.ts';
import { commitTime } from '../snapshot/commits.ts';
import { interpreting } from '../snapshot/file-finder.ts';
import { currentSnapshot, type IcebergMetadata, type IcebergSnapshot } from './metadata.ts';
import { wholeMetadata } from './own-metadata.ts';

function commitOf(snapshot: IcebergSnapshot, parent?: IcebergSnapshot): Commit {
  const summary = snapshot.summary ?? {};
  // A writer that keeps counts leaves out those that are 0.
  const keepsCounts = Object.keys(summary).some((key) => /^(total|added|deleted)-/.test(key));
  const amount = (key: string): number => Number(summary[key] ?? (keepsCounts ? 0 : Number.NaN));
  const known = (value: number): number | null => (Number.isFinite(value) ? value : null);
  const [schema, before] = [snapshot['schema-id'], parent?.['schema-id']];
  // A new deletion vector repeats the positions of the one that it replaces.
  const positions = Math.max(0, amount('added-position-deletes') - amount('removed-position-deletes'));
  return {
    version: String(snapshot['snapshot-id']),
    at: commitTime(snapshot['timestamp-ms']),
    operation: typeof summary.operation === 'string' ? clipped(summary.operation) : null,
    filesAdded: known(amount('added-data-files')),
    filesRemoved: known(amount('deleted-data-files')),
    rowsAdded: known(amount('added-records')),
    rowsRemoved: known(amount('deleted-records')),
    deletes: known(positions + amount('added-equality-deletes')),
    changesSchema: schema != null && before != null && schema !== before,
  };
}

/** The current snapshot and its ancestors. Those of other branches, and those that were rolled back, are no part of it. */
function ancestry(metadata: IcebergMetadata, most: number): Commit[] {
  const byId = new Map(metadata.snapshots?.map((one) => [String(one['snapshot-id']), one]));
  const commits: Commit[] = [];
  for (let snapshot = currentSnapshot(metadata); snapshot && commits.length < most; ) {
    const parent = byId.get(String(snapshot['parent-snapshot-id']));
    commits.push(commitOf(snapshot, parent));
    snapshot = parent;
  }
  return commits;
}

export async function icebergCommits(table: TableLocation, most: number): Promise<Commit[]> {
  const stored = await wholeMetadata(table);
  return stored ? interpreting('its Iceberg metadata', () => ancestry(stored.metadata, most)) : [];
}

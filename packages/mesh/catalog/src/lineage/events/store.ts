import { createHash } from 'node:crypto';
import { renameSync } from 'node:fs';
import { parseStored, storedText } from '@cadastre/contract/format-version';
import { InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { compareText } from '@cadastre/core/text';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Identifier } from './dataset-name.ts';
import { DiskDocuments } from './disk.ts';
import type { Documents } from './documents.ts';
import { currentFlows, type Flow, isRecord, keyOf, type LineageRecord, merged, type RunState } from './record.ts';

const REMEDY = "Remove it, and its job's next run reports its lineage again. Or restore a backup.";

export const idOf = (record: LineageRecord): string =>
  createHash('sha256').update(keyOf(record)).digest('hex').slice(0, 32);

export const recordText = (record: LineageRecord): string => storedText('lineage', { record });

export function parseRecord(text: string, place: string, remedy = REMEDY): LineageRecord {
  const { record } = parseStored<{ record?: unknown }>('lineage', text, place, remedy);
  if (isRecord(record)) return record;
  throw new InputError(`${place} is damaged. ${remedy}`);
}

function mergeInto(documents: Documents, record: LineageRecord): Promise<void> {
  const id = idOf(record);
  return documents.update(id, (text) => {
    try {
      return recordText(merged(text === undefined ? record : parseRecord(text, documents.placeOf(id)), record));
    } catch (error) {
      // The event is not at fault, so its sender should try again.
      throw error instanceof InputError ? new StorageError(messageOf(error)) : error;
    }
  });
}

/** Records from before the workspace had a database are moved there. Merging one twice, after a kill, does no harm. */
async function moveIn(disk: DiskDocuments, shared: Documents): Promise<void> {
  await disk.locked(async () => {
    for await (const [id, text] of disk.read(disk.ids())) {
      await mergeInto(shared, parseRecord(text, disk.placeOf(id)));
      renameSync(disk.fileOf(id), `${disk.fileOf(id)}.moved`);
    }
  });
}

export async function documentsOf(workspace: Workspace): Promise<Documents> {
  const [disk, address] = [new DiskDocuments(workspace), databaseAddress(workspace)];
  if (!address) return disk;
  const { databaseAt } = await import('@cadastre/catalog/state/postgres/catalog');
  const { PostgresDocuments } = await import('./postgres.ts');
  const shared = new PostgresDocuments(workspace, await databaseAt(address));
  if (disk.ids().length > 0) await moveIn(disk, shared);
  return shared;
}

export async function storeRecord(workspace: Workspace, record: LineageRecord): Promise<void> {
  await mergeInto(await documentsOf(workspace), record);
}

/** What events now say of one job or dataset. */
export interface Reported {
  readonly key: string;
  readonly job?: Identifier & { readonly lastRun?: RunState };
  readonly dataset?: string;
  readonly flows: readonly Flow[];
}

function reportedIn(record: LineageRecord): Reported {
  const [key, flows] = [keyOf(record), currentFlows(record)];
  if (record.kind === 'dataset') return { key, dataset: record.name, flows };
  return { key, job: { namespace: record.namespace, name: record.name, lastRun: record.lastRun }, flows };
}

interface Reading {
  readonly revisions: ReadonlyMap<string, string>;
  readonly byId: ReadonlyMap<string, Reported>;
  readonly all: readonly Reported[];
}

const readings = new WeakMap<Workspace, Reading>();

/** In the order of their names. The same list comes again until a record changes. */
export async function reportedLineage(workspace: Workspace): Promise<readonly Reported[]> {
  const documents = await documentsOf(workspace);
  const [revisions, last] = [await documents.revisions(), readings.get(workspace)];
  const ids = [...revisions.keys()];
  const changed = ids.filter((id) => last?.revisions.get(id) !== revisions.get(id));
  if (changed.length === 0 && last?.revisions.size === ids.length) return last.all;
  const fresh = new Map<string, Reported>();
  for await (const [id, text] of documents.read(changed))
    fresh.set(id, reportedIn(parseRecord(text, documents.placeOf(id))));
  const byId = new Map<string, Reported>();
  for (const id of ids) {
    const reported = fresh.get(id) ?? last?.byId.get(id);
    if (reported) byId.set(id, reported);
  }
  const all = [...byId.values()].sort((a, b) => compareText(a.key, b.key));
  readings.set(workspace, { revisions, byId, all });
  return all;
}

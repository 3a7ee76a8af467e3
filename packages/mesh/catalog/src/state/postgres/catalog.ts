import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type Entry, placeOf } from '@cadastre/catalog/entry';
import { parseStored, storedText } from '@cadastre/contract/format-version';
import { at, distinct } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { type Database, read, type Session, type Transaction } from '@cadastre/database/database';
import { replaceFile } from '@cadastre/system/atomic';
import { withLock } from '@cadastre/system/lock';
import type { Workspace } from '@cadastre/workspace/workspace';
import { dropExposedSurveys } from '../old-surveys.ts';
import { type CatalogState, inNameOrder, readSnapshot, type Snapshot, writeSnapshot } from '../store.ts';
import { documentBytes, documentFile, documentIds } from '../surveys.ts';
import { type MarkName, refuseMarked } from '../unfinished-restore.ts';
import { sharedSchema } from './schema.ts';

/** A step that has been released is never edited: add another. */
const MIGRATIONS = [
  `CREATE TABLE catalog (id TEXT NOT NULL, revision TEXT NOT NULL, content TEXT NOT NULL);
   INSERT INTO catalog VALUES (md5(random()::text || clock_timestamp()::text), '',
     '{"formatVersion":1,"lakes":[],"entries":[],"verifications":[]}');
   CREATE TABLE surveys (id TEXT PRIMARY KEY, content TEXT NOT NULL)`,
  'CREATE TABLE lineage (id TEXT PRIMARY KEY, revision TEXT NOT NULL, content TEXT NOT NULL)',
];

/** A segment of a wide table has megabytes, so few documents are held at once. */
const SURVEYS_AT_ONCE = 20;

/** A restore keeps its marks among the surveys, whose ids are hashes. */
const MARKS: readonly MarkName[] = ['unfinished-restore', 'last-restore'];

export const databaseAt = (address: string): Promise<Database> => sharedSchema(address, 'cadastre_catalog', MIGRATIONS);

export function* batchesOf(ids: readonly string[]): Generator<string[]> {
  for (let i = 0; i < ids.length; i += SURVEYS_AT_ONCE) yield ids.slice(i, i + SURVEYS_AT_ONCE);
}

async function download(transaction: Transaction, workspace: Workspace, { entries }: CatalogState): Promise<void> {
  const copy = async (wanted: readonly string[]): Promise<void> => {
    for (const ids of batchesOf(wanted.filter((id) => !existsSync(documentFile(workspace, id))))) {
      const select = "SELECT id, content FROM surveys WHERE id = ANY(string_to_array($1, ','))";
      for (const [id, text] of await transaction.rows<[string, string]>(select, [ids.join()]))
        replaceFile(documentFile(workspace, id), text, { durable: false });
    }
  };
  // The surveys name their segments.
  await copy([...new Set(entries.map(({ survey }) => survey))]);
  await copy(documentIds(workspace, entries));
}

async function upload(transaction: Transaction, workspace: Workspace, state: CatalogState): Promise<void> {
  const wanted = documentIds(workspace, state.entries);
  await transaction.run("DELETE FROM surveys WHERE id NOT IN (SELECT unnest(string_to_array($1, ',')))", [
    [...wanted, ...MARKS].join(),
  ]);
  const held = new Set((await transaction.rows('SELECT id FROM surveys')).flat());
  for (const ids of batchesOf(wanted.filter((id) => !held.has(id))))
    await transaction.insert(
      'surveys',
      ids.map((id) => [id, String(documentBytes(workspace, id))]),
    );
}

/**
 * Joins a catalog that was kept in files to the database's. If two entries have the same path, the one verified last
 * is kept. An entry whose name is taken by one with another path is named by its path.
 */
function carriedOver(shared: Snapshot, local: Snapshot): Snapshot {
  const byPlace = new Map(shared.entries.map((entry) => [placeOf(entry.origin), entry]));
  const names = new Set(shared.entries.map(({ name }) => fold(name)));
  const nameOf = (entry: Entry): string => (names.has(fold(entry.name)) ? placeOf(entry.origin) : entry.name);
  for (const entry of local.entries) {
    const place = placeOf(entry.origin);
    const known = byPlace.get(place);
    if (!known) byPlace.set(place, { ...entry, name: nameOf(entry) });
    else if ((entry.verifiedAt ?? '') > (known.verifiedAt ?? '')) byPlace.set(place, { ...entry, name: known.name });
  }
  return {
    lakes: distinct([...shared.lakes, ...local.lakes], ({ path }) => path),
    entries: [...byPlace.values()],
    contracts: distinct([...(shared.contracts ?? []), ...(local.contracts ?? [])], ([asset]) => asset),
    verifications: distinct([...shared.verifications, ...local.verifications], ([asset]) => asset),
  };
}

/** Names the database's catalog as it is now. The copy in `.cadastre/` is current if its `copyOf` is the same. */
export async function currentRevision(address: string): Promise<string> {
  const rows = await read(await databaseAt(address), (session) => session.rows('SELECT id, revision FROM catalog'));
  return at(rows, 0).join('/');
}

export async function markIn(session: Session, name: MarkName): Promise<string | undefined> {
  return (await session.rows<[string]>('SELECT content FROM surveys WHERE id = $1', [name]))[0]?.[0];
}

export async function sharedMark(address: string, name: MarkName): Promise<string | undefined> {
  return read(await databaseAt(address), (session) => markIn(session, name));
}

/** Gives a mark its text, or without one removes it. */
export async function setSharedMark(address: string, name: MarkName, text?: string): Promise<void> {
  await (await databaseAt(address)).write(async (transaction) => {
    await transaction.run('DELETE FROM surveys WHERE id = $1', [name]);
    if (text !== undefined) await transaction.insert('surveys', [[name, text]]);
  });
}

export interface SharedChange {
  /** Whether the contracts are taken from this machine's files again. */
  readonly withContracts?: boolean;
  change(snapshot: Snapshot): Snapshot | Promise<Snapshot>;
}

/**
 * Makes one change to the database's catalog, or none, and then makes `.cadastre/` a copy of it. Files there that are
 * no copy of this database's catalog are taken in first.
 */
export async function synchronize(workspace: Workspace, address: string, step?: SharedChange): Promise<Snapshot> {
  const database = await databaseAt(address);
  return withLock(workspace.statePath(), async () => {
    const local = readSnapshot(workspace);
    const after = await database.write(async (transaction): Promise<Snapshot> => {
      refuseMarked(workspace, await markIn(transaction, 'unfinished-restore'));
      const rows = await transaction.rows<[string, string, string]>('SELECT id, revision, content FROM catalog');
      const [id, revision, content] = at(rows, 0);
      const name = `The catalog in ${database.name}`;
      let snapshot = parseStored<Snapshot>('sharedCatalog', content, name, 'Restore a backup.');
      await download(transaction, workspace, snapshot);
      const hasLocalOnly = local.entries.length > 0 && !local.copyOf?.startsWith(`${id}/`);
      if (hasLocalOnly) snapshot = carriedOver(snapshot, local);
      snapshot = inNameOrder((await step?.change(snapshot)) ?? snapshot);
      if (hasLocalOnly || step?.withContracts) {
        const { contractsOf } = await import('@cadastre/catalog/contracts/stored');
        snapshot = { ...snapshot, contracts: await contractsOf(workspace, snapshot) };
      }
      const { lakes, entries, contracts, verifications } = snapshot;
      const text = storedText('sharedCatalog', { lakes, entries, contracts, verifications });
      if (text === content) return { ...snapshot, copyOf: `${id}/${revision}` };
      await upload(transaction, workspace, snapshot);
      const next = randomUUID();
      await transaction.run('UPDATE catalog SET revision = $1, content = $2', [next, text]);
      return { ...snapshot, copyOf: `${id}/${next}` };
    });
    if (after.copyOf !== local.copyOf) {
      writeSnapshot(workspace, local, after);
      dropExposedSurveys(workspace, local, after);
    }
    return after;
  });
}

import { parseStored, storedText } from '@cadastre/contract/format-version';
import { InputError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { withLock } from '@cadastre/system/lock';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';
import { openCatalog } from '../open.ts';
import { PrivacyPolicy } from '../privacy/policy.ts';
import { contractsForBackup, forBackup } from '../privacy/stored.ts';
import { type OldListing, oldListingsOf, writeOldListing } from './old-listings.ts';
import { type Snapshot, writeSnapshot } from './store.ts';
import { documentBytes, documentFile, documentId, documentIds, segmentIds } from './surveys.ts';
import { readVerifications } from './verifications.ts';

const NAME = "The backup's catalog";
const REMEDY = 'Use another backup.';

/** The catalog as lines of JSON: its entries, and then each survey before its segments. */
export async function* dumpCatalog(workspace: Workspace): AsyncGenerator<string> {
  const catalog = await openCatalog(workspace);
  const policy = await PrivacyPolicy.now(catalog, 'member');
  const [{ lakes }, contracts] = [catalog, contractsForBackup(policy)];
  const standIns = new Map<string, string>();
  const entries = catalog.entries.map((stored) => {
    const { entry, survey } = forBackup(policy, stored);
    if (!survey) return entry;
    const text = storedText('survey', { survey });
    standIns.set(documentId(text), text);
    return { ...entry, survey: documentId(text) };
  });
  const verifications = readVerifications(workspace);
  const oldListings = oldListingsOf(workspace, lakes);
  yield storedText('dump', {
    lakes,
    entries,
    contracts,
    verifications,
    ...(oldListings.length > 0 && { oldListings }),
  });
  yield* standIns.values();
  const stored = entries.filter(({ survey }) => !standIns.has(survey));
  for (const id of documentIds(workspace, stored)) yield String(documentBytes(workspace, id));
}

function snapshotIn(line: string): Snapshot {
  const { lakes, entries, contracts, verifications } = parseStored<Partial<Snapshot>>('dump', line, NAME, REMEDY);
  if (!Array.isArray(lakes) || !Array.isArray(entries) || !Array.isArray(verifications))
    throw new InputError(`${NAME} is damaged: it does not begin with its entries. ${REMEDY}`);
  return { lakes, entries, contracts, verifications };
}

/** They are named by their content, as surveys are, so writing them changes nothing for the catalog that is there. */
function loadOldListings(workspace: Workspace, line: string): void {
  const { oldListings = [] } = parseStored<{ oldListings?: OldListing[] }>('dump', line, NAME, REMEDY);
  for (const listing of oldListings) writeOldListing(workspace, listing);
}

/** Puts what `dumpCatalog` gave in place of the catalog, whole or not at all. Gives the count of entries. */
export async function loadCatalog(
  workspace: Workspace,
  lines: AsyncIterable<string> | Iterable<string>,
): Promise<number> {
  let snapshot: Snapshot | undefined;
  let bySurvey = new Map<string, Entry>();
  const [needed, found] = [new Set<string>(), new Set<string>()];
  for await (const line of lines) {
    if (!snapshot) {
      snapshot = snapshotIn(line);
      loadOldListings(workspace, line);
      bySurvey = new Map(snapshot.entries.map((entry) => [entry.survey, entry]));
      for (const id of bySurvey.keys()) needed.add(id);
      continue;
    }
    const id = documentId(line);
    if (!needed.has(id)) continue;
    replaceFile(documentFile(workspace, id), line, { durable: false });
    found.add(id);
    const entry = bySurvey.get(id);
    for (const segment of entry ? segmentIds(workspace, entry) : []) needed.add(segment);
  }
  if (!snapshot || found.size < needed.size) throw new InputError(`${NAME} is damaged or cut short. ${REMEDY}`);
  const whole = snapshot;
  const address = databaseAddress(workspace);
  if (address) await (await import('./postgres/catalog.ts')).synchronize(workspace, address, { change: () => whole });
  else await withLock(workspace.statePath(), () => writeSnapshot(workspace, { lakes: [], entries: [] }, whole));
  return whole.entries.length;
}

import { openCatalog } from '@cadastre/catalog/open';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Locations } from '../locations.ts';
import { type LineageRecord, merged, renamed } from './record.ts';
import { documentsOf, idOf, parseRecord, recordText } from './store.ts';

/** The lineage from events as lines of JSON, without the personal values that paths may hold. */
export async function* dumpLineage(workspace: Workspace): AsyncGenerator<string> {
  const documents = await documentsOf(workspace);
  const ids = [...(await documents.revisions()).keys()].sort();
  if (ids.length === 0) return;
  const policy = await PrivacyPolicy.now(await openCatalog(workspace), 'member');
  const locations = new Locations(policy.contracts);
  const shown = (dataset: string): string => {
    const place = locations.find(dataset);
    if (!place) return policy.folders(dataset);
    return place.entry && !policy.asset(place.entry).hidesPaths ? dataset : place.root;
  };
  for await (const [id, text] of documents.read(ids))
    yield recordText(renamed(parseRecord(text, documents.placeOf(id)), shown));
}

/** Reads all that `dumpLineage` gave, and gives the step that puts it in place of the workspace's own. */
export async function readLineageDump(lines: AsyncIterable<string>): Promise<(workspace: Workspace) => Promise<void>> {
  const records = new Map<string, LineageRecord>();
  for await (const line of lines) {
    const record = parseRecord(line, "The backup's lineage", 'Use another backup.');
    const id = idOf(record);
    records.set(id, merged(records.get(id) ?? record, record));
  }
  const texts = new Map([...records].map(([id, record]) => [id, recordText(record)]));
  return async (workspace) => (await documentsOf(workspace)).replaceAll(texts);
}

export async function hasLineage(workspace: Workspace): Promise<boolean> {
  return (await (await documentsOf(workspace)).revisions()).size > 0;
}

import { type LineageEvent, recordOf } from '@cadastre/catalog/lineage/events/event';
import { storeRecord } from '@cadastre/catalog/lineage/events/store';
import type { Workspace } from '@cadastre/workspace/workspace';

/** Adds an OpenLineage event to the graph. It resolves once the event is stored, and an `InputError` changes nothing. */
export async function acceptEvent(workspace: Workspace, event: LineageEvent): Promise<void> {
  await storeRecord(workspace, recordOf(event));
}

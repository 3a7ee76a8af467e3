import { type Entry, placeOf } from '@cadastre/catalog/entry';
import { distinct } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Snapshot } from '../snapshot.ts';

/**
 * Joins a catalog that was kept in files to the database's. Of two entries for one place, the one verified later
 * stands. An entry whose name is taken by another place is called by its own place.
 */
export function carriedOver(shared: Snapshot, local: Snapshot): Snapshot {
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

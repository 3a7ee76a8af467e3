import { joinPath } from '@cadastre/system/paths';
import type { TableLocation } from '../format.ts';
import { below } from '../roots.ts';
import { listMetadata } from '../snapshot/commits.ts';
import { FileFinder, interpreting, isInPlaces, plainLocation } from '../snapshot/file-finder.ts';
import { currentMetadata } from './current.ts';
import { checkedMetadata, type IcebergMetadata } from './metadata.ts';
import { METADATA_FOLDER } from './paths.ts';

interface StoredMetadata {
  readonly metadata: IcebergMetadata;
  /** The file that holds it, where the table was written. */
  readonly location?: string;
}

/** An Iceberg table's current metadata, with all its snapshots. There is none if its catalog has dropped it. */
export async function wholeMetadata(table: TableLocation): Promise<StoredMetadata | undefined> {
  const { storage, fromCatalog, options } = table;
  if (fromCatalog) {
    const loaded = await fromCatalog.whole?.();
    return loaded && { metadata: checkedMetadata(loaded.metadata), location: loaded.metadataLocation };
  }
  const listing = await listMetadata(storage, METADATA_FOLDER);
  const names = listing.map(({ path }) => below(path, METADATA_FOLDER));
  const { name, metadata } = await interpreting('its Iceberg metadata', () =>
    currentMetadata(new FileFinder(table, listing), names, options?.metadataFile),
  );
  return { metadata, location: joinPath(metadata.location, `${METADATA_FOLDER}/${name}`) };
}

/** The same for another reader. There is none for a table that was moved, since it would lead to where that once was. */
export async function ownMetadata(table: TableLocation): Promise<StoredMetadata | undefined> {
  const stored = await wholeMetadata(table);
  if (!stored || table.fromCatalog) return stored;
  return isInPlaces(plainLocation(stored.metadata.location), [table.storage.location]) ? stored : undefined;
}

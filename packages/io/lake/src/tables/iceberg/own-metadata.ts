import { openStorage } from '@cadastre/storage/schemes';
import { joinPath } from '@cadastre/system/paths';
import type { TableLocation } from '../format.ts';
import { FileFinder, interpreting, isInPlaces, plainLocation } from '../snapshot/file-finder.ts';
import { currentMetadata } from './current.ts';
import { checkedMetadata, type IcebergMetadata } from './metadata.ts';
import { METADATA_FOLDER } from './paths.ts';

/**
 * An Iceberg table's current metadata as it is stored, with the file that holds it. There is none for a table that was
 * moved, since its metadata would lead another reader to where it once was.
 */
export async function ownMetadata(
  table: TableLocation,
): Promise<{ metadata: IcebergMetadata; location?: string } | undefined> {
  const { storage, fromCatalog, options } = table;
  if (fromCatalog) {
    const loaded = await fromCatalog.whole?.();
    return loaded && { metadata: checkedMetadata(loaded.metadata), location: loaded.metadataLocation };
  }
  const { files } = await (await openStorage(joinPath(storage.location, METADATA_FOLDER))).list();
  const listing = files.map((file) => ({ ...file, path: `${METADATA_FOLDER}/${file.path}` }));
  const names = files.map(({ path }) => path);
  const { name, metadata } = await interpreting('its Iceberg metadata', () =>
    currentMetadata(new FileFinder(table, listing), names, options?.metadataFile),
  );
  if (!isInPlaces(plainLocation(metadata.location), [storage.location])) return undefined;
  return { metadata, location: joinPath(metadata.location, `${METADATA_FOLDER}/${name}`) };
}

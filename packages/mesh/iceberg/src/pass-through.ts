import type { Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { chosenType } from '@cadastre/contract/read-options';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { formatsOf, TABLE_FORMATS } from '@cadastre/lake/tables/formats';
import { ownMetadata } from '@cadastre/lake/tables/iceberg/own-metadata';
import { affectsTable } from '@cadastre/lake/tables/listing';
import { MissingError, UnreadableError } from '@cadastre/storage/storage';

/** A real Iceberg table with a column to withhold is not passed through, since its manifests have that column's bounds. */
export function mayPassThrough(entry: Entry, policy: PrivacyPolicy): boolean {
  return formatsOf(entry).table === TABLE_FORMATS.iceberg && !entry.refused && !policy.asset(entry).hasSecrets;
}

/** Whether the workspace reads the table with other types, or without some of its files, so that its rows differ. */
async function isReadOtherwise({ storage, options, isExcluded }: TableLocation, { columns }: Entry): Promise<boolean> {
  if (columns.some(({ name }) => chosenType(options, name))) return true;
  if (!isExcluded) return false;
  return (await storage.list()).files.some((file) => isExcluded(file.path) && affectsTable(file));
}

/** A real Iceberg table's own metadata, if that gives another engine the rows that `sql` gives. */
export async function passedThrough(entry: Entry, policy: PrivacyPolicy): ReturnType<typeof ownMetadata> {
  if (!mayPassThrough(entry, policy)) return undefined;
  try {
    const table = await policy.contracts.catalog.tableOf(entry);
    return (await isReadOtherwise(table, entry)) ? undefined : await ownMetadata(table);
  } catch (error) {
    // The survey that follows meets the same fault, and explains it.
    if (error instanceof MissingError || error instanceof UnreadableError) return undefined;
    throw error;
  }
}

import { failedFiles, type RejectedFile, type Survey } from '@cadastre/contract/survey';
import { StorageError } from '@cadastre/core/errors';
import type { FileReader } from '@cadastre/lake/files/read-files';
import { digestOf } from '@cadastre/lake/tables/digest';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { listTable } from '@cadastre/lake/tables/listing';
import { openStorage } from '@cadastre/storage/schemes';
import { MissingError, type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import type { Drift } from './degree.ts';

/** Storage was seen. `survey` is what it has now, and is left out where that is the entry's own or nothing. */
export interface Checked {
  readonly state: 'checked';
  readonly storage: Storage;
  readonly drift?: Drift;
  readonly survey?: Survey;
  readonly digest: string;
}

export interface NotChecked {
  readonly state: 'unchecked';
  readonly reason: string;
  /** Storage was reached, and the table cannot be read correctly. */
  readonly refused?: true;
  /** Set where that is because none of its files can be read. */
  readonly failed?: readonly RejectedFile[];
}

export type Verdict = Checked | NotChecked;

/** A missing table is evidence only if the source around it is there. Otherwise a disk may just be unmounted. */
async function listOrNothing(
  catalog: Catalog,
  { origin }: Entry,
  table: TableLocation,
): Promise<readonly StoredFile[]> {
  try {
    return await listTable(table);
  } catch (error) {
    if (!(error instanceof MissingError)) throw error;
    const source = (origin.kind === 'package' && origin.store) || catalog.workspace.absolute(origin.source);
    if (origin.path !== '' && (await (await openStorage(source)).exists())) return [];
    throw new MissingError(source);
  }
}

/** Compares one entry with storage, file by file. If the listing is unchanged, no file is opened. */
export async function verifyEntry(catalog: Catalog, entry: Entry, reader: FileReader): Promise<Verdict> {
  const { packageFault, error: fault = '' } = entry;
  if (packageFault && (packageFault === 'refused' || entry.refused))
    return { state: 'unchecked', reason: fault, refused: true };
  try {
    const table = await catalog.tableOf(entry);
    const listing = packageFault ? [] : await listOrNothing(catalog, entry, table);
    const checked = { state: 'checked', storage: table.storage, digest: digestOf(listing, table) } as const;
    if (checked.digest === entry.digest && !catalog.isOutdated(entry)) return checked;

    const [{ surveyTable, isEmpty }, { driftBetween }] = await Promise.all([
      import('@cadastre/lake/survey/survey'),
      import('./degree.ts'),
    ]);
    const before = catalog.surveyOf(entry);
    const survey = await surveyTable(table, listing, reader, before);
    if (!isEmpty(survey)) return { ...checked, survey, drift: driftBetween(before, survey) };
    // With no file to settle the key, their paths rule nothing out.
    const failed = failedFiles(survey).map((file) => ({ ...file, partition: undefined }));
    if (failed[0]) {
      const reason = `none of its files can be read; ${failed[0].path}: ${failed[0].reason}`;
      return { state: 'unchecked', reason, refused: true, failed };
    }
    const drift = driftBetween(before, undefined);
    return { ...checked, drift: drift && packageFault ? { ...drift, advice: `${fault}.` } : drift };
  } catch (error) {
    if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
    return { state: 'unchecked', reason: error.message, ...(error instanceof UnreadableError && { refused: true }) };
  }
}

/** What storage has now, or `undefined` if the asset is gone. */
export function currentSurvey(catalog: Catalog, entry: Entry, { survey, drift }: Checked): Survey | undefined {
  return drift?.degree === 'absent' ? undefined : (survey ?? catalog.surveyOf(entry));
}

import { PartialTableError, StorageError } from '@cadastre/core/errors';
import { FileReader } from '@cadastre/lake/files/read-files';
import type { Engine } from '@cadastre/lake/query/engine';
import { wholeTable } from '@cadastre/lake/query/whole';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import type { Drift } from './degree.ts';
import { labelOf, refusalText } from './label.ts';
import { currentSurvey, verifyEntry } from './verify.ts';

export interface Current extends Surveyed {
  /** Set if the entry says otherwise. */
  readonly drift?: Drift;
  /** Of the listing that it was seen in, if all of it was listed. */
  readonly digest?: string;
}

/** An asset as storage has it now, perhaps with files that cannot be read. To read all its rows, use `wholeAsset`. */
export async function currentAsset(catalog: Catalog, entry: Entry, engine: Engine): Promise<Current> {
  const verdict = await verifyEntry(catalog, entry, new FileReader(engine));
  const label = labelOf(catalog, entry);
  if (verdict.state === 'unchecked')
    throw new (verdict.refused ? PartialTableError : StorageError)(refusalText(catalog, entry, verdict));
  const survey = currentSurvey(catalog, entry, verdict);
  if (survey) return { storage: verdict.storage, survey, label, drift: verdict.drift, digest: verdict.digest };
  if (entry.packageFault) throw new StorageError(`${entry.name} is absent: ${entry.error}.`);
  throw new StorageError(
    `${entry.name} is stale (absent): its files are gone from ${verdict.storage.location}. ` +
      'Put them back, or run "cadastre refresh" to take it out of the catalog.',
  );
}

/** An asset as storage has it now. Throws `PartialTableError` unless every one of its files can be read. */
export async function wholeAsset(catalog: Catalog, entry: Entry, engine: Engine): Promise<Current> {
  return wholeTable(engine, await currentAsset(catalog, entry, engine));
}

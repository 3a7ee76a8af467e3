import { StorageError } from '@cadastre/core/errors';
import { FileReader } from '@cadastre/lake/files/read-files';
import type { Engine } from '@cadastre/lake/query/engine';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import type { Drift } from './degree.ts';
import { currentSurvey, verifyEntry } from './verify.ts';

export interface Current extends Surveyed {
  /** Set if the entry says otherwise. */
  readonly drift?: Drift;
}

/** An asset as storage has it now, for whatever is about to read its rows. */
export async function currentAsset(catalog: Catalog, entry: Entry, engine: Engine): Promise<Current> {
  const verdict = await verifyEntry(catalog, entry, new FileReader(engine));
  if (verdict.state === 'unchecked') throw new StorageError(`${entry.name} cannot be read: ${verdict.reason}.`);
  const survey = currentSurvey(catalog, entry, verdict);
  if (survey) return { storage: verdict.storage, survey, drift: verdict.drift };
  throw new StorageError(
    `${entry.name} is stale (absent): its files are gone from ${verdict.storage.location}. ` +
      'Put them back, or run "cadastre refresh" to take it out of the catalog.',
  );
}

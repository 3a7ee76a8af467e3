import { InputError, messageOf } from '@cadastre/core/errors';

/** The version that each stored format is written in, and the highest that is read. Raise only the one that changed. */
export const FORMAT_VERSIONS = {
  /** A published package's `manifest.json`. Raising it locks out every reader that is installed. */
  manifest: 1,
  /** What the last import of a dbt project gave. */
  dbtLock: 1,
  /** A product's `versions.json`. */
  history: 1,
  /** One of version 1 has no `readWith`, so it is shown and priced, and made again before any row is read. */
  survey: 2,
  /** A part of a survey's file index. */
  segment: 1,
  /** `.cadastre/catalog.json`. */
  catalog: 1,
  /** The catalog's row in PostgreSQL. */
  sharedCatalog: 1,
  verifications: 1,
  /** The files that a table's old location had when it was rewritten. */
  oldListing: 1,
  /** What OpenLineage events have said of one job or dataset: a file, a row in PostgreSQL or a line of a backup. */
  lineage: 1,
  /** What checks found in each file. It can be made again, so one of another version is ignored. Raise it when a file would be read differently. */
  checkCache: 1,
  /** What `advise` last said of an asset. It can be made again, so one of another version is ignored. */
  advice: 1,
  /** The catalog's part of a backup. */
  dump: 1,
};

export type StoredFormat = keyof typeof FORMAT_VERSIONS;

export function storedText(format: StoredFormat, content: object): string {
  return JSON.stringify({ formatVersion: FORMAT_VERSIONS[format], ...content });
}

/** Parses a JSON document that Cadastre wrote, refusing one that is damaged or comes from a later release. */
export function parseStored<T>(format: StoredFormat, text: string, file: string, remedy: string): T {
  let stored: { formatVersion?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is damaged: ${messageOf(error)}. ${remedy}`);
  }
  const [version, highest] = [stored?.formatVersion, FORMAT_VERSIONS[format]];
  if (typeof version !== 'number') throw new InputError(`${file} has no formatVersion. ${remedy}`);
  if (version > highest) {
    throw new InputError(
      `${file} has format version ${version}, and this Cadastre reads up to ${highest}. Upgrade Cadastre.`,
    );
  }
  return stored as T;
}

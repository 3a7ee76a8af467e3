import { createHash } from 'node:crypto';
import type { InputVersion } from '@cadastre/contract/manifest';
import { compareReleases } from '@cadastre/contract/semver';
import { deletesOf, recordsIn, type Survey } from '@cadastre/contract/survey';
import { memoized } from '@cadastre/core/collections';
import type { Catalog } from '../catalog.ts';
import { type Entry, lacksSurvey } from '../entry.ts';
import { readableManifest } from './live.ts';
import { assetFor } from './majors.ts';

/** A product that was made from an input which has changed since. */
export interface Behind {
  readonly asset: string;
  readonly input: string;
}

/** What stands for a scanned table's content. As in `drift`, a file that was only touched or copied is the same. */
export function surveyFingerprint({ columns, files }: Survey): string {
  // The JSON of the columns and a list of every file's facts, a file at a time.
  const hash = createHash('sha256').update(`[${JSON.stringify(columns)},[`);
  let separator = '';
  for (const file of recordsIn(files)) {
    hash.update(
      separator + JSON.stringify([file.path, file.bytes, file.rows, file.stats, ...[deletesOf(file) ?? []].flat()]),
    );
    separator = ',';
  }
  return hash.update(']]').digest('hex');
}

/** The inputs of a product's version, as they were then. */
export function madeFrom({ workspace }: Catalog, entry: Entry): readonly InputVersion[] {
  if (entry.origin.kind !== 'package' || !entry.inputs?.length) return [];
  const manifest = readableManifest(workspace, entry);
  return (manifest ? manifest.inputs : entry.madeFrom) ?? [];
}

/**
 * Tells which inputs of a product have changed. Products go by their manifests as they are now. A scanned table goes by
 * its entry, unless `measured` has its fingerprint from storage.
 */
export function changedInputs(catalog: Catalog, measured?: ReadonlyMap<Entry, string>): (entry: Entry) => string[] {
  const fingerprintOf = memoized((entry: Entry) => (readableManifest(catalog.workspace, entry) ?? entry).fingerprint);
  const catalogued = memoized((entry: Entry) =>
    lacksSurvey(entry) ? undefined : surveyFingerprint(catalog.surveyOf(entry)),
  );
  const hasChanged = (made: InputVersion): boolean => {
    const input = assetFor(catalog, made);
    // Then it is this workspace that lags.
    const isOlder = input?.package && made.version !== null && compareReleases(input.package.version, made.version) < 0;
    if (!input || input.refused || isOlder) return false;
    const now = input.origin.kind === 'package' ? fingerprintOf(input) : measured?.get(input);
    if (now !== undefined || input.origin.kind === 'package') return (now ?? made.fingerprint) !== made.fingerprint;
    return ![made.fingerprint, made.catalogued, undefined].includes(catalogued(input));
  };
  return (entry) =>
    madeFrom(catalog, entry)
      .filter(hasChanged)
      .map(({ name }) => name);
}

export function behindIn(catalog: Catalog, entries = catalog.entries, measured?: ReadonlyMap<Entry, string>): Behind[] {
  const inputsOf = changedInputs(catalog, measured);
  return entries.flatMap((entry) => inputsOf(entry).map((input) => ({ asset: entry.name, input })));
}

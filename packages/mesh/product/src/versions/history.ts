import { diffContracts } from '@cadastre/contract/diff/contracts';
import { currentVersion, type History, type KeptVersion, type VersionChanges } from '@cadastre/contract/history';
import type { Manifest } from '@cadastre/contract/manifest';
import { groupBy } from '@cadastre/core/collections';
import { decodePercent } from '@cadastre/lake/tables/hive/paths';
import { splitPath } from '@cadastre/system/paths';

const MOST_NAMED = 3;

function partitionsOf(manifest: Manifest | undefined): Map<string, { folder: string; content: string }> {
  const groups = groupBy(manifest?.survey.files ?? [], ({ partition }) =>
    JSON.stringify([manifest?.survey.partitionKey, partition]),
  );
  return new Map(
    [...groups].map(([id, files]) => [
      id,
      {
        folder: decodePercent(splitPath(files[0].path).folder),
        content: String(files.map(({ sha256 }) => sha256).sort()),
      },
    ]),
  );
}

function changesBetween(before: Manifest | undefined, after: Manifest): VersionChanges {
  const [was, is] = [partitionsOf(before), partitionsOf(after)];
  const listed = (from: typeof was, isOne: (id: string) => boolean): VersionChanges['added'] => {
    const folders = [...from].flatMap(([id, { folder }]) => (isOne(id) ? folder : []));
    return { count: folders.length, first: folders.filter(Boolean).slice(0, MOST_NAMED) };
  };
  // A change's own message may quote a column's values.
  const definition = (before ? diffContracts(before.contract, after.contract) : []).map(({ kind, column }) =>
    [kind, column ?? []].flat().join(' '),
  );
  if (before && String(before.survey.partitionKey) !== String(after.survey.partitionKey))
    definition.push('partition-key');
  return {
    rows: after.survey.rows - (before?.survey.rows ?? 0),
    added: listed(is, (id) => !was.has(id)),
    changed: listed(is, (id) => was.has(id) && was.get(id)?.content !== is.get(id)?.content),
    removed: listed(was, (id) => !is.has(id)),
    definition: [...new Set(definition)],
  };
}

export function withCurrent(history: History, change: Partial<KeptVersion>): History {
  const versions = history.versions.map((one) => (one.number === history.current ? { ...one, ...change } : one));
  return { ...history, versions };
}

/** The history with a manifest as its current version. `name` is where that is stored. */
export function withVersion(
  history: History | undefined,
  before: Manifest | undefined,
  manifest: Manifest,
  name: string,
): History {
  const { fingerprint, survey } = manifest;
  if (history && currentVersion(history).fingerprint === fingerprint) return withCurrent(history, { manifest: name });
  const number = (history?.highest ?? 0) + 1;
  const version: KeptVersion = {
    number,
    parent: history?.current,
    fingerprint,
    manifest: name,
    publishedAt: new Date().toISOString(),
    rows: survey.rows,
    files: survey.files.length,
    bytes: survey.bytes,
    changes: changesBetween(before, manifest),
    releases: [],
  };
  return { epoch: 0, ...history, current: number, highest: number, versions: [...(history?.versions ?? []), version] };
}

export function releasedAs(version: KeptVersion, release: string): KeptVersion {
  return { ...version, releases: [...new Set([...version.releases, release])] };
}

/**
 * Notes which versions a tarball may name, so that `gc` keeps them. That is sure when npm packs the package. Without
 * its scripts, a release shows only as a new version of the package, and may have been on either side of that.
 */
export function withReleases(
  before: History | undefined,
  after: History,
  packageVersion: string | undefined,
  isPacking: boolean,
): History {
  const mark = (history: History, number: number, release: string): History => ({
    ...history,
    versions: history.versions.map((one) => (one.number === number ? releasedAs(one, release) : one)),
  });
  let history: History = { ...after, packageVersion };
  const last = before?.packageVersion;
  const isNew = last !== undefined && last !== packageVersion;
  if (before && isNew && !before.versions.some(({ releases }) => releases.includes(last)))
    history = mark(history, before.current, last);
  return packageVersion && (isNew || isPacking) ? mark(history, history.current, packageVersion) : history;
}

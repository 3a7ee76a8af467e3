import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Bump, isAtLeast } from '@cadastre/contract/diff/change';
import { PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { allowanceOf, bumped, compareReleases, isPrerelease } from '@cadastre/contract/semver';
import { InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { type Changeset, changelogSince, pendingBump } from './changesets.ts';
import { type AssetChange, type Comparison, compareVersions } from './compare.ts';
import type { NpmPackage } from './npm-package.ts';
import { recordedReleases } from './record.ts';
import type { Registry } from './registry.ts';
import { type Side, sideAt } from './versions.ts';

export interface Baseline {
  readonly release?: Side;
  readonly prerelease?: Side;
}

export interface Verdict extends Comparison {
  readonly package: string;
  readonly folder: string;
  readonly ok: boolean;
  /** The version that it is compared with, or null for a first release. */
  readonly released: string | null;
  /** The version that it would be released as. */
  readonly next: string;
  /** The largest bump of its pending changesets. */
  readonly declared: Bump;
  /** Why it is refused. */
  readonly reasons: readonly string[];
}

/**
 * What a package is compared with. The registry knows of releases that were made without this command, or from another
 * branch, so its highest version that is not above the package's own counts, if the record is of another.
 */
export function baselineOf(own: NpmPackage, registry?: Registry, versions = registry?.versions() ?? []): Baseline {
  const recorded = recordedReleases(own);
  const isBelow = (version: string): boolean =>
    compareReleases(version, own.version) < (isPrerelease(own.version) ? 0 : 1);
  const latest = versions
    .filter((version) => !isPrerelease(version) && isBelow(version))
    .sort(compareReleases)
    .at(-1);
  const known = recorded.release?.package?.version;
  const isCurrent =
    known !== undefined && latest !== undefined && isBelow(known) && compareReleases(known, latest) >= 0;
  return registry && latest !== undefined && !isCurrent ? { ...recorded, release: registry.release(latest) } : recorded;
}

/** Whether release notes own up to a loosening: by that word, or by naming what is loosened. */
function admits(notes: string, { kind, column = '' }: AssetChange): boolean {
  if (/loosen/i.test(notes)) return true;
  if (kind === 'classification') return /classif|\b(now|becomes|to|is) (public|internal|confidential)\b/i.test(notes);
  return fold(notes).includes(fold(column)) && (kind === 'waiver' ? /waive/i : /pii|personal/i).test(notes);
}

function publishedSide({ folder }: NpmPackage): Side {
  const published = join(folder, PUBLISHED_FOLDER);
  if (!existsSync(published))
    throw new InputError(`${shortPath(folder)} has nothing to release. Run "cadastre publish" there first.`);
  return sideAt(shortPath(published));
}

/** Holds the version that a package would get, by whatever route, to what has changed since its last release. */
export async function verdictOn(
  own: NpmPackage,
  { release, prerelease }: Baseline,
  changesets: readonly Changeset[],
): Promise<Verdict> {
  const { name, folder, version } = own;
  const { versions } = publishedSide(own);
  const declared = pendingBump(changesets, name);
  const [released, next] = [release?.package?.version ?? (release ? version : null), bumped(version, declared)];
  const comparison = release
    ? await compareVersions(release.versions, versions)
    : { bump: 'none' as const, changes: [] };
  const reasons: string[] = [];
  if (released !== null && compareReleases(next, released) < 0)
    reasons.push(`its version ${next} is below ${released}, which is released`);
  // A prerelease promises nothing to the one before, and its own release may follow it with any change.
  else if (
    released !== null &&
    !isAtLeast(isPrerelease(released) && next !== released ? 'major' : allowanceOf(released, next), comparison.bump)
  ) {
    const route =
      version !== released
        ? `its version goes from ${released} to ${next}`
        : declared === 'none'
          ? 'has no changeset'
          : `its changeset says ${declared}`;
    reasons.push(`needs ${comparison.bump}, and ${route}`);
  }
  if (
    prerelease?.package?.version === next &&
    (await compareVersions(prerelease.versions, versions)).bump !== 'none' &&
    reasons.length === 0
  )
    reasons.push(`it has changed since ${next}, and has no new changeset`);
  const summaries = changesets.flatMap(({ bumps, summary }) => (bumps.has(name) ? summary : []));
  const notes = [...summaries, released !== null && version !== released ? changelogSince(folder, released) : ''].join(
    '\n',
  );
  const unsaid = comparison.changes.filter((change) => change.loosens && !admits(notes, change));
  if (unsaid.length > 0) reasons.push('it lets more people see the data, and no changeset says that it is a loosening');
  return { package: name, folder, ok: reasons.length === 0, released, next, declared, reasons, ...comparison };
}

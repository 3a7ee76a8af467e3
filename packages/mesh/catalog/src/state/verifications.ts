import { FORMAT_VERSIONS, storedText } from '@cadastre/contract/format-version';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Degree } from '../drift/degree.ts';
import type { Entry } from '../entry.ts';

export type Status = 'fresh' | 'unchecked' | Degree;

/** Whether an entry is fresh, as far as is known without looking at storage. */
export interface Standing {
  /** When it was last seen to match storage. */
  readonly verifiedAt: string | null;
  /** How the last comparison ended, if there was one. */
  readonly status: Status | null;
}

interface Verification extends Standing {
  readonly survey: string;
  readonly at: string;
}

const fileOf = (workspace: Workspace): string => workspace.statePath('verifications.json');

/** By asset. */
export type Verifications = readonly (readonly [string, Verification])[];

export function readVerifications(workspace: Workspace): Verifications {
  try {
    const { formatVersion, assets } = JSON.parse(readIfPresent(fileOf(workspace)) ?? '{}');
    return [...new Map<string, Verification>(formatVersion === FORMAT_VERSIONS.verifications ? assets : [])];
  } catch {
    // The next drift writes it again.
    return [];
  }
}

export function writeVerifications(workspace: Workspace, assets: Verifications): void {
  replaceFile(fileOf(workspace), storedText('verifications', { assets }), { durable: false });
}

function standingIn(known: ReadonlyMap<string, Verification>, entry: Entry): Standing {
  const last = known.get(entry.name);
  const { verifiedAt = null, error } = entry;
  if (last?.survey !== entry.survey || last.at < (verifiedAt ?? '')) {
    return { verifiedAt, status: error ? 'unchecked' : verifiedAt && 'fresh' } as Standing;
  }
  return { verifiedAt: last.verifiedAt, status: error && last.status === 'fresh' ? 'unchecked' : last.status };
}

export function standings(workspace: Workspace): (entry: Entry) => Standing {
  const known = new Map(readVerifications(workspace));
  return (entry) => standingIn(known, entry);
}

/** Adds the outcomes of a comparison to those known, and leaves out assets that are gone. */
export function withOutcomes(
  earlier: Verifications,
  all: readonly Entry[],
  results: ReadonlyMap<Entry, Status>,
): Verifications {
  const known = new Map(earlier);
  const at = new Date().toISOString();
  for (const [entry, status] of results) {
    const verifiedAt = status === 'fresh' ? at : standingIn(known, entry).verifiedAt;
    known.set(entry.name, { survey: entry.survey, at, status, verifiedAt });
  }
  const names = new Set(all.map(({ name }) => name));
  return [...known].filter(([name]) => names.has(name));
}

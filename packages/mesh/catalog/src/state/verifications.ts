import { FORMAT_VERSIONS, parseStored, storedText } from '@cadastre/contract/format-version';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Degree } from '../drift/degree.ts';
import type { Entry } from '../entry.ts';

/**
 * `unchecked` is for storage that could not be reached, and `unreadable` for a table there that cannot be read. An
 * entry that matches storage is `partial` if some of its files cannot be read, since their rows were not compared.
 */
export type Status = 'fresh' | 'partial' | 'unchecked' | 'unreadable' | Degree;

/** Whether an entry is fresh, as far as is known without looking at storage. */
export interface Standing {
  /** When it was last seen to match storage. */
  readonly verifiedAt: string | null;
  /** How the last comparison ended, if there was one. */
  readonly status: Status | null;
  /** When that was. */
  readonly comparedAt: string | null;
}

interface Verification extends Omit<Standing, 'comparedAt'> {
  readonly survey: string;
  readonly at: string;
}

const fileOf = (workspace: Workspace): string => workspace.statePath('verifications.json');

/** By asset. */
export type Verifications = readonly (readonly [string, Verification])[];

function isWhole(text: string): boolean {
  try {
    const { formatVersion, assets } = JSON.parse(text);
    if (formatVersion > FORMAT_VERSIONS.verifications) return true;
    return formatVersion === FORMAT_VERSIONS.verifications && (assets as Verifications).every(([, { at }]) => at);
  } catch {
    return false;
  }
}

/** A damaged file counts as none, since the next drift writes it again. One from a later release is refused. */
export function readVerifications(workspace: Workspace): Verifications {
  const file = fileOf(workspace);
  const text = readIfPresent(file);
  if (text === undefined || !isWhole(text)) return [];
  return parseStored<{ assets: Verifications }>('verifications', text, shortPath(file), 'Remove it.').assets;
}

export function writeVerifications(workspace: Workspace, assets: Verifications): void {
  replaceFile(fileOf(workspace), storedText('verifications', { assets }), { durable: false });
}

const later = (a: string, b: string): string => (a > b ? a : b);

/** When the scan or refresh that wrote an entry looked at storage. */
const lookedAt = ({ trouble, verifiedAt = '' }: Entry): string => trouble?.at ?? verifiedAt;

/** From the newer of the entry's own look at storage and the last comparison of that same entry. */
function standingIn(known: ReadonlyMap<string, Verification>, entry: Entry): Standing {
  const { name, survey, trouble, error } = entry;
  const last = known.get(name)?.survey === survey ? known.get(name) : undefined;
  const verifiedAt = later(entry.verifiedAt ?? '', last?.verifiedAt ?? '') || null;
  // An error that has no time may be the newer.
  if (error && !trouble && (!last || last.status === 'fresh'))
    return { verifiedAt, status: 'unchecked', comparedAt: null };
  if (last && ((error && !trouble) || last.at >= lookedAt(entry)))
    return { verifiedAt, status: last.status, comparedAt: last.at };
  return {
    verifiedAt,
    status: trouble?.status ?? (entry.verifiedAt ? 'fresh' : null),
    comparedAt: lookedAt(entry) || null,
  };
}

export function standings(workspace: Workspace): (entry: Entry) => Standing {
  const known = new Map(readVerifications(workspace));
  return (entry) => {
    const { verifiedAt, status, comparedAt } = standingIn(known, entry);
    return { verifiedAt, status: status === 'fresh' && entry.unreadFiles ? 'partial' : status, comparedAt };
  };
}

/** Dates comparisons. None is dated before what was already known of its entry, even if another machine's clock is ahead. */
export function comparisonClock(workspace: Workspace): (entry: Entry) => string {
  const known = new Map(readVerifications(workspace));
  return (entry) => [lookedAt(entry), known.get(entry.name)?.at ?? ''].reduce(later, new Date().toISOString());
}

export interface Outcome {
  readonly entry: Entry;
  /** Before storage was listed. */
  readonly at: string;
  readonly status: Status;
}

/** Adds outcomes to those known, unless their entries were replaced or compared again meanwhile. Assets that are gone are left out. */
export function withOutcomes(
  earlier: Verifications,
  all: readonly Entry[],
  outcomes: readonly Outcome[],
): Verifications {
  const known = new Map(earlier);
  const current = new Map(all.map((entry) => [entry.name, entry]));
  for (const { entry, at, status } of outcomes) {
    const { name, survey } = entry;
    if (current.get(name)?.survey !== survey || (known.get(name)?.at ?? '') > at) continue;
    known.set(name, { survey, at, status, verifiedAt: status === 'fresh' ? at : standingIn(known, entry).verifiedAt });
  }
  return [...known].filter(([name]) => current.has(name));
}

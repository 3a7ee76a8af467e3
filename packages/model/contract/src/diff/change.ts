import type { Deprecation } from '../contract.ts';
import { deprecationText } from '../deprecation.ts';

/** Smallest first. */
export const BUMPS = ['none', 'patch', 'minor', 'major'] as const;
export type Bump = (typeof BUMPS)[number];

/** One difference between two versions, with the bump that it needs from a reader's point of view. */
export interface Change {
  readonly bump: Exclude<Bump, 'none'>;
  readonly kind: string;
  readonly column?: string;
  readonly message: string;
  /** Rows that could be written before may be refused now. */
  readonly breaksWriters?: boolean;
  /** More people may see the data. A release has to say so. */
  readonly loosens?: boolean;
}

export function isAtLeast(bump: Bump, other: Bump): boolean {
  return BUMPS.indexOf(bump) >= BUMPS.indexOf(other);
}

export function largestBump(all: readonly { readonly bump: Bump }[]): Bump {
  return all.reduce<Bump>((most, { bump }) => (isAtLeast(most, bump) ? most : bump), 'none');
}

/** A promise that got weaker breaks readers. One that got stronger is a feature for them, and may break writers. */
export function promise(kind: string, isWeaker: boolean, message: string): Change {
  return isWeaker ? { bump: 'major', kind, message } : { bump: 'minor', kind, message, breaksWriters: true };
}

export function loosening(kind: string, message: string): Change {
  return { bump: 'minor', kind, message: `a loosening: ${message}`, loosens: true };
}

/** Notice that something is going away is news for readers, and breaks none of them yet. */
export function deprecationChanges(
  before: Deprecation | undefined,
  after: Deprecation | undefined,
  what = 'it',
): Change[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const message = after ? `${what} ${deprecationText(after)}` : `${what} is no longer deprecated`;
  return [{ bump: after ? 'minor' : 'patch', kind: 'deprecation', message }];
}

function shownValue(value: unknown): string {
  return value === undefined ? 'none' : typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function fromTo(what: string, before: unknown, after: unknown): string {
  return `${what} changes from ${shownValue(before)} to ${shownValue(after)}`;
}

/** A patch for each of these keys whose value differs. */
export function wording<T>(before: T, after: T, keys: readonly (keyof T & string)[]): Change[] {
  return keys
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .map((key) => ({
      bump: 'patch',
      kind: 'wording',
      message: key === 'description' ? 'the description changes' : fromTo(key, before[key], after[key]),
    }));
}

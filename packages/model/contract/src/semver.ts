import type { Bump } from './diff/change.ts';

const numbersOf = (version: string): number[] => (/^(\d+)\.(\d+)\.(\d+)/.exec(version) ?? []).slice(1).map(Number);

export const majorOf = (version: string): number => numbersOf(version)[0] ?? 0;

export const isPrerelease = (version: string): boolean => /^[\d.]+-/.test(version);

/** Orders versions by their three numbers. A prerelease goes with its release. */
export function compareReleases(a: string, b: string): number {
  const right = numbersOf(b);
  return numbersOf(a).reduce((order, number, i) => order || number - (right[i] ?? 0), 0);
}

/** The first number in which two versions differ. */
export function stepBetween(from: string, to: string): Bump {
  const [was, is] = [numbersOf(from), numbersOf(to)];
  return (['major', 'minor', 'patch'] as const).find((_, i) => was[i] !== is[i]) ?? (from === to ? 'none' : 'patch');
}

/** The largest change that a step may carry. Below 1.0.0 a range such as `^0.3.0` ends at the next minor, which is then a major. */
export function allowanceOf(from: string, to: string): Bump {
  if (compareReleases(to, from) <= 0) return 'none';
  const step = stepBetween(from, to);
  if (majorOf(from) > 0) return step;
  return step === 'patch' ? 'minor' : 'major';
}

/** The version after a bump. A prerelease has made the steps that lead to its release. */
export function bumped(version: string, bump: Bump): string {
  const [major = 0, minor = 0, patch = 0] = numbersOf(version);
  const isAhead = isPrerelease(version);
  const next = {
    none: undefined,
    patch: [major, minor, isAhead ? patch : patch + 1],
    minor: [major, isAhead && patch === 0 ? minor : minor + 1, 0],
    major: [isAhead && minor + patch === 0 ? major : major + 1, 0, 0],
  }[bump];
  return next?.join('.') ?? version;
}

import type { PackageFinding } from './findings.ts';

// Apart from the findings themselves, because every command loads it.

export function findingText({ asset, package: name, version, owner, reason }: PackageFinding): string {
  const about = [name && `${name}@${version}`, owner && `owned by ${owner}`].filter(Boolean).join(', ');
  return `${asset}${about && ` (${about})`}: ${reason}`;
}

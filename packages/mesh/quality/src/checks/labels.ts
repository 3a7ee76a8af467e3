import type { Check, OwnedResult } from './model.ts';

/** A check within its entity, for people. */
export function labelOf({ column, kind, target }: Check): string {
  if (kind === 'rule') return `rule${column === null ? '' : ` ${column}`}: ${target}`;
  return [kind, column ?? [], target ? `-> ${target}` : []].flat().join(' ');
}

/** An entity with its version and owner. */
export function ownerText({ entity, owner, version }: OwnedResult): string {
  return `${entity}${version ? ` ${version}` : ''}${owner ? ` (${owner})` : ''}`;
}

import { few } from '@cadastre/core/text';
import { type CheckName, isAnomaly, type OwnedResult } from './model.ts';

/** A check within its entity, for people. */
export function labelOf({ column, kind, target }: Omit<CheckName, 'entity'>): string {
  if (kind === 'rule') return `rule${column === null ? '' : ` ${column}`}: ${target}`;
  if (kind === 'null_rate' && target) return `${kind} ${column}.${target}`;
  if (kind === 'sql' || isAnomaly(kind)) return [kind, column ?? [], target ?? []].flat().join(' ');
  return [kind, column ?? [], target ? `-> ${target}` : []].flat().join(' ');
}

/** An entity with its version and owner. */
export function ownerText({ entity, owner, version }: OwnedResult): string {
  return `${entity}${version ? ` ${version}` : ''}${owner ? ` (${owner})` : ''}`;
}

/** The tables that a failure reaches, with their owners. */
export function downstreamText({ downstream = [] }: OwnedResult): string {
  return few(
    downstream.map(({ name, owner }) => (owner ? `${name} (${owner})` : name)),
    10,
  );
}

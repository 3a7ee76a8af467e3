import type { Check } from './model.ts';

/** A check within its entity, for people. */
export function labelOf({ column, kind, target }: Check): string {
  return [kind, column ?? [], target ? `-> ${target}` : []].flat().join(' ');
}

import type { Entry } from './entry.ts';

/** A product whose key was chosen for no question that anyone wrote down. A scanned table has no way to declare one. */
export function isUnmeasured({ origin, questions = {} }: Entry): boolean {
  return origin.kind === 'package' && Object.keys(questions).length === 0;
}

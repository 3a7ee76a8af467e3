import { fold } from '@cadastre/core/text';

const LEVELS = ['public', 'internal', 'confidential', 'restricted'];

/** A label that is not one of the usual four may mean anything, so it counts as the strictest. None counts as `public`. */
export function strictnessOf(classification = 'public'): number {
  const level = LEVELS.indexOf(fold(classification.trim()));
  return level < 0 ? LEVELS.length : level;
}

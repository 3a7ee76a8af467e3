import { distance } from 'fastest-levenshtein';
import { few } from './text.ts';

export function nearest(word: string, choices: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  const letters = (text: string): string => [...plain(text)].sort().join('');
  let best: string | undefined;
  let bestDistance = Math.max(word.length > 3 ? 2 : 1, Math.floor(word.length / 3)) + 1;
  for (const choice of choices) {
    const edits = distance(plain(word), plain(choice));
    // Two letters that changed places are one slip.
    const apart = edits === 2 && letters(word) === letters(choice) ? 1 : edits;
    if (apart < bestDistance && apart < choice.length) [best, bestDistance] = [choice, apart];
  }
  return best;
}

/** A sentence to follow "Unknown …": the likely meaning, or else what there is to choose from. */
export function suggest(word: string, choices: readonly string[]): string {
  const best = nearest(word, choices);
  if (best !== undefined) return `Did you mean "${best}"?`;
  return choices.length === 0 ? 'There are none.' : `Choose from: ${few(choices, 12)}.`;
}

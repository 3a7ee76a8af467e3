/** Each ends with the first character of the next, which stands for all that come after its own. */
const ALPHABETS = ['0123456789A', 'ABCDEFGHIJKLMNOPQRSTUVWXYZa', 'abcdefghijklmnopqrstuvwxyz~'];

export function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  // Half a character cannot be sent.
  return /[\ud800-\udbff]/.test(a[length - 1] ?? '') ? length - 1 : length;
}

/** What is still to be listed of a range of keys. */
export interface Gap {
  /** The first and the last key of the latest page. */
  readonly first: string;
  readonly last: string;
  /** Where the next range begins, if there is one. */
  readonly bound?: string;
}

/**
 * Guesses a key inside a gap, with more than a page on either side. `fixed` is how many characters all the keys that were seen
 * share. A shorter guess tends to divide a larger gap, and a bad one only costs a request.
 */
export function splitPoint({ first, last, bound }: Gap, fixed: number): string | undefined {
  const isInside = (key: string): boolean => key > last && (bound === undefined || key < bound);
  const beyond = `${last.slice(0, fixed)}~`;
  if (isInside(beyond)) return beyond;
  const varying = sharedLength(first, last);
  for (let i = fixed; i <= varying; i++) {
    const alphabet = ALPHABETS.find((one) => one.slice(0, -1).includes(last[i] ?? '~')) ?? '';
    const place = alphabet.indexOf(last[i] ?? '');
    // Within a page this character went so far, and the next page will take it as far again.
    const step = i < varying ? 0 : place - alphabet.indexOf(first[i] ?? '');
    const keys = [...alphabet.slice(place + 1 + step)].map((next) => last.slice(0, i) + next).filter(isInside);
    // Numbers and words crowd towards the start of their alphabet.
    if (keys.length > 0) return keys[Math.floor(keys.length / 3)];
  }
  return undefined;
}

/** Ends the translation of one test. Its message says why no rule would mean the same. */
export class NotCarried extends Error {}

export function notCarried(reason: string): never {
  throw new NotCarried(reason);
}

import type { Query } from './syntax.ts';

export function parse(text: string, options: { isGlued: boolean; mostTerms: number; tooManyTerms: string }): Query;

export interface ParseFailure extends Error {
  /** Null where the grammar gave a message of its own. */
  readonly expected: readonly { type: string; text?: string; description?: string }[] | null;
  readonly location: { readonly start: { readonly offset: number }; readonly end: { readonly offset: number } };
}

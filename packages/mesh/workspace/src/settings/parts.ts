import * as z from 'zod/mini';

// Every command validates its settings, so these schemas use zod's small form, which loads in a third of the time.

export const text = z.string().check(z.minLength(1));
export const maybeText = z.optional(text);
export const someTexts = z.array(text).check(z.minLength(1));

export const texts = (usual: string[] = []) => z._default(z.array(text), usual);
export const flag = (usual: boolean) => z._default(z.boolean(), usual);
export const matching = (pattern: RegExp, fix: string) => z.string().check(z.regex(pattern, fix));

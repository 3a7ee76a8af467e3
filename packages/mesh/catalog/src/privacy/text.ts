import { InputError } from '@cadastre/core/errors';

/** A question whose answer would give away values that are withheld. */
export class WithheldError extends InputError {}

export const WITHHELD = '(withheld: personal data)';

const anyOf = (texts: readonly string[]): string =>
  texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('|');

/** Takes the value out of each folder such as `email=…` in a text, for some keys or for any. */
export function folderMasker(keys: readonly string[] | 'any'): (text: string) => string {
  if (keys.length === 0) return (text) => text;
  const name =
    keys === 'any' ? String.raw`[^\s/=]{1,255}` : anyOf(keys.flatMap((key) => [key, encodeURIComponent(key)]));
  // A path can end in a folder, and then only a space shows where. An option's own `column=TYPE` is no folder.
  const folder = new RegExp(String.raw`(?<![^\s/:"'(])(?<!--type '?)(${name})=(?:[^/\n]{0,1024}(?=/)|\S*)`, 'gi');
  return (text) => text.replace(folder, '$1=(withheld)');
}

/** Replaces whole words in a text. */
export function wordMasker(replacements: ReadonlyMap<string, string>): (text: string) => string {
  if (replacements.size === 0) return (text) => text;
  const word = new RegExp(String.raw`(?<!\w)(?:${anyOf([...replacements.keys()])})(?!\w)`, 'g');
  return (text) => text.replace(word, (found) => replacements.get(found) ?? WITHHELD);
}

/** Whether SQL may use one of some columns. It can quote a value of a column only beside its name. */
export function namesAny(sql: string, columns: readonly string[]): boolean {
  const spellings = columns.flatMap((name) => [name, name.replaceAll('"', '""')]);
  return (
    columns.length > 0 && new RegExp(String.raw`(?<!\w)(?:${anyOf(spellings)})(?!\w)|\bcolumns\s*\(|#\d`, 'i').test(sql)
  );
}

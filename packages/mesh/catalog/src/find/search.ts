import { namesOf } from '@cadastre/contract/columns';
import { distinct, sum } from '@cadastre/core/collections';
import { compareText, fold } from '@cadastre/core/text';
import { columnDescription, type Entry } from '../entry.ts';

export interface SearchHit {
  readonly asset: string;
  readonly owner: string | null;
  readonly description: string | null;
  /** Where the words were found, such as `name` or `column email`. */
  readonly matches: readonly string[];
  readonly score: number;
  /** Why the table has never been read. */
  readonly refused?: string;
}

export interface Searchable
  extends Pick<Entry, 'name' | 'columns' | 'owner' | 'description' | 'declared' | 'comments'> {
  /** A table that was never read has no columns to be found by, so its place and the reason stand in. */
  readonly refusal?: { readonly path: string; readonly reason: string };
}

interface Text {
  readonly label: string;
  readonly text: string;
  readonly weight: number;
  /** Where it is the name of the asset or of a column: as it is spelt, without case. */
  readonly name?: string;
  /** Without spaces, so that `orderid` finds `order_id`. */
  readonly joined: string;
}

/** Without case or accents, and with `order_id` and `orderId` both as two words. */
export function plain(text: string): string {
  return text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** Kept for each entry, because a search box asks again at every key. */
const known = new WeakMap<Searchable, Text[]>();

function textsOf(entry: Searchable): Text[] {
  return [
    // With its folders and without, so that `orders` is the very name of `raw/orders` too.
    ...[entry.name, entry.name.replace(/.*\//s, '')].map((name) => ({
      label: 'name',
      text: name,
      weight: 8,
      name: fold(name),
    })),
    ...entry.columns.map(({ name }) => ({ label: `column ${name}`, text: name, weight: 4, name: fold(name) })),
    { label: 'owner', text: entry.owner ?? '', weight: 3 },
    { label: 'description', text: entry.description ?? '', weight: 2 },
    { label: 'path', text: entry.refusal?.path ?? '', weight: 1 },
    { label: 'reason', text: entry.refusal?.reason ?? '', weight: 1 },
    ...[...new Set(namesOf([...(entry.declared ?? []), ...entry.columns]))].map((name) => ({
      label: `column ${name}`,
      text: columnDescription(entry, name) ?? '',
      weight: 1,
    })),
  ].map((one) => {
    const text = plain(one.text);
    return { ...one, text, joined: text.replaceAll(' ', '') };
  });
}

/** The most that one word can score: as the whole of an asset's name. */
const BEST_WORD = 24;

/** The whole query, and each part of it that is a name of several words, such as `customer_id`. */
function namesIn(query: string): { typed: string; joined: string }[] {
  const compounds = query.split(/\s+/).filter((part) => plain(part).includes(' '));
  return distinct([query.trim(), ...compounds], fold).map((typed) => ({
    typed: fold(typed),
    joined: plain(typed).replaceAll(' ', ''),
  }));
}

/** The assets in whose names, columns, owners and descriptions every word is found, best first. */
export function search(entries: readonly Searchable[], query: string): SearchHit[] {
  const words = plain(query).split(' ').filter(Boolean);
  const names = namesIn(query);
  const hits = entries.flatMap((entry): SearchHit | [] => {
    const texts = known.get(entry) ?? textsOf(entry);
    known.set(entry, texts);
    if (words.length === 0 || !words.every((word) => texts.some(({ joined }) => joined.includes(word)))) return [];
    const found = words.map((word) =>
      texts
        .filter(({ joined }) => joined.includes(word))
        .map(({ label, text, weight }) => ({
          label,
          score: weight * (text === word ? 3 : text.split(' ').includes(word) ? 2 : 1),
        })),
    );
    // An asset or a column of that very name outranks any words that are found apart. The same spelling wins a tie.
    const exact = names.map(({ typed, joined }) =>
      texts
        .filter((one) => one.name !== undefined && one.joined === joined)
        .map(({ label, name, weight }) => ({
          label,
          score: (weight + Number(name === typed)) * BEST_WORD * words.length,
        })),
    );
    const matches = [...exact, ...found];

    return {
      asset: entry.name,
      owner: entry.owner,
      description: entry.description ?? null,
      matches: [...new Set(matches.flat().map(({ label }) => label))],
      score: sum(matches, (places) => Math.max(0, ...places.map(({ score }) => score))),
      ...(entry.refusal && { refused: entry.refusal.reason }),
    };
  });
  return hits.sort((a, b) => b.score - a.score || compareText(a.asset, b.asset));
}

import { namesOf } from '@cadastre/contract/columns';
import { sum } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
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
    { label: 'name', text: entry.name, weight: 8 },
    ...entry.columns.map(({ name }) => ({ label: `column ${name}`, text: name, weight: 4 })),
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

/** The assets in whose names, columns, owners and descriptions every word is found, best first. */
export function search(entries: readonly Searchable[], query: string): SearchHit[] {
  const words = plain(query).split(' ').filter(Boolean);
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

    return {
      asset: entry.name,
      owner: entry.owner,
      description: entry.description ?? null,
      matches: [...new Set(found.flat().map(({ label }) => label))],
      score: sum(found, (places) => Math.max(...places.map(({ score }) => score))),
      ...(entry.refusal && { refused: entry.refusal.reason }),
    };
  });
  return hits.sort((a, b) => b.score - a.score || compareText(a.asset, b.asset));
}

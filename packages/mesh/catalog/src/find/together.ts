import { groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Entry } from '../entry.ts';
import type { Candidate, Judge, Judgement, View } from './judge.ts';

export interface Combination<E = Entry> {
  readonly parts: readonly Judgement<E>[];
  /** Some of the rows are in more than one of the parts. */
  readonly overlap: boolean;
}

/** Few parts that hold everything between them: the one that adds most is taken first, and then spare ones are dropped. */
function cover<E>(parts: readonly Judgement<E>[]): Judgement<E>[] | undefined {
  const size = parts[0]?.held.length ?? 0;
  const holders = new Array<number>(size).fill(0);
  const tally = (part: Judgement<E>, step: number): void => {
    for (const [i, isHeld] of part.held.entries()) if (isHeld) holders[i] = (holders[i] ?? 0) + step;
  };
  const gain = (part: Judgement<E>): number => part.held.filter((isHeld, i) => isHeld && holders[i] === 0).length;
  const useful = parts.filter((part) => part.held.length === size && part.held.includes(true));
  const chosen: Judgement<E>[] = [];
  while (holders.includes(0)) {
    const gains = useful.map(gain);
    const most = gains.reduce((a, b) => Math.max(a, b), 0);
    const best = useful[gains.indexOf(most)];
    if (!best || most === 0) return undefined;
    chosen.push(best);
    tally(best, 1);
  }
  return chosen.filter((part) => {
    const isSpare = part.held.every((isHeld, i) => !isHeld || (holders[i] ?? 0) > 1);
    if (isSpare) tally(part, -1);
    return !isSpare;
  });
}

/** The sets of assets with the same columns that answer together, those with the most columns first. */
export async function combinations<E extends Candidate>(inquiry: Judge<E>, view: View): Promise<Combination<E>[]> {
  // An asset that is its own subject may join any other such asset.
  const kindOf = (entry: E): string =>
    JSON.stringify([
      inquiry.peersOf(entry).length > 1 && entry.subject,
      entry.columns.map(({ name, type }) => `${fold(name)} ${type}`).sort(),
    ]);
  const groups = [...groupBy(inquiry.candidates, kindOf).values()]
    .filter((group) => group.length > 1)
    .sort((a, b) => b[0].columns.length - a[0].columns.length);
  const found: Combination<E>[] = [];
  for (const group of groups) {
    const peers = inquiry.peersOf(group[0]).length > 1 ? undefined : group;
    const judged: Judgement<E>[] = [];
    for (const entry of group) judged.push(await inquiry.judge(entry, view, view, peers));
    const fitting = judged.filter(({ held }) => held.length > 0);
    const chosen = fitting.length > 1 ? cover(fitting) : undefined;
    if (!chosen || chosen.length < 2) continue;
    // What the question names comes first in `held`, and is coarser than what the subject holds.
    const named = chosen[0]?.filters.reduce((n, filter) => n * ('values' in filter ? filter.values.length : 1), 1) ?? 1;
    const size = chosen[0]?.held.length ?? 0;
    const overlap = (chosen[0]?.held ?? []).some(
      (_, i) => (i >= named || size === named) && chosen.filter(({ held }) => held[i]).length > 1,
    );
    found.push({ parts: judged.filter((part) => chosen.includes(part)), overlap });
  }
  return found;
}

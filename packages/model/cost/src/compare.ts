import { priceOf, type Work } from './price.ts';

/** The work of each arrangement, by name, under one mix. */
export type Contenders = ReadonlyMap<string, Work>;

export interface BreakEven {
  readonly mix: string;
  readonly between: readonly [string, string];
  readonly constant: number;
  /** The constant in lowest terms, such as `400` or `1100/3`. */
  readonly exact: string;
  /** The cheaper of the two below the constant. */
  readonly cheaperBelow: string;
}

/** How two arrangements compare over a sweep. */
export interface Ranking {
  readonly between: readonly [string, string];
  /** For each mix, the cheaper one at each swept constant; null for a tie. */
  readonly cheaper: Readonly<Record<string, readonly (string | null)[]>>;
  /** The one that is never more costly, and somewhere cheaper, in every mix at every constant. */
  readonly holds: string | null;
  /** Mixes in which the winner depends on the constant. */
  readonly flipsWithConstant: readonly string[];
  /** Constants at which the winner depends on the mix. */
  readonly flipsWithMix: readonly number[];
}

function pairsOf<T>(items: readonly T[]): [T, T][] {
  return items.flatMap((first, i) => items.slice(i + 1).map((second): [T, T] => [first, second]));
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** Every positive constant at which two arrangements cost the same. */
export function breakEvens(mix: string, contenders: Contenders): BreakEven[] {
  return pairsOf([...contenders]).flatMap(([[first, a], [second, b]]) => {
    if ((a.cells - b.cells) * (b.files - a.files) <= 0) return [];
    const [cells, files] = [Math.abs(a.cells - b.cells), Math.abs(a.files - b.files)];
    const divisor = gcd(cells, files);
    const exact = files === divisor ? String(cells / files) : `${cells / divisor}/${files / divisor}`;
    const cheaperBelow = a.cells < b.cells ? first : second;
    return [{ mix, between: [first, second], constant: cells / files, exact, cheaperBelow }];
  });
}

export function rankings(
  names: readonly string[],
  mixes: ReadonlyMap<string, Contenders>,
  constants: readonly number[],
): Ranking[] {
  return pairsOf(names).map(([first, second]) => {
    const winner = (contenders: Contenders, constant: number): string | null => {
      const [a = 0, b = 0] = [first, second].map((name) => {
        const work = contenders.get(name);
        return work && priceOf(work, constant).cost;
      });
      return a === b ? null : a < b ? first : second;
    };
    const rows = [...mixes].map(([mix, all]) => [mix, constants.map((constant) => winner(all, constant))] as const);
    const flips = (winners: readonly unknown[]): boolean => winners.includes(first) && winners.includes(second);
    const everywhere = rows.flatMap(([, winners]) => winners);
    return {
      between: [first, second],
      cheaper: Object.fromEntries(rows),
      holds: flips(everywhere) ? null : (everywhere.find((name) => name !== null) ?? null),
      flipsWithConstant: rows.filter(([, winners]) => flips(winners)).map(([mix]) => mix),
      flipsWithMix: constants.filter((_, i) => flips(rows.map(([, winners]) => winners[i]))),
    };
  });
}

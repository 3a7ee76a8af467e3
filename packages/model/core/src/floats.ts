/** Below this a single-precision number has fewer than its usual six reliable digits. */
const LEAST_NORMAL = 2 ** -126;

/** The fewest digits that name a single-precision number, so that 0.1 is not 0.10000000149011612. */
export function shortestFloat(value: number): number {
  if (value === 0) return value;
  for (let digits = Math.abs(value) < LEAST_NORMAL ? 1 : 6; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/** A number's digits without its sign, point, exponent and outer zeros. */
export const significantDigits = (text: string): string => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

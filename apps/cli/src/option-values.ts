import { InvalidArgumentError } from 'commander';

/** For an option that may be given several times. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** For an option that takes a list with commas, and may be given several times. */
export function commaList(value: string, earlier: readonly string[] = []): string[] {
  const items = value.split(',').map((item) => item.trim());
  return [...earlier, ...items.filter(Boolean)];
}

/** A key as it is typed: `region,month(day)`, or `none`. A comma inside brackets stays, to be reported with its column. */
export function keyList(value: string): string[] {
  if (value.trim().toLowerCase() === 'none') return [];
  const names = commaList(value.replace(/,(?=[^()]*\))/g, '\0')).map((name) => name.replaceAll('\0', ','));
  if (names.length === 0) throw new InvalidArgumentError('Give columns with commas between them, or none.');
  return names;
}

export function positiveNumber(value: string): number {
  const number = Number(value);
  if (!(number > 0 && Number.isFinite(number))) throw new InvalidArgumentError('Give a number above 0.');
  return number;
}

export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}, without separators.`);
  };
}

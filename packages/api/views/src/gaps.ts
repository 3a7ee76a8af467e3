import type { Column } from '@cadastre/contract/columns';
import { type Value, valueText } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { periodText, timeKeyOf } from '@cadastre/quality/anomalies/periods';

// A chart that draws only what is there closes every gap. The web app uses this file too, so it does no I/O.

const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));

/**
 * Whole numbers in order, with those that they skip at their common step. If that makes more than `most`, it begins
 * with the first of them that is within `most` steps of the last.
 */
export function evenSteps(numbers: readonly number[], most: number): number[] {
  const last = numbers.at(-1);
  if (last === undefined) return [];
  const step = numbers.length < 3 ? 1 : numbers.reduce((common, one) => divisor(common, last - one), 0);
  const first = numbers.find((one) => (last - one) / step < most) ?? last;
  return Array.from({ length: (last - first) / step + 1 }, (_, i) => first + i * step);
}

/** With fewer than this share of its steps taken, a column of numbers holds ids and not a sequence. */
const LEAST_DENSITY = 0.25;

/** A dimension's values in order, as text, with the periods or the whole numbers that are missing between them. */
export function withGaps({ name }: Column, values: readonly Value[], most: number): string[] {
  const key = timeKeyOf(
    [name],
    values.map((value) => [value]),
  );
  const numberOf = (value: Value): number | undefined =>
    key ? key.periodOf([value]) : /^\d{1,9}$/.test(value ?? '') ? Number(value) : undefined;
  const spelled = new Map(values.map((value) => [numberOf(value), valueText(value)]));
  const [others, numbers] = [
    values.filter((value) => numberOf(value) === undefined),
    [...spelled.keys()].filter((number) => number !== undefined).sort((a, b) => a - b),
  ];
  const steps = evenSteps(numbers, most);
  const earlier = numbers.filter((number) => number < at(steps, 0));
  const hasTwins = numbers.length + others.length < values.length;
  const isSequence = key || (earlier.length === 0 && numbers.length >= LEAST_DENSITY * steps.length);
  if (hasTwins || !isSequence) return values.map(valueText);
  const labelOf = (number: number): string => spelled.get(number) ?? (key ? periodText(key.unit, number) : `${number}`);
  return [...others.map(valueText), ...[...earlier, ...steps].map(labelOf)];
}

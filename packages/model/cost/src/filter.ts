import { type Column, kindOf } from '@cadastre/contract/columns';
import type { Where } from '@cadastre/contract/question';
import { canonical, comparerOf, valueText } from '@cadastre/contract/values';
import type { Filter } from './predicate.ts';

/** A question's condition as a filter. `textOf` is told where in the condition a value is. */
export function filterOf(
  column: string,
  condition: Where[string],
  textOf: (value: unknown, ...below: (string | number)[]) => string = (value) => String(value),
): Filter {
  if (Array.isArray(condition))
    return { column, values: condition.map((value, i) => (value === null ? null : textOf(value, i))) };
  if (typeof condition !== 'object' || condition === null)
    return { column, values: [condition === null ? null : textOf(condition)] };
  const [min, max] = (['min', 'max'] as const).map((end) =>
    condition[end] === undefined ? undefined : textOf(condition[end], end),
  );
  return { column, min, max };
}

/** A filter in the column's own spelling of its name and values, or what is wrong with it. */
export function typedFilter(filter: Filter, { name, type }: Column): Filter | { problem: string } {
  const texts = 'values' in filter ? filter.values : [filter.min, filter.max];
  const wrong = texts.find((text) => typeof text === 'string' && canonical(type, text) === undefined);
  if (wrong !== undefined) {
    const example = { date: ', as in 2024-01-31', timestamp: ', as in 2024-01-31 08:00:00' }[kindOf(type) as string];
    return { problem: `"${wrong}" is not a value of ${name}, which is ${type}. Use one of that type${example ?? ''}.` };
  }
  if ('values' in filter) {
    const values = filter.values.map((value) => (value === null ? null : (canonical(type, value) ?? value)));
    return { column: name, values: [...new Set(values)] };
  }
  const [min, max] = [filter.min, filter.max].map((end) => (end === undefined ? end : canonical(type, end)));
  if (min !== undefined && max !== undefined && comparerOf(type)(min, max) > 0) {
    return { problem: `The range of ${name} is empty: as ${type}, ${min} comes after ${max}. Swap the ends.` };
  }
  return { column: name, min, max };
}

export function filterText(filter: Filter): string {
  const values =
    'values' in filter ? filter.values.map(valueText).join(',') : `${filter.min ?? ''}..${filter.max ?? ''}`;
  return `${filter.column}=${values}`;
}

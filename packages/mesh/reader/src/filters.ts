import { type Column, kindOf, requireColumn } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { typedFilter } from '@cadastre/cost/filter';
import type { Filter } from '@cadastre/cost/predicate';

function filterOf(column: Column, condition: unknown): Filter {
  const text = (value: unknown): string =>
    value instanceof Date ? value.toISOString().slice(0, column.type === 'DATE' ? 10 : undefined) : String(value);
  if (typeof condition !== 'object' || condition === null || condition instanceof Date || Array.isArray(condition)) {
    return { column: column.name, values: [condition].flat().map((value) => (value === null ? null : text(value))) };
  }
  const { min, max, ...rest } = condition as Record<string, unknown>;
  if (Object.keys(rest).length > 0) throw new InputError(`where.${column.name}: a range has only min and max.`);
  return { column: column.name, min: min === undefined ? min : text(min), max: max === undefined ? max : text(max) };
}

export function filtersOf(columns: readonly Column[], where: object): Filter[] {
  return Object.entries(where).flatMap(([name, condition]) => {
    const column = requireColumn(columns, name);
    if (condition === undefined) return [];
    if (kindOf(column.type) === 'other' && condition !== null) {
      throw new InputError(
        `where.${name}: ${column.type} cannot be compared here. Filter the rows after reading them.`,
      );
    }
    const typed = typedFilter(filterOf(column, condition), column);
    if ('problem' in typed) throw new InputError(`where.${name}: ${typed.problem}`);
    return typed;
  });
}

import { decimalOf } from '@cadastre/contract/columns';
import { valueType } from '@cadastre/contract/logical-types';
import { count } from '@cadastre/core/text';
import type { StoredColumn } from './column.ts';
import type { Probe } from './model.ts';

/**
 * Adds a warning to a column's schema check where text has more decimals than the source system's type. That fits the
 * logical type, but a query of the column stops at such a value.
 */
export function withRoundingWarning(probe: Probe, { field, isText, text, dialect }: StoredColumn): Probe {
  const scale = decimalOf(valueType(field))?.scale;
  if (!isText || field.logical_type !== 'number' || scale === undefined) return probe;
  return {
    aggregates: [{ count: dialect.matches(text, `\\.\\d{${scale}}\\d*[1-9]\\d*$`) }, ...probe.aggregates],
    async conclude([found, ...answers]) {
      const verdict = await probe.conclude(answers);
      const warning = `queries stop at ${count(Number(found), 'value')} with more than ${count(scale, 'decimal')}. Give the contract's ${field.data_type} a larger scale`;
      return Number(found) ? { ...verdict, warning } : verdict;
    },
  };
}

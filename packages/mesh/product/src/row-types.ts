import { kindOf } from '@cadastre/contract/columns';
import type { JsType } from '@cadastre/contract/manifest';
import type { RowColumn } from './plan.ts';

/** What the reader gives for a column: the JavaScript type that its schema takes, wherever that loses nothing. */
export function jsTypeOf({ type, takes }: Pick<RowColumn, 'type' | 'takes'>): JsType {
  if (type.endsWith('[]')) return 'list';
  switch (kindOf(type)) {
    case 'integer':
      return takes === 'number' || (takes !== 'bigint' && !/BIGINT|HUGEINT/.test(type)) ? 'number' : 'bigint';
    case 'float':
      return 'number';
    case 'decimal':
      return takes === 'number' ? 'number' : 'string';
    case 'boolean':
      return 'boolean';
    case 'date':
    case 'timestamp':
      return takes === 'date' ? 'Date' : 'string';
    case 'text':
      return 'string';
    case 'other':
      return type === 'UUID' ? 'string' : 'unknown';
  }
}

import { decimalOf, isNested, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { canonical, parserOf, type Value } from '@cadastre/contract/values';
import { significantDigits } from '@cadastre/core/floats';
import { jsonText } from '@cadastre/core/json';
import type { Plan, RowColumn } from '../plan.ts';

/** The text that each `Date` was made from, so that microseconds outlive a check by `z.date()`. */
const exactTimes = new WeakMap<Date, string>();

export function takesJson({ takes }: RowColumn): boolean {
  return ['array', 'object', 'record', 'tuple'].includes(takes);
}

const TAKEN_TYPES: Record<string, string> = {
  number: 'DOUBLE',
  bigint: 'HUGEINT',
  boolean: 'BOOLEAN',
  date: TIMESTAMPTZ,
};

/** The type whose usual spellings a file may have for a column. A schema that parses text itself gets it as it was typed. */
export function spelledType({ name, takes, type }: RowColumn, schema: Plan['product']['schema']): string | undefined {
  if (takes !== 'string') return TAKEN_TYPES[takes] ?? type;
  let { def } = schema.shape[name];
  while (def.innerType) def = def.innerType.def;
  return def.type === 'pipe' ? undefined : type;
}

function readerOf(column: RowColumn): (text: string) => unknown {
  if (takesJson(column)) {
    return (text) => {
      try {
        return JSON.parse(text);
      } catch {
        return undefined;
      }
    };
  }
  switch (column.takes) {
    case 'number':
      return parserOf('DOUBLE');
    case 'bigint':
      return parserOf('BIGINT');
    case 'boolean':
      return (text) => (/^(true|t|1)$/i.test(text) ? true : /^(false|f|0)$/i.test(text) ? false : undefined);
    case 'date':
      return (text) => {
        const exact = canonical(TIMESTAMPTZ, text);
        if (!exact) return undefined;
        const date = new Date(`${exact.replace(' ', 'T')}Z`);
        exactTimes.set(date, exact);
        return date;
      };
    default: {
      const zone = column.type === TIMESTAMPTZ ? 'Z' : '';
      if (kindOf(column.type) !== 'timestamp') return (text) => text;
      return (text) => canonical(column.type, text)?.replace(' ', 'T').concat(zone);
    }
  }
}

/** Turns text from a file or SQL into what the column's schema takes. Text that is no such value stays text, to be refused. */
export function inputReader(column: RowColumn): (text: Value) => unknown {
  const read = readerOf(column);
  return (text) => (text === null ? (column.acceptsNull ? null : undefined) : (read(text) ?? text));
}

const INTEGER_BITS: Record<string, number> = { TINYINT: 8, SMALLINT: 16, INTEGER: 32, BIGINT: 64, HUGEINT: 128 };

/** Turns a checked value into text that casts to the column's type, or `undefined` where the cast would change it. */
export function outputWriter({ type }: RowColumn): (value: NonNullable<unknown>) => string | undefined {
  if (isNested(type) || type === 'JSON') return (value) => jsonText(value);
  const kind = kindOf(type);
  const bits = INTEGER_BITS[type.replace(/^U/, '')] ?? 0;
  const width = decimalOf(type)?.width;
  const wrap = type.startsWith('U') ? BigInt.asUintN : BigInt.asIntN;
  return (value) => {
    if (value instanceof Date) {
      const time = exactTimes.get(value) ?? value.toISOString();
      return canonical(type, kind === 'date' ? time.replace(/[ T]00:00:00(\.000Z)?$/, '') : time);
    }
    // Half of a surrogate pair has no UTF-8 form.
    if (kind === 'text') return /\p{Surrogate}/u.test(String(value)) ? undefined : String(value);
    const text = canonical(type, String(value));
    if (text !== undefined && width && text.replace(/^-?0*|\./g, '').length > width) return undefined;
    return kind === 'integer' && text !== undefined && wrap(bits, BigInt(text)) !== BigInt(text) ? undefined : text;
  };
}

/** Whether a number lost digits when it was read from this text, and its column could have kept them. */
export function isRounded({ type }: RowColumn, text: string, value: unknown): boolean {
  if (typeof value !== 'number' || text.length < 16 || kindOf(type) === 'float') return false;
  return value === Number(text) && significantDigits(text) !== significantDigits(String(value));
}

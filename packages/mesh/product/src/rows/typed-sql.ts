import { decimalOf, isNested, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { DUCKDB } from '@cadastre/lake/query/dialect';
import { cast, literal, matches } from '@cadastre/lake/query/quote';

/** A value of the source. */
export interface Input {
  readonly sql: string;
  readonly type: string;
}

/** How the engine reads a value that is not null. Where any condition fails or is null, JavaScript decides. */
export interface Typed {
  /** What the schema's checks see. */
  readonly seen: string;
  /** In the column's type. */
  readonly value: string;
  readonly conditions: readonly string[];
}

const textOf = ({ sql, type }: Input): string => (type === 'VARCHAR' ? sql : cast(sql, 'VARCHAR'));

const { tryCast } = DUCKDB;

export const double = (value: number): string => cast(literal(String(value).replace('Infinity', 'inf')), 'DOUBLE');

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const HOUR = String.raw`([01]\d|2[0-3])`;
const CLOCK = String.raw`[ T]${HOUR}:[0-5]\d:[0-5]\d(\.\d{1,6})?`;
const ZONE = String.raw`(Z|[+-]${HOUR}(:[0-5]\d)?)`;

/** An integer or a decimal that the cast does not round. `digits` limits those before and after the point together. */
function exact(input: Input, type: string, digits = 38): Omit<Typed, 'seen'> {
  const isInteger = kindOf(input.type) === 'integer';
  // A number below 0.000001 is written with an exponent in JavaScript.
  const scale = Math.min(decimalOf(type)?.scale ?? 0, digits < 38 ? 6 : 37);
  const value = tryCast(isInteger || input.type === type ? input.sql : textOf(input), type);
  const spelled = matches(textOf(input), String.raw`-?\d{1,${digits - scale}}(\.\d{0,${scale}}0*)?`);
  const isPlain = isInteger || (input.type === type && digits === 38);
  return { value, conditions: [...(isPlain ? [] : [spelled]), `${value} IS NOT NULL`] };
}

/** A date or a time, in the spellings and years in which the engine and JavaScript agree. */
function time(input: Input, type: string): Typed | undefined {
  const sources = ['DATE', ...(type === 'DATE' ? [] : ['TIMESTAMP', type])];
  if (!['DATE', 'TIMESTAMP', TIMESTAMPTZ].includes(type) || ![...sources, 'VARCHAR'].includes(input.type))
    return undefined;
  const value = input.type === type ? input.sql : tryCast(input.sql, type);
  const spelling = type === 'DATE' ? DAY : `${DAY}(${CLOCK}${type === TIMESTAMPTZ ? `${ZONE}?` : ''})?`;
  const inRange = `${value} BETWEEN ${cast("'0001-01-01'", type)} AND ${cast("'9999-12-31'", type)}`;
  const conditions = [...(input.type === 'VARCHAR' ? [matches(input.sql, spelling)] : []), inRange];
  return { seen: value, value, conditions };
}

function fromString(input: Input, type: string): Typed | undefined {
  const seen = textOf(input);
  switch (kindOf(type)) {
    case 'text':
      return { seen, value: seen, conditions: [] };
    case 'integer':
    case 'decimal':
      return { seen, ...exact(input, type) };
    case 'date':
    case 'timestamp': {
      const typed = time(input, type);
      return typed && { ...typed, seen };
    }
    case 'other': {
      const value = tryCast(seen, type);
      return isNested(type) || type === 'JSON' ? undefined : { seen, value, conditions: [`${value} IS NOT NULL`] };
    }
    default:
      return undefined;
  }
}

function fromNumber(input: Input, type: string): Typed | undefined {
  const isInteger = kindOf(input.type) === 'integer';
  const seen = input.type === 'DOUBLE' ? input.sql : tryCast(isInteger ? input.sql : textOf(input), 'DOUBLE');
  const spelled = matches(textOf(input), String.raw`-?\d+(\.\d+)?([eE][+-]?\d+)?`);
  const conditions = isInteger
    ? [`abs(${seen}) <= ${double(Number.MAX_SAFE_INTEGER)}`]
    : [...(input.type === 'DOUBLE' ? [] : [spelled]), `isfinite(${seen})`];
  if (kindOf(type) === 'float') {
    // JavaScript writes a negative zero as 0.
    const plain = `CASE WHEN ${seen} = 0 THEN 0 ELSE ${seen} END`;
    const value = type === 'DOUBLE' ? plain : tryCast(cast(plain, 'VARCHAR'), type);
    return { seen, value, conditions: [...conditions, ...(type === 'DOUBLE' ? [] : [`isfinite(${value})`])] };
  }
  if (!['integer', 'decimal'].includes(kindOf(type))) return undefined;
  // A double keeps any 15 digits.
  const kept = exact(input, type, 15);
  return { seen, value: kept.value, conditions: [...conditions, ...kept.conditions] };
}

function fromBigint(input: Input, type: string): Typed | undefined {
  if (kindOf(type) !== 'integer') return undefined;
  const typed = exact(input, type);
  return { seen: typed.value, ...typed };
}

function fromBoolean(input: Input, type: string): Typed | undefined {
  if (type !== 'BOOLEAN') return undefined;
  const text = `lower(${textOf(input)})`;
  const spelled = `CASE WHEN ${text} IN ('true', 't', '1') THEN true WHEN ${text} IN ('false', 'f', '0') THEN false END`;
  const value = input.type === type ? input.sql : spelled;
  return { seen: value, value, conditions: [`${value} IS NOT NULL`] };
}

const READERS: Record<string, typeof time> = {
  string: fromString,
  number: fromNumber,
  bigint: fromBigint,
  boolean: fromBoolean,
  date: time,
};

/** What `inputReader` and `outputWriter` do together, as SQL. `undefined` where the engine has no way to do the same. */
export function typedSql(takes: string, input: Input, type: string): Typed | undefined {
  return READERS[takes]?.(input, type);
}

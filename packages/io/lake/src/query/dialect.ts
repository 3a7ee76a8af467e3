import type { KeyColumn } from '@cadastre/cost/key';
import { keySql } from './key-sql.ts';
import { cast, literal, typeName } from './quote.ts';

/** The SQL in which engines differ. Types are always named as DuckDB names them. */
export interface Dialect {
  cast(value: string, type: string): string;
  /** Text as a type, or null. */
  tryCast(text: string, type: string): string;
  /** A value of a type as text, for use within the statement. */
  text(value: string, type: string): string;
  /** A selected value, such that the engine's `texts` spells it as DuckDB does. */
  shown(value: string): string;
  /** A decimal number that keeps its fraction beside any column. */
  number(digits: string): string;
  /** Whether an RE2 pattern is found anywhere in a text. */
  matches(text: string, pattern: string): string;
  /** The instant of a time in a zone, or the time there of an instant. */
  inZone(zone: string, time: string, isInstant: boolean): string;
  isFiniteTime(time: string): string;
  isNan(number: string): string;
  listLength(list: string): string;
  isAmong(value: string, constants: readonly string[]): string;
  /** Counts the different values of an integer that lies within close bounds. */
  countDense(value: string, type: string, least: string, greatest: string): string;
  /** A `FROM` clause for the rows of `child` whose values of some columns no row of `parent` has. */
  unmatched(child: string, parent: string, keys: readonly string[]): string;
  key(column: KeyColumn): string;
}

/** People are shown some statements, and a class can end at a character that has no glyph. */
const printable = (pattern: string): string =>
  pattern.replace(/[^\p{ASCII}\p{L}\p{N}]/gu, (character) => `\\x{${character.codePointAt(0)?.toString(16)}}`);

export const DUCKDB: Dialect = {
  cast,
  tryCast: (text, type) => `TRY_CAST(${text} AS ${typeName(type)})`,
  text: (value) => cast(value, 'VARCHAR'),
  shown: (value) => cast(value, 'VARCHAR'),
  number: (digits) => `(${digits})`,
  // regexp_full_match is run once for each value of a Parquet dictionary, and regexp_matches once for each row.
  matches: (text, pattern) => `regexp_full_match(${text}, ${literal(`(?s:.*)(?:${printable(pattern)})(?s:.*)`)})`,
  inZone: (zone, time) => `timezone(${literal(zone)}, ${time})`,
  isFiniteTime: (time) => `isfinite(${time})`,
  isNan: (number) => `isnan(${number})`,
  listLength: (list) => `length(${list})`,
  // Unlike IN, this is run once for each value of a Parquet dictionary.
  isAmong: (value, constants) => `list_contains([${constants.join(', ')}], ${value})`,
  // A bitmap takes a fraction of a hash table's time and memory.
  countDense(value, type, ...bounds) {
    if (type === 'BIGINT')
      return `coalesce(bit_count(bitstring_agg(${value}, ${bounds.map((bound) => cast(literal(bound), type))})), 0)`;
    const [least = '', greatest] = bounds.map((bound) => cast(literal(bound), 'HUGEINT'));
    return `coalesce(bit_count(bitstring_agg(CAST(${value} - ${cast(least, type)} AS BIGINT), 0::BIGINT, CAST(${greatest} - ${least} AS BIGINT))), 0)`;
  },
  unmatched: (child, parent, keys) => `FROM ${child} child ANTI JOIN ${parent} parent USING (${keys})`,
  key: keySql,
};

import { sameName } from '@cadastre/core/text';
import { normalType } from './type-names.ts';

/** What the user says of a table's files, in place of a guess. */
export interface ReadOptions {
  /** Texts that stand for null, such as `NA`. */
  readonly nulls?: readonly string[];
  /** Whether a CSV file's first line names its columns. */
  readonly header?: boolean;
  /** Lines above the header, or above the first row if there is no header. */
  readonly skipAbove?: number;
  /** Lines between the header and the first row, such as one of units. */
  readonly skipBelow?: number;
  /** Lines at the end, such as one of totals. */
  readonly skipLast?: number;
  /** Whether lines may differ in their number of fields. Those that a line lacks are null. */
  readonly ragged?: boolean;
  /** Whether a line of delimiters alone is a row of nulls. */
  readonly emptyRows?: boolean;
  readonly delimiter?: string;
  /** What comes before a quote inside a quoted value: another quote, a backslash, or `none` if quotes are plain text. */
  readonly escape?: '"' | '\\' | 'none';
  /** A label of the WHATWG Encoding Standard, such as `utf-16le` or `shift_jis`. */
  readonly encoding?: string;
  readonly dateOrder?: 'dmy' | 'mdy' | 'ymd';
  /** The mark before a number's fraction. */
  readonly decimal?: '.' | ',';
  /** Columns' types by name, in any usual spelling. */
  readonly types?: Readonly<Record<string, string>>;
  /** Takes a key from paths that are not `key=value`, as in `{year}/{month}/{day}`. It starts at the table's root. */
  readonly pathTemplate?: string;
  /** The name of an Iceberg table's current metadata file. */
  readonly metadataFile?: string;
}

/** Later options replace earlier ones, except null markers and types, which add up. */
export function combineOptions(earlier: ReadOptions, later: ReadOptions): ReadOptions {
  const given = Object.fromEntries(Object.entries(later).filter(([, value]) => value !== undefined));
  return {
    ...earlier,
    ...given,
    ...(later.nulls && { nulls: [...new Set([...(earlier.nulls ?? []), ...later.nulls])] }),
    ...(later.types && { types: { ...earlier.types, ...later.types } }),
  };
}

/** The type that the user chose for a column. */
export function chosenType(options: ReadOptions | undefined, column: string): string | undefined {
  const written = Object.entries(options?.types ?? {}).findLast(([name]) => sameName(name, column))?.[1];
  return written === undefined ? undefined : normalType(written);
}

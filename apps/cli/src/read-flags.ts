import type { ReadOptions } from '@cadastre/contract/read-options';
import { InvalidArgumentError, Option } from 'commander';
import { repeatable } from './option-values.ts';

export interface ReadFlags extends Omit<ReadOptions, 'nulls' | 'types'> {
  readonly null?: readonly string[];
  readonly type?: Readonly<Record<string, string>>;
}

function columnType(value: string, earlier: ReadFlags['type'] = {}): ReadFlags['type'] {
  // A column's name may hold an equals sign, and a type does not.
  const equals = value.lastIndexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Give a column and its type, as in zip=VARCHAR.');
  return { ...earlier, [value.slice(0, equals)]: value.slice(equals + 1) };
}

function lineCount(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('Give a number of lines, such as 0 or 2.');
  return Number(value);
}

/** A tab is hard to type in a shell. */
const delimiter = (value: string): string => (/^(tab|\\t)$/i.test(value) ? '\t' : value);

/** The flags that take the place of a guess about a lake's files. */
export function readFlags(): Option[] {
  return [
    new Option('--null <text>', 'read this text as null; may be repeated').argParser(repeatable),
    new Option('--header', "a CSV file's first line names its columns"),
    new Option('--no-header', "a CSV file's first line is a row"),
    new Option('--skip-above <lines>', 'lines above the header that are not read').argParser(lineCount),
    new Option('--skip-below <lines>', 'lines below the header that are no rows, such as units').argParser(lineCount),
    new Option('--skip-last <lines>', 'lines at the end that are no rows, such as totals').argParser(lineCount),
    new Option('--ragged', 'let lines differ in their number of fields'),
    new Option('--empty-rows', 'read a line of delimiters alone as a row of nulls'),
    new Option('--delimiter <text>', 'what stands between fields, such as ";" or tab').argParser(delimiter),
    new Option('--escape <mark>', 'what comes before a quote in a quoted value: ", \\ or none'),
    new Option('--encoding <name>', 'such as utf-16le, windows-1250 or shift_jis'),
    new Option('--date-order <order>', 'of dates such as 01/02/2024: dmy, mdy or ymd'),
    new Option('--decimal <mark>', 'the mark before a fraction: . or ,'),
    new Option('--type <column=type>', "a column's type; may be repeated").argParser(columnType),
    new Option('--path-template <template>', 'take a key from the paths below a table, as in "{year}/{month}/{day}"'),
    new Option('--metadata-file <name>', "an Iceberg table's current metadata file, where that is ambiguous"),
  ];
}

/** The flags under the names that the library and `cadastre.yaml` have for them. */
export function withOptionNames<T extends ReadFlags>(flags: T): T & ReadOptions {
  return { ...flags, nulls: flags.null, types: flags.type };
}

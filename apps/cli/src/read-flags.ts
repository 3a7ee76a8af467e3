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
    new Option('--header', "read a CSV file's first line as the names of its columns"),
    new Option('--no-header', "read a CSV file's first line as a row of data"),
    new Option('--skip-above <lines>', 'skip this many lines above the header').argParser(lineCount),
    new Option('--skip-below <lines>', 'skip this many lines below the header, such as a line of units').argParser(
      lineCount,
    ),
    new Option('--skip-last <lines>', 'skip this many lines at the end of a file, such as a line of totals').argParser(
      lineCount,
    ),
    new Option('--ragged', 'accept lines with different numbers of fields'),
    new Option('--empty-rows', 'read a line that has only delimiters as a row of nulls'),
    new Option('--delimiter <text>', 'the text that separates fields, such as ";" or tab').argParser(delimiter),
    new Option('--escape <mark>', 'the character that escapes a quote inside a quoted value: ", \\ or none'),
    new Option('--encoding <name>', 'the encoding of text files, such as utf-16le, windows-1250 or shift_jis'),
    new Option('--date-order <dmy|mdy|ymd>', 'the order of day, month and year in dates such as 01/02/2024'),
    new Option('--decimal <mark>', 'the decimal separator in numbers: "." or ","'),
    new Option('--type <column=type>', 'read a column as this SQL type, as in zip=VARCHAR; may be repeated').argParser(
      columnType,
    ),
    new Option(
      '--path-template <template>',
      'read the partition key from the folders below a table, as in "{year}/{month}/{day}"',
    ),
    new Option(
      '--metadata-file <name>',
      "the name of an Iceberg table's current metadata file, if several could be current",
    ),
  ];
}

/** The flags under the names that the library and `cadastre.yaml` have for them. */
export function withOptionNames<T extends ReadFlags>(flags: T): T & ReadOptions {
  return { ...flags, nulls: flags.null, types: flags.type };
}

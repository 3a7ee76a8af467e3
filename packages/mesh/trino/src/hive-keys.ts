import { type Column, findColumn } from '@cadastre/contract/columns';
import type { InlineSurvey } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { isPartitionFolder, NULL_MARKER } from '@cadastre/lake/tables/hive/paths';
import { TRINO } from './dialect.ts';
import { hiveType, trinoType } from './types.ts';

/** Hive cannot express something. The message gives the reason and the fix. */
export class Inexpressible extends Error {}

export const REWRITE = 'Rewrite it with "cadastre repartition"';
export const USE_DUCKDB = 'Query it with --engine duckdb';

export interface HiveColumn {
  /** In the Hive table. */
  readonly name: string;
  readonly stored: string;
  /** The asset's column, unless this is a key derived from one. */
  readonly column?: Column;
  /** SQL for the value, where the stored one is not right. */
  readonly read?: string;
}

/** A folder's value as Trino takes it. It decodes each `%XX` to one character, so it garbles escaped UTF-8. */
function asTrinoReads(folder: string): Value {
  const raw = folder.slice(folder.indexOf('=') + 1);
  const value = raw.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return value === NULL_MARKER || value === '\\N' ? null : value;
}

const PLAIN_KEYS = /^(VARCHAR|TINYINT|SMALLINT|INTEGER|BIGINT|DATE|BOOLEAN)$/;

/** SQL that gives the text of the true value for what Trino reads. A JSON constant holds any number of pairs. */
function corrected(name: string, wrong: readonly (readonly [string, Value])[]): string {
  const nulls = wrong.flatMap(([read, value]) => (value === null ? literal(read) : []));
  const others = wrong.filter(([, value]) => value !== null);
  const pairs = `CAST(json_parse(${literal(JSON.stringify(Object.fromEntries(others)))}) AS map(varchar, varchar))`;
  const text = others.length ? `coalesce(element_at(${pairs}, ${name}), ${name})` : name;
  return nulls.length ? `CASE WHEN ${name} IN (${nulls.join(', ')}) THEN NULL ELSE ${text} END` : text;
}

function keyColumn(survey: InlineSurvey, position: number, strays: readonly string[]): HiveColumn {
  const key = at(survey.partitionKey, position);
  const column = findColumn(survey.columns, key);
  const folders = new Map(
    survey.files.map(({ path, partition }) => [at(path.split('/'), position), partition[position] ?? null]),
  );
  const names = new Set([...folders.keys()].map((folder) => folder.slice(0, folder.indexOf('=')).toLowerCase()));
  const [name = key.toLowerCase()] = names;
  if (names.size > 1) throw new Inexpressible(`its key's folders come in different orders. ${REWRITE}`);
  const values = new Map<Value, Value>();
  for (const [folder, value] of folders) {
    const read = asTrinoReads(folder);
    if (read === '')
      throw new Inexpressible(`the folder ${folder} has an empty value, which Hive does not allow. ${USE_DUCKDB}`);
    if ((read === null && value !== null) || (values.has(read) && values.get(read) !== value))
      throw new Inexpressible(`Hive takes the folder ${folder} for another value. ${USE_DUCKDB}`);
    values.set(read, value);
  }
  if (!column) return { name, stored: 'varchar' };
  if (!trinoType(column.type))
    throw new Inexpressible(`Trino has no type for the key ${key}, a ${column.type}. ${REWRITE}`);

  const wrong = [...values].filter((pair): pair is [string, Value] => pair[0] !== pair[1]);
  // A folder that is no part of the asset still becomes a partition, and only text can hold whatever its name is.
  const hasStrays = strays.some((path) => !folders.has(path.split('/')[position] ?? ''));
  if (wrong.length === 0 && PLAIN_KEYS.test(column.type) && (!hasStrays || column.type === 'VARCHAR'))
    return { name, column, stored: hiveType(column.type)?.stored ?? 'varchar' };
  // A number's own cast takes `06` as well.
  const unread = wrong.filter(
    ([read, value]) => !(column.type.includes('INT') && read.replace(/^0+(?=\d)/, '') === value),
  );
  return { name, column, stored: 'varchar', read: TRINO.tryCast(corrected(identifier(name), unread), column.type) };
}

/** An asset's key as Hive's partition columns. `strays` are the files that Hive would read and the asset leaves out. */
export function keyColumns(survey: InlineSurvey, strays: readonly string[]): HiveColumn[] {
  const seen = new Map<string, string>();
  for (const { path } of survey.files) {
    const folders = path.split('/').slice(0, -1);
    if (!folders.every(isPartitionFolder))
      throw new Inexpressible(`${path} lies in a folder that is not key=value, where Hive does not look. ${REWRITE}`);
    if (folders.length !== survey.partitionKey.length)
      throw new Inexpressible(`its key comes from a path template, and Hive knows only key=value folders. ${REWRITE}`);
    const [values, folder] = [JSON.stringify(folders.map(asTrinoReads)), folders.join('/')];
    const twin = seen.get(values) ?? folder;
    if (twin !== folder)
      throw new Inexpressible(`${twin} and ${folder} are one partition, and Hive gives each one folder. ${REWRITE}`);
    seen.set(values, folder);
  }
  return survey.partitionKey.map((_, position) => keyColumn(survey, position, strays));
}

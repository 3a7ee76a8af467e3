import { kindOf } from '@cadastre/contract/columns';
import { type FileRecord, liveRows } from '@cadastre/contract/survey';
import { at, sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { digestOf } from './cache.ts';
import type { FileCounts } from './cause.ts';
import type { ColumnSql, StoredColumn } from './column.ts';
import { extentOver, keyGroups } from './key-groups.ts';
import { notEvaluated, type Probe, passedIf, type Verdict } from './model.ts';
import { FILE, type TableReader } from './table-reader.ts';

/** A bitmap over a range this wide takes 16 MB for each thread. */
const MOST_BITS = 2n ** 27n;
/** Groups of files are counted together up to this size, which keeps the table of their keys in memory. */
const ROWS_AT_ONCE = 4_000_000;

type Files = readonly FileRecord[];

/** The condition of rows that have a value in each of some columns. */
export const hasAll = (values: readonly string[]): string =>
  values.map((value) => `${value} IS NOT NULL`).join(' AND ');

export const keyNames = (columns: readonly unknown[]): string[] => columns.map((_, i) => `key${i}`);

const valuesOf = (columns: readonly ColumnSql[]): string[] => columns.map(({ value }) => value);

/** SQL for several values as one text. */
export const tupleOf = (texts: readonly string[]): string =>
  texts.length === 1 ? at(texts, 0) : `'(' || ${texts.join(" || ', ' || ")} || ')'`;

/** Whether any row has all of some columns. Footers mostly tell. */
export async function hasKeys(columns: readonly StoredColumn[], reader: TableReader): Promise<boolean> {
  const { rows } = reader.table.survey;
  const without = columns.map((column) => rows - column.rows + (column.nulls ?? Number.NaN));
  if (without.includes(rows) || sum(without, Number) < rows) return !without.includes(rows);
  const [keyless] = await reader.scan([{ count: columns.map(({ raw }) => `${raw} IS NULL`).join(' OR ') }]);
  return Number(keyless) < rows;
}

function distinctCount(column: StoredColumn, files: Files): string {
  const { value, type, dialect } = column;
  const [least, greatest] = (kindOf(type) === 'integer' && extentOver(column, files)) || [];
  const span = least === undefined || greatest === undefined ? MOST_BITS : BigInt(greatest) - BigInt(least);
  if (span >= MOST_BITS || span > 64 * sum(files, liveRows)) return `count(DISTINCT ${value})`;
  return dialect.countDense(value, type, String(least), String(greatest));
}

/** How many rows repeat the key of an earlier one. */
async function repeatsIn(columns: readonly StoredColumn[], reader: TableReader, files: Files): Promise<number> {
  const values = valuesOf(columns);
  const from = await reader.relation(values, files);
  const select =
    columns.length === 1
      ? `SELECT count(${values}) - ${distinctCount(at(columns, 0), files)} FROM ${from}`
      : `SELECT sum(n - 1) FROM (SELECT count(*) AS n FROM ${from} WHERE ${hasAll(values)} GROUP BY ${values})`;
  return Number(at(await reader.source.texts(select), 0)[0]);
}

/** The keys that occur more than once, as `key0`, `key1` and so on. */
async function repeatedKeys(columns: readonly StoredColumn[], reader: TableReader, files: Files): Promise<string> {
  const values = valuesOf(columns);
  const select = values.map((value, i) => `${value} AS key${i}`);
  return `(SELECT ${select} FROM ${await reader.relation(values, files)} WHERE ${hasAll(values)} GROUP BY ${values.map((_, i) => i + 1)} HAVING count(*) > 1)`;
}

async function filesWithRepeats(
  columns: readonly StoredColumn[],
  reader: TableReader,
  files: Files,
): Promise<FileCounts> {
  const keys = keyNames(columns);
  const all = `SELECT ${FILE}, ${columns.map(({ value }, i) => `${value} AS ${keys[i]}`)} FROM ${await reader.relation(valuesOf(columns), files)}`;
  const repeated = await repeatedKeys(columns, reader, files);
  return reader.fileCounts(
    files,
    `SELECT ${FILE}, count(*) FROM (${all}) own JOIN ${repeated} repeated USING (${keys})`,
  );
}

function batchesOf(groups: readonly Files[]): Files[] {
  const batches: Files[][] = [];
  let rows = Infinity;
  for (const group of groups) {
    const own = sum(group, liveRows);
    if (rows + own > ROWS_AT_ONCE) {
      batches.push([]);
      rows = 0;
    }
    batches.at(-1)?.push(group);
    rows += own;
  }
  return batches.map((batch) => batch.flat());
}

/** Only files whose bounds meet can share a key. A group of such files that had no repeat is not read again. */
async function repeatsByGroup(columns: readonly StoredColumn[], reader: TableReader): Promise<[number, FileCounts]> {
  const question = reader.question('unique', valuesOf(columns));
  const clean = reader.cache.recall(question);
  const groups = keyGroups(columns, reader.files).map((files) => ({
    files,
    digest: digestOf(files.map(reader.digestOf)),
  }));
  const counts = new Map<FileRecord, number>();
  let repeats = 0;
  for (const files of batchesOf(groups.filter(({ digest }) => !clean.has(digest)).map((group) => group.files))) {
    const found = await repeatsIn(columns, reader, files);
    repeats += found;
    for (const [file, rows] of found ? await filesWithRepeats(columns, reader, files) : []) counts.set(file, rows);
  }
  // Repeats that could not be traced leave every group in doubt.
  const isTraced = sum(counts.values(), Number) > repeats || repeats === 0;
  const passed = groups.filter(({ files }) => isTraced && !files.some((file) => counts.has(file)));
  reader.cache.keepAll(
    question,
    passed.map(({ digest }) => digest),
  );
  return [repeats, counts];
}

async function repeatsOnCluster(columns: readonly StoredColumn[], reader: TableReader): Promise<[number, FileCounts]> {
  const repeats = await repeatsIn(columns, reader, reader.files);
  return [repeats, repeats ? await filesWithRepeats(columns, reader, reader.files) : new Map()];
}

async function keyVerdict(columns: readonly StoredColumn[], reader: TableReader): Promise<Verdict> {
  const isComposite = columns.length > 1;
  if (isComposite && !(await hasKeys(columns, reader)))
    return notEvaluated('no_values', 'every row has a null in one of the columns');
  const [repeats, counts] = await (reader.isLocal ? repeatsByGroup : repeatsOnCluster)(columns, reader);
  const verdict = {
    status: passedIf(repeats === 0),
    observed: repeats,
    message: `${count(repeats, isComposite ? 'key' : 'value')} repeated`,
  };
  if (repeats === 0) return verdict;
  const shown = isComposite ? tupleOf(columns.map(({ dialect, type }, i) => dialect.text(`key${i}`, type))) : 'key0';
  const twice = `SELECT ${shown} FROM ${await repeatedKeys(columns, reader, [...counts.keys()])} ORDER BY 1`;
  const queried = valuesOf(columns.map((column) => reader.queried(column)));
  return {
    ...verdict,
    samples: await reader.samplesOf(
      twice,
      columns.some(({ field }) => field.is_pii),
    ),
    cause: reader.cause(
      counts,
      `WHERE ${hasAll(queried)} QUALIFY count(*) OVER (PARTITION BY ${queried.join(', ')}) > 1`,
    ),
  };
}

/** Counts the repeats of one column, or of several together. A row with a null in any of them does not count. */
export function keyProbe(columns: readonly StoredColumn[], reader: TableReader): Probe {
  return { aggregates: [], conclude: () => keyVerdict(columns, reader) };
}

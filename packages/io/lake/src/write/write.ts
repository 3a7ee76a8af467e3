import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Column, findColumn, indexOfColumn, namesOf } from '@cadastre/contract/columns';
import { project } from '@cadastre/contract/coverage';
import { comparerOf, type Value } from '@cadastre/contract/values';
import { at, distinct, groupBy, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { clipped, grouped, sameName } from '@cadastre/core/text';
import type { KeyColumn } from '@cadastre/cost/key';
import { COVERAGE_KEY, ORDER_KEY } from '../files/reading.ts';
import type { Engine } from '../query/engine.ts';
import { type Group, groupsOf } from '../query/groups.ts';
import { withKey } from '../query/key-sql.ts';
import { identifier, literal } from '../query/quote.ts';
import { typeOption } from '../query/refusal.ts';
import { columnsOf } from '../query/result-types.ts';
import { folderNames } from '../tables/hive/paths.ts';
import { hasNegativeZero, NO_DICTIONARY } from './negative-zero.ts';
import { parquetValue } from './parquet-values.ts';

export const MAX_COMBINATIONS = 100_000;
const MAX_FOLDER_BYTES = 255;
/** DuckDB ends a row group with the first batch that takes it past this. */
const ROW_GROUP_ROWS = 122_880;

export interface WritePlan {
  /** A `SELECT` with every column that the rest of the plan names. */
  readonly relation: string;
  /** The table's columns. Those of the key are kept in the paths alone. */
  readonly columns: readonly Column[];
  readonly key: readonly KeyColumn[];
  /** Each file records which combinations of these it holds, whether or not they are among its columns. */
  readonly dimensions: readonly Column[];
  /** Columns that order the rows within a file, or none for the order that they have. On one thread, its bytes then depend on its own rows alone. */
  readonly order?: readonly string[];
  /** The rows of a file stay in the relation's order, and a survey finds the columns in the order of `columns`. */
  readonly keepsOrder?: boolean;
  /** What to do about a column with a value that Parquet cannot hold. By default, to scan it as text. */
  advice?(column: string): string;
}

function inOrder(groups: Group[], columns: readonly Column[]): Group[] {
  const comparers = columns.map(({ type }) => comparerOf(type));
  return groups.sort((a, b) => {
    for (const [i, compare] of comparers.entries()) {
      const order = compare(a.values[i] ?? null, b.values[i] ?? null);
      if (order !== 0) return order;
    }
    return 0;
  });
}

function folderNamers(groups: readonly Group[], key: readonly Column[]): Map<Value, string>[] {
  return key.map(({ name }, i) => {
    const names = folderNames(
      name,
      groups.map(({ values }) => values[i] ?? null),
    );
    for (const [value, folder] of names) {
      if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) continue;
      throw new InputError(
        `The value "${clipped(value ?? '', 40)}" of ${name} makes a folder name past the limit of ` +
          `${MAX_FOLDER_BYTES} bytes. Partition by a column with shorter values.`,
      );
    }
    return names;
  });
}

/** Puts the rows in a table of the engine, in the order of the key, and gives its name. */
export async function sortByKey(engine: Engine, plan: WritePlan): Promise<string> {
  const { key } = plan;
  if (plan.columns.every(({ name }) => findColumn(key, name)))
    throw new InputError('Every column is in the partition key. Leave at least one out of it.');
  const staged = engine.freshName();
  const order = namesOf(key).map((name) => `${identifier(name)} NULLS LAST`);
  if (plan.keepsOrder && order.length > 0) order.push('row_number() OVER ()');
  const rowsInOrder = `FROM (${withKey(plan.relation, key)}) ${order.length ? `ORDER BY ${order}` : ''}`;
  await engine.run(`CREATE TABLE ${staged} AS ${rowsInOrder}`);
  return staged;
}

/**
 * As `sortByKey`, with the rows of each partition in the relation's order, which must have no column named `rowid`. It
 * loads them first, since that takes a third of the time of a sort, and a night's rows often come in the key's order.
 */
export async function loadByKey(engine: Engine, { relation, key }: WritePlan): Promise<string> {
  const [loaded, sorted] = [engine.freshName(), engine.freshName()];
  await engine.run(`CREATE TABLE ${loaded} AS ${withKey(relation, key)}`);
  if (key.length === 0) return loaded;
  const names = namesOf(key).map(identifier);
  const order = names.map((name) => `${name} NULLS LAST`);
  const overlaps = `SELECT 1 FROM ${loaded} GROUP BY ${names} QUALIFY min(rowid) < lag(max(rowid)) OVER (ORDER BY ${order}) LIMIT 1`;
  if ((await engine.texts(overlaps)).length === 0) return loaded;
  await engine
    .run(`CREATE TABLE ${sorted} AS FROM ${loaded} ORDER BY ${order}, rowid`)
    .finally(() => engine.run(`DROP TABLE ${loaded}`));
  return sorted;
}

/** Makes the folders for a table from `sortByKey`, and gives a `COPY` for each file. */
export async function copiesOf(
  engine: Engine,
  staged: string,
  plan: Omit<WritePlan, 'relation'>,
  folder: string,
): Promise<string[]> {
  const { key, dimensions } = plan;
  const carried = plan.columns.filter(({ name }) => !findColumn(key, name));
  const grouping = distinct([...key, ...dimensions], ({ name }) => name);
  const { advice = (name: string) => `Scan the table with ${typeOption(name, 'VARCHAR')} first.` } = plan;
  const typed = await columnsOf(engine, `SELECT ${carried.map(({ name }) => identifier(name))} FROM ${staged}`);
  const stored = typed.map((column) => {
    const name = identifier(column.name);
    return `${parquetValue(`${staged}.${name}`, column, advice(column.name))} AS ${name}`;
  });
  const groups = inOrder(await groupsOf(engine, `FROM ${staged}`, grouping, MAX_COMBINATIONS + 1), grouping);
  if (groups.length > MAX_COMBINATIONS) {
    throw new InputError(
      `${grouping.map(({ name }) => name).join(', ')} have more than ${grouped(MAX_COMBINATIONS)} combinations, which ` +
        'is the limit for a key and its dimensions. Use columns with fewer values.',
    );
  }
  const namers = folderNamers(groups, key);
  const folderOf = ({ values }: Group): string => namers.map((names, i) => names.get(at(values, i))).join('/');
  const recorded = dimensions.map(({ name }) => at(grouping, indexOfColumn(grouping, name)));

  const hidesRowid = (await engine.texts(`DESCRIBE ${staged}`)).some(([name]) => sameName(name ?? '', 'rowid'));

  const zeros = hasNegativeZero(typed);
  const isSigned = zeros && (await engine.texts(`SELECT 1 FROM ${staged} WHERE ${zeros} LIMIT 1`)).length > 0;
  const format = isSigned ? `FORMAT parquet, ${NO_DICTIONARY}` : 'FORMAT parquet';

  const order = plan.order?.map((name) => `${staged}.${identifier(name)} NULLS LAST`).join(', ');

  // The staged rows and the groups are in the same order, so each file is the next run of rows.
  let offset = 0;
  const copies: string[] = [];
  for (const [path, parts] of groupBy(groups, folderOf)) {
    const rows = sum(parts, (part) => part.rows);
    const coverage = project({ dimensions: grouping, combinations: parts.map(({ values }) => values) }, recorded);
    const facts = {
      [COVERAGE_KEY]: { rows, ...coverage },
      ...(plan.keepsOrder && { [ORDER_KEY]: namesOf(plan.columns) }),
    };
    const metadata = Object.entries(facts).map(
      ([name, fact]) => `${identifier(name)}: ${literal(JSON.stringify(fact))}`,
    );
    // OFFSET counts its way past every earlier row, so it is only for a table with a rowid of its own.
    const run = hidesRowid ? `LIMIT ${rows} OFFSET ${offset}` : `WHERE rowid >= ${offset} AND rowid < ${offset + rows}`;
    // A sort evens out the batches, which otherwise depend on where the file's rows lie in the table.
    const fileOrder = order === '' && rows > ROW_GROUP_ROWS ? 'rowid' : order;
    const source = hidesRowid ? `(FROM ${staged} ${run}) AS ${staged}` : `${staged} ${run}`;
    mkdirSync(join(folder, path), { recursive: true });
    copies.push(
      `COPY (SELECT ${stored.join(', ')} FROM ${source} ${fileOrder ? `ORDER BY ${fileOrder}` : ''}) ` +
        `TO ${literal(join(folder, path, 'part-0.parquet'))} (${format}, KV_METADATA {${metadata}})`,
    );
    offset += rows;
  }
  return copies;
}

/**
 * Writes rows as Hive-partitioned Parquet, one file for each value of the key. DuckDB's own `PARTITION_BY` cannot give
 * each file its own metadata, and would put `a` and `A` in one folder on a case-folding disk.
 */
export async function writeTable(engine: Engine, plan: WritePlan, folder: string): Promise<void> {
  const staged = await sortByKey(engine, plan);
  await engine.runEach(await copiesOf(engine, staged, plan, folder));
  await engine.run(`DROP TABLE ${staged}`);
}

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Column, findColumn, indexOfColumn, namesOf } from '@cadastre/contract/columns';
import { project } from '@cadastre/contract/coverage';
import type { Value } from '@cadastre/contract/values';
import { at, distinct, groupBy, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { clipped, grouped } from '@cadastre/core/text';
import { type FileLayout, fileSpecOf, filesOfPartition, ROW_GROUP_ROWS } from '@cadastre/cost/layout';
import { progressCounter } from '@cadastre/system/progress';
import { COVERAGE_KEY, LAYOUT_KEY, ORDER_KEY } from '../files/reading.ts';
import { withRoom } from '../query/bounded.ts';
import type { Engine } from '../query/engine.ts';
import type { Group } from '../query/groups.ts';
import { identifier, literal } from '../query/quote.ts';
import { typeOption } from '../query/refusal.ts';
import { columnsOf } from '../query/result-types.ts';
import { folderNames } from '../tables/hive/paths.ts';
import { hasNegativeZero, NO_DICTIONARY } from './negative-zero.ts';
import { arrange } from './order.ts';
import { parquetValue } from './parquet-values.ts';
import type { StagedPlan, WritePlan } from './plan.ts';
import { MAX_COMBINATIONS, slicerOf, sortByKey, stagedGroups } from './stage.ts';

const MAX_FOLDER_BYTES = 255;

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

function parquetOptions({ rowGroupRows, bloomFilters = [] }: FileLayout, isSigned: boolean): string[] {
  // DuckDB gives a Bloom filter to each column that has a dictionary, and has one limit on those for all columns.
  const dictionaries = bloomFilters.length > 0 ? [`DICTIONARY_SIZE_LIMIT ${2 * (rowGroupRows ?? ROW_GROUP_ROWS)}`] : [];
  return [
    'FORMAT parquet',
    ...(rowGroupRows ? [`ROW_GROUP_SIZE ${rowGroupRows}`] : []),
    ...(isSigned ? [NO_DICTIONARY] : dictionaries),
  ];
}

/** Throws if partitions of these sizes would be cut into too many files. */
export function refuseTooManyFiles(partitions: readonly { readonly rows: number }[], { fileRows }: FileLayout): void {
  if (fileRows === undefined || sum(partitions, ({ rows }) => Math.ceil(rows / fileRows)) <= MAX_COMBINATIONS) return;
  throw new InputError(
    `With ${grouped(fileRows)} rows in each there would be over ${grouped(MAX_COMBINATIONS)} files, which is the limit. Make them larger.`,
  );
}

/** Makes the folders for a staged table, and gives a `COPY` for each file. */
async function copiesOf(engine: Engine, staged: string, plan: StagedPlan, folder: string): Promise<string[]> {
  const { key, dimensions } = plan;
  const carried = plan.columns.filter(({ name }) => !findColumn(key, name));
  const grouping = distinct([...key, ...dimensions], ({ name }) => name);
  const { advice = (name: string) => `Scan the table with ${typeOption(name, 'VARCHAR')} first.` } = plan;
  const typed = await columnsOf(engine, `SELECT ${carried.map(({ name }) => identifier(name))} FROM ${staged}`);
  const stored = typed.map((column) => {
    const name = identifier(column.name);
    return `${parquetValue(`${staged}.${name}`, column, advice(column.name))} AS ${name}`;
  });
  const groups = await stagedGroups(engine, staged, grouping);
  const namers = folderNamers(groups, key);
  const folderOf = ({ values }: Group): string => namers.map((names, i) => names.get(at(values, i))).join('/');
  const partitions = [...groupBy(groups, folderOf)].map(([path, parts]) => ({
    path,
    parts,
    rows: sum(parts, (part) => part.rows),
  }));
  refuseTooManyFiles(partitions, plan);
  const recorded = dimensions.map(({ name }) => at(grouping, indexOfColumn(grouping, name)));
  const { slice, position } = await slicerOf(engine, staged);

  const zeros = hasNegativeZero(typed);
  const isSigned = zeros && (await engine.texts(`SELECT 1 FROM ${staged} WHERE ${zeros} LIMIT 1`)).length > 0;
  const options = parquetOptions(plan, Boolean(isSigned)).join(', ');
  const order = plan.order?.map((name) => `${staged}.${identifier(name)} NULLS LAST`).join(', ');
  const layout = fileSpecOf(plan);

  // The staged rows and the groups are in the same order, so each file is the next run of rows.
  let offset = 0;
  const copies: string[] = [];
  for (const { path, parts, rows: total } of partitions) {
    mkdirSync(join(folder, path), { recursive: true });
    const sizes = filesOfPartition(total, plan);
    for (const [i, rows] of sizes.entries()) {
      const source = slice(offset, rows);
      const own = sizes.length > 1 && parts.length > 1 ? await stagedGroups(engine, source, grouping) : parts;
      const coverage = project({ dimensions: grouping, combinations: own.map(({ values }) => values) }, recorded);
      const facts = {
        ...(plan.facts?.(rows) ?? {
          [COVERAGE_KEY]: { rows, ...coverage },
          ...(plan.keepsOrder && { [ORDER_KEY]: namesOf(plan.columns) }),
        }),
        ...(Object.keys(layout).length > 0 && { [LAYOUT_KEY]: layout }),
      };
      const metadata = Object.entries(facts).map(
        ([name, fact]) => `${identifier(name)}: ${literal(JSON.stringify(fact))}`,
      );
      // A sort evens out the batches, which otherwise depend on where the file's rows lie in the table.
      const fileOrder = order === '' && rows > (plan.rowGroupRows ?? ROW_GROUP_ROWS) ? position : order;
      const name = `part-${String(i).padStart(String(sizes.length - 1).length, '0')}.parquet`;
      copies.push(
        `COPY (SELECT ${stored.join(', ')} FROM ${source} ${fileOrder ? `ORDER BY ${fileOrder}` : ''}) ` +
          `TO ${literal(join(folder, path, name))} (${options}${metadata.length ? `, KV_METADATA {${metadata}}` : ''})`,
      );
      offset += rows;
    }
  }
  return copies;
}

/** Orders a table from `sortByKey` as the plan says. It gives the table that then has the rows, and a `COPY` for each file. */
export async function planFiles(
  engine: Engine,
  staged: string,
  plan: StagedPlan,
  folder: string,
): Promise<{ table: string; copies: string[] }> {
  const needsSort = Boolean(plan.orderBy?.length || (plan.fileRows && plan.order?.length));
  const table = needsSort ? await withRoom(engine, () => arrange(engine, staged, plan)) : staged;
  const order = needsSort ? plan.order && [] : plan.order;
  return { table, copies: await withRoom(engine, () => copiesOf(engine, table, { ...plan, order }, folder)) };
}

/**
 * Writes rows as Hive-partitioned Parquet. DuckDB's own `PARTITION_BY` cannot give each file its own metadata, and would
 * put `a` and `A` in one folder on a case-folding disk.
 */
export async function writeTable(engine: Engine, plan: WritePlan, folder: string): Promise<void> {
  const { orderBy = [] } = plan;
  const plain = orderBy.flatMap((term) => (term.kind === 'value' ? term.column : []));
  // Bands need a second sort, since they are found in each partition's rows.
  const hasBands = plain.length < orderBy.length;
  const staged = await withRoom(engine, () => sortByKey(engine, plan, hasBands ? [] : plain));
  const table = hasBands ? await withRoom(engine, () => arrange(engine, staged, plan)) : staged;
  await withRoom(engine, async () => {
    const copies = await copiesOf(engine, table, plan, folder);
    await engine.runEach(copies, progressCounter('files written', copies.length));
  });
  await engine.run(`DROP TABLE ${table}`);
}

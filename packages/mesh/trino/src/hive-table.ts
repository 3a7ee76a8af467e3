import type { InlineSurvey } from '@cadastre/contract/survey';
import { distinct } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { formatsOf } from '@cadastre/lake/tables/formats';
import { isPartitionFolder } from '@cadastre/lake/tables/hive/paths';
import { joinPath, splitPath } from '@cadastre/system/paths';
import { dataColumn } from './hive-columns.ts';
import { type HiveColumn, Inexpressible, keyColumns, REWRITE, USE_DUCKDB } from './hive-keys.ts';

/** Their paths are written into a view, whose text has to fit Trino's limit on a statement. */
const MOST_PATHS = 2000;

/** An asset in Hive's terms. */
export interface HiveTable {
  readonly location: string;
  /** The key's columns come last. */
  readonly columns: readonly Pick<HiveColumn, 'name' | 'stored'>[];
  readonly key: readonly string[];
  readonly folders: readonly string[];
  /** What follows `SELECT` and `WHERE` in a view, where the table alone would not give the asset's rows. */
  readonly view?: { readonly select: string; readonly where: string };
}

/** The files that Hive would read with the asset's own, out of all that lie below its root. */
function straysAmong(all: readonly string[], { files, partitionKey }: InlineSurvey): string[] {
  const own = new Set(files.map(({ path }) => path));
  return all.filter((path) => {
    const steps = path.split('/');
    const isInPlace = steps.length === partitionKey.length + 1 && steps.slice(0, -1).every(isPartitionFolder);
    return isInPlace && !/^[_.]/.test(steps.at(-1) ?? '') && !own.has(path);
  });
}

/** `loose` is a file or a series among others. A `shared` folder gains the files of later versions at any time. */
export type Placement = 'own' | 'loose' | 'shared';

function fileCondition(
  { files }: InlineSurvey,
  strays: readonly string[],
  placement: Placement,
  location: string,
): string {
  // A product's names are hashes, and short enough for a statement to hold many.
  if (placement === 'shared' && files.length > MOST_PATHS)
    return `element_at(split("$path", '/'), -1) IN (${files.map(({ path }) => literal(splitPath(path).name)).sort()})`;
  if (strays.length === 0 && placement === 'own') return 'true';
  const listsOwn = placement !== 'own' || strays.length > MOST_PATHS;
  const paths = listsOwn ? files.map(({ path }) => path) : strays;
  if (paths.length > MOST_PATHS)
    throw new Inexpressible(
      `over ${grouped(MOST_PATHS)} other files lie among its own, and Hive reads whole folders. ${REWRITE}`,
    );
  // Trino's versions spell a local path with one slash after the scheme or with three.
  const roots = new Set([location, location.replace(/^file:\/\/\//, 'file:/')]);
  const listed = paths.toSorted().flatMap((path) => [...roots].map((root) => literal(joinPath(root, path))));
  return `"$path" ${listsOwn ? 'IN' : 'NOT IN'} (${listed.join(', ')})`;
}

/**
 * Works out an asset's table from its survey and from `all` the files below its root. It reads nothing, and throws
 * `Inexpressible` where Hive would give other rows than DuckDB does.
 */
export function hiveTable(
  survey: InlineSurvey,
  location: string,
  all: readonly string[],
  placement: Placement = 'own',
): HiveTable {
  const strays = straysAmong(all, survey);
  const key = keyColumns(survey, strays);
  const data = survey.columns
    .filter((column) => !key.some((one) => one.column === column))
    .map((column) => dataColumn(survey, column));
  if (data.length === 0)
    throw new Inexpressible(`all its columns are in its key, and Hive needs one that is not. ${REWRITE}`);
  const columns = [...data, ...key];
  if (distinct(columns, ({ name }) => name.toLowerCase()).length < columns.length)
    throw new Inexpressible(`two of its columns differ only in case, which Hive ignores. ${USE_DUCKDB}`);

  const inOrder = survey.columns.flatMap((column) => columns.filter((one) => one.column === column));
  const where = fileCondition(survey, strays, placement, location);
  const isExact =
    where === 'true' &&
    columns.every(
      (one, i) => one === inOrder[i] && !one.read && one.name.toLowerCase() === one.column?.name.toLowerCase(),
    );
  const select = inOrder
    .map(({ name, read, column }) => `${read ?? identifier(name)} AS ${identifier(column?.name ?? name)}`)
    .join(', ');
  return {
    location,
    columns: columns.map(({ name, stored }) => ({ name, stored })),
    key: key.map(({ name }) => name),
    folders: key.length
      ? distinct(
          [...survey.files.map(({ path }) => path), ...strays].map((path) => splitPath(path).folder),
          String,
        ).sort()
      : [],
    view: isExact ? undefined : { select, where },
  };
}

export function refuseFormat(asset: Pick<InlineSurvey, 'format'>): void {
  const { table, file } = formatsOf(asset);
  const refusal = table.hiveRefusal ?? file.hiveRefusal;
  if (refusal) throw new Inexpressible(refusal);
}

import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { SqlSession } from '@cadastre/sql/session';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect } from 'vitest';
import { writeIceberg } from './iceberg.ts';
import { BIN, type Content, mustRun, parquet, writeFiles } from './index.ts';
import { Team } from './teams.ts';

const NULL = '__HIVE_DEFAULT_PARTITION__';

/** One row with its id in each of some folders of a table. */
const oneEach = (table: string, folders: readonly string[], more = ''): [string, Content][] =>
  folders.map((folder, i) => [`${table}/${folder}/a.parquet`, parquet(`SELECT ${i + 1}::BIGINT AS id${more}`)]);

const EVERY_TYPE = `SELECT n AS id, n % 2 = 0 AS flag, (n - 3)::TINYINT AS tiny, (n * 40)::UTINYINT AS byte, n::UINTEGER AS tally,
  9007199254740993 + n AS big, (n / 4 - 1)::FLOAT AS ratio, -n / 7 AS share, (n * 1.25 - 3)::DECIMAL(9, 2) AS price,
  ('-12345678901234567890.123' || n)::DECIMAL(30, 4) AS exact, DATE '1969-12-30' + n::INT AS day, TIME '10:00:00.000001' AS clock,
  TIMESTAMP '1969-12-31 23:59:59.999999' + INTERVAL (n) DAY AS placed, TIMESTAMPTZ '2024-03-01 00:00:00+00' + INTERVAL (n) HOUR AS seen,
  'é😀' || n AS "a name", '\\x00\\xFF'::BLOB AS bytes, '0198c5c1-7e3a-7000-8000-00000000000a'::UUID AS key`;

const NESTED = `SELECT n AS id, [n, NULL] AS counts, {'x': n, 'inner': {'y': 'v' || n}} AS point,
  [{'a': n, 'b': [n / 2]}] AS items, MAP {'k': n, 'l': NULL} AS tags FROM range(3) t(n)`;

const unit = (first: number, columns: string): Content =>
  parquet(`SELECT n AS id, ${columns} FROM range(${first}, ${first + 3}) t(n)`);

const LAKE: readonly [string, Content][] = [
  ...oneEach(
    'escaped',
    ['a%2Fb', 'a%20b', 'a+b', '50%25', 'é', 'x%3Dy', 'O%27Neil', 'no#1', 'why?', NULL].map((v) => `town=${v}`),
  ),
  ...oneEach('flags', ['open=true/hour=0', 'open=false/hour=0', 'open=false/hour=7', 'open=true/hour=-1']),
  ...oneEach('maybe', ['open=true', 'open=false', `open=${NULL}`]),
  ...oneEach('days', [
    'day=2024-02-29/shop=1',
    'day=1969-12-31/shop=2',
    `day=${NULL}/shop=3`,
    `day=2024-03-01/shop=${NULL}`,
  ]),
  ['types/a.parquet', parquet(`${EVERY_TYPE} FROM range(3) t(n)`)],
  ['types/b.parquet', parquet(`${EVERY_TYPE} FROM range(3, 6) t(n)`)],
  ['nested/part=1/a.parquet', parquet(NESTED)],
  ['nested/part=2/a.parquet', parquet(`SELECT 9::BIGINT AS id, {'X': 5, 'later': true} AS point`)],
  ['changed/part-0.parquet', parquet(`SELECT 1 AS id, 1.5::FLOAT AS ratio, 1.25::DECIMAL(4, 2) AS price, 'x' AS gone`)],
  [
    'changed/part-1.parquet',
    parquet(`SELECT 'y' AS added, 0.1::DOUBLE AS Ratio, 5000000000 AS ID, 100.5::DECIMAL(12, 2) AS price`),
  ],
  ['changed/part-2.parquet', parquet('SELECT 1 AS id WHERE false')],
  ['monthly/month(placed)=1969-12/a.parquet', parquet(`SELECT 1 AS id, TIMESTAMP '1969-12-31 23:00:00' AS placed`)],
  ['monthly/month(placed)=2024-02/a.parquet', parquet(`SELECT 2 AS id, TIMESTAMP '2024-02-29 23:00:00' AS placed`)],
  ['unit_a/region=north/a.parquet', unit(0, `DATE '2024-01-01' AS day, 1 AS total`)],
  ['unit_a/region=south/a.parquet', unit(10, `DATE '2024-01-02' AS day, 2 AS total`)],
  ['unit_b/day=2024-01-01/a.parquet', unit(20, `'south' AS region, 3::BIGINT AS total`)],
  ['unit_b/day=2024-01-03/a.parquet', unit(30, `'west' AS region, 4::BIGINT AS total`)],
  ['unit_c/a.parquet', unit(40, `'west' AS region, DATE '2024-01-03' AS day, 'c' AS note`)],
  ['one/Odd name.v2/a.parquet', parquet('SELECT 1 AS id')],
  ['two/Odd name.v2/a.parquet', parquet('SELECT 2 AS id')],
  ['sheet.csv', 'id,town\n1,Bonn\n'],
];

/** The tables of `servedMesh`, each with conditions that both PyIceberg and Trino parse, and how many files each needs. */
export const SERVED: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  escaped: { "town = 'a/b'": 1, "town = '50%'": 1, "town = 'a+b'": 1, "town = 'no#1'": 1, 'town IS NULL': 1 },
  flags: { 'open = false': 2, 'open = true': 2, 'hour = 0': 2, 'hour < 1': 3, 'hour IS NULL': 0 },
  days: { 'day IS NULL': 1, 'shop >= 2': 2, 'shop IS NOT NULL': 3 },
  types: {
    'id = 4': 1,
    'price < -1.00': 1,
    'ratio < 0': 2,
    'big > 9007199254740995': 1,
    'tiny >= 0': 1,
    'share = 0': 1,
  },
  nested: { 'part = 2': 1, 'point.x = 5': 2 },
  changed: { 'id > 1': 1, 'price = 1.25': 1, 'added IS NULL': 1, 'ratio < 1': 1 },
  monthly: { 'id = 1': 1 },
  units: { "region = 'south'": 2, "region = 'west'": 2, 'total > 3': 2, 'note IS NULL': 4 },
  'one/Odd name.v2': {},
  stock: { 'id = 3': 1 },
  moved: { 'id = 7': 1 },
};

/** The ids in each version of the product `stock`. Its key changes with the second, and the third has a new column. */
export const STOCK_VERSIONS = [[1], [1, 2], [1, 2, 3]];

const ICEBERG_FIELDS = [{ id: 1, name: 'id', type: 'long', required: false }];

/** A workspace whose lake has what other engines get wrong, with a union and a product of three versions. */
export async function servedMesh(settings: object = {}): Promise<string> {
  const team = new Team('stock', { unions: { units: ['unit_*'] }, ...settings });
  const { root } = team;
  for (const [i, ids] of STOCK_VERSIONS.entries()) {
    const rows = ids.map((id) => ({ id, shelf: `s/${id}`, ...(i === 2 && { note: 'new' }) }));
    const shape = `id: z.int(), shelf: z.string()${i === 2 ? ', note: z.string()' : ''}`;
    await team.publish(`${i + 1}.0.0`, shape, `partitionKey: ${i ? "['shelf']" : '[]'}, rows: ${JSON.stringify(rows)}`);
  }
  await writeFiles(join(root, 'lake'), Object.fromEntries(LAKE));
  const files = [{ path: 'data/a.parquet', select: 'SELECT 7::BIGINT AS id' }];
  await writeIceberg(join(root, 'lake/moved'), { fields: ICEBERG_FIELDS, files });
  for (const command of ['scan lake', 'build']) await mustRun(root, process.execPath, [BIN, ...command.split(' ')]);
  return root;
}

/** The rows of a query in a workspace, each as one text, in order. */
export async function rowTexts(root: string, query: string): Promise<string[]> {
  const session = new SqlSession(new Catalog(new Workspace(root)));
  const rows = await session
    .all(`SELECT CAST(whole_row AS VARCHAR) AS text FROM (${query}) whole_row ORDER BY 1`)
    .finally(() => session.close());
  return rows.map(({ text }) => String(text));
}

/** Asserts that some Parquet files have the rows that `sql` gives of a table, and gives their count. */
export async function expectSameRows(root: string, table: string, files: string, where = 'true'): Promise<number> {
  const session = new SqlSession(new Catalog(new Workspace(root)));
  const columns = await session.all(`DESCRIBE ${identifier(table)}`).finally(() => session.close());
  // By position, since Iceberg's writers respell a name that has a space.
  const typed = columns.map(
    ({ column_name: name, column_type: type }, i) =>
      `${cast(`#${i + 1}`, String(type))} AS ${identifier(String(name))}`,
  );
  const expected = await rowTexts(root, `FROM ${identifier(table)} WHERE ${where}`);
  const read = `SELECT ${typed} FROM read_parquet(${literal(files)}, hive_partitioning = false)`;
  expect(await rowTexts(root, read), `${table} WHERE ${where}`).toEqual(expected);
  return expected.length;
}

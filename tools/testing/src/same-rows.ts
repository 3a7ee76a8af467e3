import { identifier, literal, typeName } from '@cadastre/lake/query/quote';
import { expect } from 'vitest';
import type { TestLake } from './lake.ts';

/**
 * Asserts that an asset has exactly the rows and the column names of some Parquet files, and that its entry counts as many.
 * It gives that count.
 */
export async function expectRowsOf(lake: TestLake, asset: string, parquet: string): Promise<number> {
  const { columns, rows } = lake.catalog.require(asset);
  const source = `read_parquet(${literal(parquet)}, hive_partitioning = false)`;
  const names = (await lake.rows(`DESCRIBE FROM ${source}`)).map(([name]) => name);
  expect(columns.map(({ name }) => name)).toEqual(names);
  const typed = columns.map(
    ({ name, type }) => `CAST(${identifier(name)} AS ${typeName(type)}) AS ${identifier(name)}`,
  );
  const rowsIn = (table: string) => lake.rows(`SELECT CAST(whole_row AS VARCHAR) FROM ${table} whole_row ORDER BY 1`);
  const expected = await rowsIn(`(SELECT ${typed} FROM ${source})`);
  expect(await rowsIn(identifier(asset)), asset).toEqual(expected);
  expect(rows).toBe(expected.length);
  return expected.length;
}

/** The same under conditions on some of each column's own values, so that a wrong bound or partition value loses a row. */
export async function expectPruningKeeps(
  lake: TestLake,
  asset: string,
  parquet: string,
  mostValues = 3,
): Promise<void> {
  const plain = lake.catalog.require(asset).columns.filter(({ type }) => !/^(STRUCT|MAP|VARIANT)|\]$/.test(type));
  for (const { name, type } of plain) {
    const column = identifier(name);
    const found = await lake.rows(
      `SELECT CAST(v AS VARCHAR) FROM (SELECT DISTINCT ${column} AS v FROM ${identifier(asset)}) WHERE v IS NOT NULL ORDER BY v`,
    );
    const step = Math.max(1, (found.length - 1) / Math.max(1, mostValues - 1));
    const values = new Set(found.flatMap((_, i) => found[Math.round(i * step)] ?? []));
    const conditions = [...values].flatMap((value) =>
      ['=', '<', '>='].map((op) => `${column} ${op} ${literal(String(value))}`),
    );
    const typed = `(SELECT CAST(${column} AS ${typeName(type)}) AS ${column} FROM read_parquet(${literal(parquet)}, hive_partitioning = false))`;
    for (const where of [...conditions, `${column} IS NULL`, `${column} IS NOT NULL`]) {
      const [expected] = await lake.rows(`SELECT count(*) FROM ${typed} WHERE ${where}`);
      expect(
        (await lake.rows(`SELECT count(*) FROM ${identifier(asset)} WHERE ${where}`))[0],
        `${asset} WHERE ${where}`,
      ).toEqual(expected);
    }
  }
}

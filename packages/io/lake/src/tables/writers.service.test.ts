import { join } from 'node:path';
import { sum } from '@cadastre/core/collections';
import { openStorage } from '@cadastre/storage/schemes';
import { tempFolder } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { expectPruningKeeps, expectRowsOf } from '@cadastre/testing/same-rows';
import { writeTables } from '@cadastre/testing/writers';
import { expect, test } from 'vitest';
import { TABLE_FORMATS } from './formats.ts';

const first = Number(process.env.SEED ?? 0);

test.each([
  ['pyiceberg', 'iceberg', 9],
  ['deltalake', 'delta', 6],
])('tables that %s changed in seeded ways have the rows that it reads back', async (library, format, count) => {
  const folder = tempFolder();
  const seeds = Array.from({ length: count }, (_, i) => first + i);
  await writeTables(library, folder, seeds);
  const lake = new TestLake(join(folder, 'lake'));
  const report = await lake.scan();
  expect(report).toMatchObject({ failed: 0, refused: [], filesOpened: 0 });
  expect(report.assets.map((asset) => asset.format)).toEqual(seeds.map(() => format));
  for (const seed of seeds) {
    const expected = join(folder, `expected/t${seed}.parquet`);
    expect(await expectRowsOf(lake, `t${seed}`, expected)).toBeGreaterThan(20);
    await expectPruningKeeps(lake, `t${seed}`, expected);

    // What its versions changed adds up to the table.
    const storage = await openStorage(join(folder, `lake/t${seed}`));
    const commits = await TABLE_FORMATS[format].commits({ storage }, 100);
    const { files, rows } = report.assets.find(({ name }) => name === `t${seed}`);
    expect(sum(commits, (one) => one.filesAdded - one.filesRemoved)).toBe(files);
    expect(sum(commits, (one) => one.rowsAdded)).toBeGreaterThanOrEqual(rows);
    if (format === 'iceberg') expect(sum(commits, (one) => one.rowsAdded - one.rowsRemoved)).toBe(rows);
    expect(commits.filter(({ at, operation }) => !at || !operation)).toEqual([]);
  }
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { folderWith, parquet } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { parseFooter, schemaOffsets } from './footer.ts';
import { footerOf, readParquet } from './parquet.ts';

test('a file reads the same after one with its schema as after any other', async () => {
  const other = await folderWith({
    'a.parquet': parquet("SELECT 1 AS n, 'é' AS text, 1.5 AS exact, DATE '2024-01-01' AS day"),
  });
  const fixtures = join(import.meta.dirname, '../../../fixtures');
  const folders = readdirSync(fixtures).filter((name) => !name.includes('.'));
  for (const folder of [other, ...folders.map((name) => join(fixtures, name))]) {
    const storage = new DiskStorage(folder);
    const [file] = (await storage.list()).files;
    const first = await readParquet(storage, file);
    expect(await readParquet(storage, file), folder).toEqual(first);
  }
});

test('a footer that is damaged after its schema is refused or read, whatever byte it is', async () => {
  const folder = await folderWith({ 'a.parquet': parquet("SELECT i AS n, 'é' || i AS text FROM range(9) t(i)") });
  const storage = new DiskStorage(folder);
  const footer = Buffer.from(await footerOf(storage, await storage.stat('a.parquet')));
  const start = schemaOffsets(footer).at(-1);
  const outcomeOf = (bytes) => {
    parseFooter(footer, new Set());
    try {
      return typeof parseFooter(bytes, new Set()).row_groups;
    } catch (error) {
      return error.message;
    }
  };
  for (let end = start; end < footer.length - 8; end++)
    expect(outcomeOf(footer.subarray(0, end))).toBe('it ends too soon');
  // A length or a count that is far too large must not be followed.
  const huge = Buffer.from([0xf9, 0xff, 0xff, 0xff, 0xff, 0x7f]);
  const outcomes = [...footer.keys()]
    .slice(start)
    .map((i) => outcomeOf(Buffer.concat([footer.subarray(0, i), huge, footer.subarray(i)])));
  expect(outcomes).toContain('it ends too soon');
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { defineProduct } from '@cadastre/product/define';
import { publish } from '@cadastre/product/publish';
import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { build } from '../scan/update.ts';
import { Contracts } from './contracts.ts';
import { contractsOf } from './stored.ts';

const about = (name, more) => entity(name, [field('id', 'BIGINT')], more);
const CSV = 'id\n1\n';

function toStore(lake, contracts) {
  const { lakes, entries } = lake.catalog;
  return contractsOf(lake.workspace, { lakes, entries, contracts });
}

test('of two files for one table, the one that is checked is the one that is stored', async () => {
  const lake = await described(
    { 't/a.csv': CSV },
    about('t'),
    about('other', { sources: { lakehouse: { table: 't' } } }),
  );
  expect(await toStore(lake)).toEqual([['t', (await Contracts.read(lake.catalog)).entity('t').contract]]);
});

test('a stored contract outlasts a broken or absent file, and goes once the entry has no entity', async () => {
  const lake = await described({ 't/a.csv': CSV, 'u/a.csv': CSV }, about('t'), about('u'));
  const stored = await toStore(lake);
  expect(stored.map(([asset]) => asset)).toEqual(['t', 'u']);
  await lake.write({ '../entities/0.yaml': about('t', { fields: 7 }) });
  rmSync(join(lake.workspace.root, 'entities/1.yaml'));
  expect(await toStore(lake, stored)).toEqual(stored);
  rmSync(join(lake.workspace.root, 'entities'), { recursive: true });
  expect(await toStore(lake, stored)).toEqual(stored);
  await lake.refresh();
  expect(await toStore(lake, stored)).toEqual([]);
});

test("a product's contract comes from its manifest, and none is made up when that is gone", async () => {
  const lake = await described({ 't/a.csv': CSV });
  const folder = join(lake.workspace.root, 'p');
  const schema = z.object({ id: z.int().meta({ unique: true }) });
  await publish(defineProduct({ name: 'p', owner: 'o', schema, rows: [{ id: 1 }] }), folder);
  await build(lake.workspace);
  const stored = await toStore(lake);
  expect(stored).toMatchObject([['p', { fields: [{ unique: true }] }]]);
  rmSync(folder, { recursive: true });
  expect([await toStore(lake, stored), await toStore(lake)]).toEqual([stored, []]);
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { defineProduct, z } from '@cadastre/product';
import { publish } from '@cadastre/product/publish';
import { tempFolder } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { openAsset } from './index.ts';

async function opened(more) {
  const root = tempFolder();
  const { folder } = await publish(defineProduct({ name: 't', owner: 'o', ...more }), root);
  const { read } = openAsset(join(root, 'published/t/manifest.json'));
  const rows = async (options) => {
    const all = [];
    for await (const row of read(options)) all.push(row);
    return all;
  };
  return { folder, rows };
}

test.each([[[]], [['big', 'at', 'day', 'flag', 'price', 'note']]])(
  'rows come back as they were published, under the key %j',
  async (partitionKey) => {
    const schema = z.object({
      id: z.int(),
      big: z.bigint(),
      at: z.date(),
      stamp: z.iso.datetime(),
      day: z.iso.date(),
      flag: z.boolean(),
      price: z.string().meta({ data_type: 'DECIMAL(30,2)' }),
      small: z.number().meta({ data_type: 'DECIMAL(4,1)' }),
      note: z.string().nullable(),
      tags: z.array(z.string()),
      more: z.object({ a: z.int() }),
    });
    const row = {
      id: 1,
      big: 9007199254740993n,
      at: new Date(-1),
      stamp: '2024-01-01T10:00:00.000001Z',
      day: '1969-12-31',
      flag: true,
      price: '-1234567890123456789012.10',
      small: 0.3,
      note: null,
      tags: ['a'],
      more: { a: 1 },
    };
    const { rows } = await opened({ schema, partitionKey, rows: [row] });
    expect(await rows()).toEqual([row]);
    const { tags: _, more: __, ...where } = row;
    expect(await rows({ where, select: ['id'] })).toEqual([{ id: 1 }]);
    expect(await rows({ where: { big: 9007199254740992n } })).toEqual([]);
  },
);

const SALES = {
  schema: z.object({ shop: z.string(), n: z.int() }),
  partitionKey: ['shop'],
  rows: ['a', 'b'].flatMap((shop, i) => [1, 2, 3].map((n) => ({ shop, n: n + 10 * i }))),
};

test('files that the key or their bounds rule out are not opened', async () => {
  const { folder, rows } = await opened(SALES);
  rmSync(join(folder, 'shop=b'), { recursive: true });
  expect(await rows({ where: { shop: 'a', n: [1, 3] }, select: ['n'] })).toEqual([{ n: 1 }, { n: 3 }]);
  expect(await rows({ where: { n: { min: 2, max: 9 } }, select: ['shop'] })).toEqual([{ shop: 'a' }, { shop: 'a' }]);
  await expect(rows()).rejects.toThrow('shop=b');
});

test('a mistake that no compiler saw is named', async () => {
  const { rows } = await opened(SALES);
  await expect(rows({ select: ['shpo'] })).rejects.toThrow('Did you mean "shop"?');
  await expect(rows({ where: { n: 'many' } })).rejects.toThrow('"many" is not a value of n');
});

test('a file of several row groups is read whole, from a location of its own', async () => {
  const all = Array.from({ length: 130_000 }, (_, n) => ({ shop: 'a', n }));
  const { rows } = await opened({ ...SALES, rows: all, location: tempFolder() });
  expect(await rows({ where: { n: [0, 122_880, 129_999] }, select: ['n'] })).toEqual([
    { n: 0 },
    { n: 122_880 },
    { n: 129_999 },
  ]);
});

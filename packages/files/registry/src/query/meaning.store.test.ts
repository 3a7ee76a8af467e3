import { jsonText } from '@cadastre/core/json';
import { listed } from '@cadastre/testing/mql-cases';
import { lowerThresholds, storeRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';
import { everyItem } from '../pages.ts';

/** Each dataset's files are named by their place, and hold one value each under the key `k`. */
async function holding(datasets) {
  const registry = await storeRegistry();
  await registry.namespaces.create({ name: 'n' });
  for (const [name, values] of Object.entries(datasets)) {
    await registry.datasets.create({ namespace: 'n', name });
    const files = values.map((k, i) => ({
      fid: `${name}${i}`,
      did: `n:${name}${i}`,
      size: 1,
      metadata: k === undefined ? {} : { k },
    }));
    await registry.files.declare(files, { dataset: `n:${name}` });
  }
  const ids = async (mql, options) => (await listed(registry.query(mql, options))).map(({ fid }) => fid);
  return { registry, ids, sorted: async (mql) => (await ids(mql)).sort().join(' ') };
}

test.each([false, true])('"is null" finds only nulls, with columns %s', async (hasColumns) => {
  if (hasColumns) lowerThresholds();
  const { sorted } = await holding({ a: [null, 0, 5, '', 'null', true, [null], { x: null }, undefined] });
  expect(await sorted('files where k is null')).toBe('a0');
  expect(await sorted('files where k is not null')).toBe('a1 a2 a3 a4 a5 a6 a7');
  expect(await sorted('files where k[0] is null or k["x"] is null')).toBe('a0 a6 a7');
  expect(await sorted('files where retired_by is not null or name is null')).toBe('');
});

test.each([false, true])(
  'a value of a type that the key lacks in those datasets is warned of, with columns %s',
  async (hasColumns) => {
    if (hasColumns) lowerThresholds();
    const { registry } = await holding({ numbers: [null, 7], texts: ['7'], lists: [[true]], mixed: [1, 1, 'a'] });
    for (const [mql, warning] of [
      ['from n:numbers where k = 8'],
      ['from n:numbers where k in ("7", 7) or k is null'],
      ['from n:mixed where k = b or k = 2'],
      ['from n:texts where k = null'],
      ['where k = "7"'],
      ['from n:numbers where k = "7"', /^k is compared with text.* as a number, without quotes, such as 7\.$/],
      ['from n:numbers where not k ~ "7"', /compared with text/],
      ['from n:texts where size > 0 and k > 6', /a number.* as text, in quotes, such as "7"\.$/],
      ['from n:numbers where k > $least', /^\$least was given no value/],
      ['from n:lists where k[any] = 1', /as a boolean/],
      ['from n:numbers where k = __HIVE_DEFAULT_PARTITION__', /write: k is null$/],
    ]) {
      const { warnings } = await registry.count(`files ${mql}`);
      expect(warnings, mql).toEqual(warning ? [expect.stringMatching(warning)] : []);
    }
  },
);

test('include_retired holds for its part of a query, and inside named queries', async () => {
  const { registry, sorted } = await holding({ a: [1, 2], b: [1, 2] });
  await registry.files.updateMany({ query: 'files where k = 1' }, { retired: true });
  await registry.files.update('b1', { parents: ['a0'] });
  await registry.queries.save({ namespace: 'n', name: 'b', source: 'files from n:b' });
  expect(await sorted('union((with include_retired = true files from n:a), files from n:b)')).toBe('a0 a1 b1');
  expect(await sorted('with include_retired = true [query n:b, parents(fids b1)]')).toBe('a0 b0 b1');
  expect((await registry.count('with include_retired = false files', { includeRetired: true })).count).toBe(2);
  await expect(registry.count('with include_retired = 1 files')).rejects.toThrow('true or false');
});

test("a random result's pages share a seed, with which it is listed and saved again", async () => {
  const { registry, ids, sorted } = await holding({ a: Array(90).fill(1) });
  const mql = 'filter randomize()(files) limit 60';
  const pages = [];
  const paged = await everyItem(async ({ cursor }) => {
    pages.push(await registry.page(mql, { cursor, limit: 25 }));
    return pages.at(-1);
  });
  const [{ seed }, picked] = [pages[0], paged.map(({ fid }) => fid)];
  expect(new Set(picked).size).toBe(60);
  expect(await ids(mql, { seed })).toEqual(picked);
  expect(await ids(mql)).not.toEqual(picked);
  expect(await registry.datasets.replaceFiles('n:a', { query: mql, seed })).toBe(60);
  expect(await sorted('files from n:a')).toBe(picked.sort().join(' '));
  await registry.datasets.update('n:a', { monotonic: true });
  await expect(registry.datasets.replaceFiles('n:a', { files: [] })).rejects.toThrow('monotonic');
});

test('a record is written alike by every way of reading it', async () => {
  const { registry } = await holding({ a: [1] });
  const checksums = { md5: '0'.repeat(32), adler32: '00000001' };
  await registry.files.declare([{ fid: 'x', did: 'n:x', size: 1, checksums, created_timestamp: 1_700_000_000 }]);
  const recent = jsonText(await registry.files.get('x'));
  const others = [
    ...(await listed(registry.query('fids x'))),
    await registry.files.get('x'),
    ...(await registry.files.getMany([...'abcdefghx'])),
    ...(await listed(registry.query('filter limit(1)(fids x)'))),
  ];
  expect(others.map(jsonText)).toEqual(Array(4).fill(recent));
  expect(recent).toContain('"created_timestamp":1700000000,');
});

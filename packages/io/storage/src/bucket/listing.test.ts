import { createHash } from 'node:crypto';
import { setImmediate as turn } from 'node:timers/promises';
import { Dice } from '@cadastre/testing/dice';
import { describe, expect, test } from 'vitest';
import { filesBelow } from './listing.ts';
import { LISTINGS_AT_ONCE } from './pager.ts';

const [FILES, PAGE] = [10_000, 25];
const PAGES = FILES / PAGE;

const md5 = (i) => createHash('md5').update(String(i)).digest('hex');
const day = (i) => new Date(1.5e12 + i * 864e5).toISOString().slice(0, 10);
const TREES = {
  numbered: (i) => `part-${String(i).padStart(7, '0')}`,
  hashed: md5,
  'one-file folders': (i) => `k=${i}/data`,
  days: (i) => `t/day=${day(i % 100)}/${md5(i)}`,
  deep: (i) => `${[...i.toString(3).padStart(9, '0')].join('/')}/f`,
  skewed: (i) => (i % 20 ? `m/big/day=${day(i % 300)}/h=${i % 7}/${i}` : `${['a', 'Z', 'zoo'][i % 3]}/${i}`),
};
const keysOf = (tree) => Array.from({ length: FILES }, (_, i) => TREES[tree](i)).sort();

/**
 * Lists keys that are in a server's order. Every request takes one round, or with dice some more, so that rounds stand for
 * latency without a clock.
 */
async function listed(keys, { enter, page = PAGE, rank = (key) => key, dice, change = (request) => request } = {}) {
  const ranks = keys.map(rank);
  const count = { requests: 0, rounds: 0, most: 0 };
  let [waiting, open, isDone] = [[], 0, false];
  const list = async (asked) => {
    count.requests++;
    count.most = Math.max(count.most, ++open);
    do await new Promise((resolve) => waiting.push(resolve));
    while (dice?.oneIn(2));
    open--;
    const { prefix, isOneLevel, token, after, limit = page } = change(asked);
    const from = rank(after ?? '');
    let i = token ? Number(token) : keys.findIndex((key, i) => ranks[i] > from && key.startsWith(prefix));
    const [objects, folders] = [[], []];
    while (keys[i]?.startsWith(prefix) && objects.length + folders.length < limit) {
      const folder = isOneLevel && keys[i].slice(0, keys[i].indexOf('/', prefix.length) + 1);
      if (!folder) objects.push({ key: keys[i++], bytes: 1 });
      else for (folders.push(folder); keys[i]?.startsWith(folder); ) i++;
    }
    return { objects, folders, next: keys[i]?.startsWith(prefix) ? String(i) : undefined };
  };
  const bucket = { startsAnywhere: true, words: {}, list, faultOf: () => ({ cause: 'other' }) };
  const listing = filesBelow(bucket, '', enter).finally(() => {
    isDone = true;
  });
  listing.catch(() => undefined);
  for (await turn(); !isDone; await turn()) {
    count.rounds++;
    for (const resolve of waiting.splice(0)) resolve();
  }
  return { paths: (await listing).map(({ path }) => path), ...count };
}

describe.each(Object.keys(TREES))('a tree of %s', (tree) => {
  const keys = keysOf(tree);

  test.each([
    ['whole', undefined, 1.5],
    ['folder by folder', () => true, 4],
  ])('is listed %s in order, in few rounds and with few more requests than pages', async (_, enter, most) => {
    const found = await listed(keys, { enter });
    expect(found.paths).toEqual(keys);
    expect(found.requests).toBeLessThan(most * PAGES);
    expect(found.rounds).toBeLessThan(PAGES / 2.5);
    expect(found.most).toBeLessThanOrEqual(LISTINGS_AT_ONCE);
  });
});

test('a tiny tree takes one request, or two folder by folder', async () => {
  const keys = ['a/1', 'a/b/2', 'c/3', 'd'];
  expect(await listed(keys)).toMatchObject({ paths: keys, requests: 1 });
  expect(await listed(keys, { enter: () => true })).toMatchObject({ paths: keys, requests: 2 });
});

test('declined folders are not paged through', async () => {
  const enter = (folder) => ['t', `t/day=${day(3)}`, `t/day=${day(90)}`].includes(folder);
  const { paths, requests } = await listed(keysOf('days'), { enter });
  expect(paths).toHaveLength(200);
  expect(requests).toBeLessThan(40);
});

const refusing = (request) => (request.after ? expect.fail('refused') : request);

test.each([
  ['ignores', (request) => ({ ...request, after: undefined })],
  ['refuses', refusing],
])('a server that %s where to start is paged through', async (_, change) => {
  const { paths, requests } = await listed(keysOf('hashed'), { change });
  expect(paths).toEqual(keysOf('hashed'));
  expect(requests).toBeLessThan(PAGES + 5);
});

test('a page that fails fails the listing', async () => {
  const change = (request) => (request.token > FILES / 2 ? expect.fail('broken') : request);
  await expect(listed(keysOf('hashed'), { change })).rejects.toThrow('other');
});

test('any keys, in any order of a server and of its answers, are each listed once', async () => {
  // The second is how a hierarchical namespace sorts.
  const orders = [(key) => key, (key) => key.replaceAll('/', '\0'), (key) => key.replace(/[0-9]/g, (n) => 9 - n)];
  for (let seed = 1; seed <= 30; seed++) {
    const [dice, rank] = [new Dice(seed), orders[seed % 3]];
    const key = () => Array.from({ length: 1 + dice.below(6) }, () => dice.pick([...'019az.-//é😀'])).join('');
    const all = [...new Set(Array.from({ length: 300 }, key))].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
    const files = all.filter((one) => !one.endsWith('/'));
    const change = (request) => (request.after?.isWellFormed() === false ? expect.fail('half a character') : request);
    const options = { page: 1 + dice.below(9), rank, dice, change };
    expect((await listed(all, options)).paths).toEqual(files);
    const { paths } = await listed(all, { ...options, enter: (folder) => !folder.endsWith('9') });
    expect(paths).toEqual(files.filter((one) => !one.includes('9/')).sort());
  }
});

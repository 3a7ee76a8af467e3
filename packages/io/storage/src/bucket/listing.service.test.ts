import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { STORE_NAMES, useStores } from '@cadastre/testing/object-stores';
import pMap from 'p-map';
import { describe, expect, test } from 'vitest';
import { openStorage } from '../schemes.ts';
import { filesBelow } from './listing.ts';
import { LISTINGS_AT_ONCE } from './pager.ts';

const stores = useStores();
const PAGE = 5;

const md5 = (i) => createHash('md5').update(String(i)).digest('hex');
const ODD = ['a', 'a b', 'a-b', 'a.b', 'a0', 'Z', 'é', '東京', 'k=1', 'k=10', 'k=1+1'];

/** One tree with a flat, a deep and a skewed part, and with names that servers sort in different ways. */
const KEYS = Array.from({ length: 60 }, (_, i) => [
  `flat/${md5(i)}`,
  `deep/${[...i.toString(2).padStart(6, '0')].join('/')}/f`,
  `one/k=${i}/f`,
  `odd/${ODD[i % ODD.length]}${i % 3 ? '/' : '.'}${i}`,
]).flat();

describe.each(STORE_NAMES)('%s', (name) => {
  test('with latency, ranges are listed at once, and give what paging does', async () => {
    const [{ url, put, relay }, root] = [stores[name], `${randomUUID()}/`];
    await pMap(KEYS, (key) => put(root + key, Buffer.from('x')), { concurrency: 8 });
    const { bucket } = await openStorage(url);
    const withPages = (more) =>
      Object.assign(Object.create(bucket, Object.getOwnPropertyDescriptors(more)), {
        list: (request) => bucket.list({ limit: PAGE, ...request }),
      });
    const pathsOf = async (more, enter) => (await filesBelow(withPages(more), root, enter)).map(({ path }) => path);
    const pages = relay.intercept();
    const paged = await pathsOf({ startsAnywhere: false });
    expect(paged.toSorted()).toEqual(KEYS.toSorted());

    let [open, most] = [0, 0];
    const seen = relay.intercept(async () => {
      most = Math.max(most, ++open);
      await sleep(100);
      open--;
    });
    expect(await pathsOf({})).toEqual(paged);
    expect(most).toBeGreaterThan(3);
    expect(most).toBeLessThanOrEqual(LISTINGS_AT_ONCE);
    expect(seen.length).toBeLessThan(2 * pages.length);
    const isKept = (path) => !/^one\/k=1|^deep\/0\/1/.test(path);
    expect(await pathsOf({}, isKept)).toEqual(paged.filter(isKept).sort());
  });
});

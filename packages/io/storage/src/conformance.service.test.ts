import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, tempFolder, writeFiles } from '@cadastre/testing';
import { STORE_NAMES, useStores } from '@cadastre/testing/object-stores';
import pMap from 'p-map';
import { describe, expect, test } from 'vitest';
import { withLease } from './cache/lease.ts';
import { sha256Of } from './checksum.ts';
import { openStorage } from './schemes.ts';
import { MissingError } from './storage.ts';

const stores = useStores();

const sha256 = (content) => createHash('sha256').update(content).digest('hex');
const pathsOf = ({ files }) => files.map(({ path }) => path).sort();

describe.each(['disk', ...STORE_NAMES])('%s', (name) => {
  /** A new location, with files that were put there by other means. */
  async function storageWith(files = {}) {
    const [store, prefix] = [stores[name], randomUUID()];
    const root = store?.url ?? tempFolder();
    const entries = Object.entries({ ...files, '../-beside/a': 'x' }).map(([path, content]) => [
      `${prefix}/${path}`.replace('/../', ''),
      content,
    ]);
    if (store) await pMap(entries, ([key, content]) => store.put(key, content), { concurrency: 8 });
    else await writeFiles(root, Object.fromEntries(entries));
    return openStorage(`${root}/${prefix}`);
  }
  const sourceWith = async (content) => join(await folderWith({ source: content }), 'source');

  test('a location with nothing in it is missing', async () => {
    const storage = await storageWith();
    await expect(storage.list()).rejects.toBeInstanceOf(MissingError);
    await expect(storage.list(() => true)).rejects.toBeInstanceOf(MissingError);
    expect([await storage.exists(), await storage.stat('a'), await storage.readText('a')]).toEqual([
      false,
      undefined,
      undefined,
    ]);
  });

  test('files with awkward names are listed, found, read and copied', async () => {
    const paths = ['a b+c.csv', 'k=a%2Fb/0', 'k=Köln & 東京/#1?.x', "q/it's;=@:,.txt"].sort();
    const storage = await storageWith(Object.fromEntries(paths.map((path) => [path, `<${path}>`])));
    const listing = await storage.list();
    expect([pathsOf(listing), await storage.exists()]).toEqual([paths, true]);
    const copies = await withLease((lease) => storage.localPaths(listing.files, lease));
    for (const [i, file] of listing.files.entries()) {
      expect(await storage.stat(file.path)).toEqual({ ...file, stamp: expect.any(String) });
      expect((await storage.stat(file.path)).stamp).toBe(file.stamp);
      expect(String(Buffer.from(await storage.read(file.path, 1, file.bytes - 1)))).toBe(file.path);
      expect(readFileSync(copies[i], 'utf8')).toBe(`<${file.path}>`);
    }
    expect(await storage.stat('q')).toBeUndefined();
    expect(await storage.read(paths[0], 3, 3)).toHaveLength(0);
    await expect(storage.read(paths[0], 3, 300)).rejects.toThrow('it changed');
  });

  test('a listing leaves out the folders that are declined', async () => {
    const storage = await storageWith({ top: '1', 'a/b/1': '1', 'a/c/1': '1', 'd/1': '1' });
    const asked = [];
    const listing = await storage.list((folder) => asked.push(folder) > 0 && !['a/c', 'd'].includes(folder));
    expect([pathsOf(listing), asked.sort()]).toEqual([
      ['a/b/1', 'top'],
      ['a', 'a/b', 'a/c', 'd'],
    ]);
    expect((await (await storageWith({ 'a/1': '1' })).list(() => false)).files).toEqual([]);
  });

  test.each([0, 5, 17_000_000])('a file of %i bytes is written, replaced and removed', async (size) => {
    const [storage, content] = [await storageWith({ 'k=1/a': 'before' }), randomBytes(size)];
    const before = await storage.stat('k=1/a');
    await withLease((lease) => storage.localPaths([before], lease));
    await storage.write('k=1/a', await sourceWith(content), sha256(content));
    const file = await storage.stat('k=1/a');
    expect([file.bytes, await sha256Of(storage, file)]).toEqual([size, sha256(content)]);
    expect(file.stamp).not.toBe(before.stamp);
    const [copy] = await withLease((lease) => storage.localPaths([file], lease));
    expect(sha256(readFileSync(copy))).toBe(sha256(content));
    await storage.remove('k=1/a');
    await storage.remove('k=1/a');
    expect(await storage.stat('k=1/a')).toBeUndefined();
  });

  test('of several writers that replace one text, exactly one succeeds', async () => {
    const storage = await storageWith();
    let tag;
    for (const round of ['first', 'zwölfte']) {
      const texts = [1, 2, 3, 4].map((n) => `${round} ${n}`);
      const wins = await Promise.all(texts.map((text) => storage.replaceText('_h/versions.json', text, tag)));
      const now = await storage.readText('_h/versions.json');
      expect(texts.filter((_, i) => wins[i])).toEqual([now.text]);
      expect(await storage.replaceText('_h/versions.json', 'late', tag)).toBe(false);
      tag = now.tag;
    }
    await storage.remove('_h/versions.json');
    expect(await storage.replaceText('_h/versions.json', 'late', tag)).toBe(false);
  });

  test('staged files are committed', async () => {
    const storage = await storageWith();
    const scratch = await storage.stage();
    const staged = await writeFiles(scratch.pathOf('table'), { 'k=1/a': '1', 'k=2/a': '2' });
    await storage.commit(staged, ['k=1/a', 'k=2/a']);
    scratch.remove();
    expect(pathsOf(await storage.list())).toEqual(['k=1/a', 'k=2/a']);
  });
});

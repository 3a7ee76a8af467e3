import { cpSync } from 'node:fs';
import { jsonText, parseJson } from '@cadastre/core/json';
import { read } from '@cadastre/database/database';
import { openDuckDB } from '@cadastre/database/duckdb';
import { tempFolder } from '@cadastre/testing';
import { listed } from '@cadastre/testing/mql-cases';
import { newRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';
import { INTAKE } from './intake.ts';

const file = (i, parents = []) => ({
  fid: `f${i}`,
  did: `n:name${i}`,
  size: 2n ** 53n + BigInt(i),
  checksums: { md5: '0'.repeat(32), adler32: '0a1b2c3d' },
  metadata: parseJson(`{"a.n":${i},"a.float":2.0,"a.list":["it's ${i % 2}"]}`),
  parents,
});

/** A registry whose only file, `f0`, has made the keys known. */
async function site() {
  const root = tempFolder();
  const registry = await newRegistry({}, root);
  await registry.namespaces.create({ name: 'n' });
  for (const name of ['d', 'e']) await registry.datasets.create({ namespace: 'n', name });
  await registry.files.declare([file(0)], { dataset: 'n:d' });
  return { root, registry };
}

/** The files as a crash would leave them. */
function crashed(root) {
  const copy = tempFolder();
  cpSync(root, copy, { recursive: true });
  return copy;
}

async function declarationsInIntake(root) {
  const database = await openDuckDB(`${crashed(root)}/.cadastre/registry.duckdb`);
  return (await read(database, (session) => session.rows('FROM intake')).finally(() => database.close())).length;
}

async function declareFive(registry) {
  await registry.files.declare([file(1, ['f0', 'n:name0'])], { dataset: 'n:d' });
  await registry.files.declare([file(3, ['f2', 'f1']), file(2, ['n:name1', 'f0'])], { dataset: 'n:e' });
  await registry.files.declare([file(4), file(5, ['f3'])]);
}

test('look-ups and counts are the same before the intake is stored and after, and do not store it', async () => {
  const { root, registry } = await site();
  await declareFive(registry);
  const counted = [
    'files',
    'files from n:d',
    'files from n:d, n:e where a.n >= 1 and a.float = 2',
    `files where a.list[any] in ("it's 1", "other") and not a.n = 3`,
    'files where name = "name2" or id = "f5" or a.missing present',
    'union(fids f1, f9, files n:name4) order by a.n',
    'join(files from n:e, files where a.n > 2)',
    'files - files from n:e',
  ];
  const specs = ['f3', 'n:name0', 'n:name3', 'f1', 'f9', 'f2', 'f5'];
  const answers = () =>
    Promise.all([
      ...counted.map((mql) => registry.count(mql)),
      ...[{}, { metadata: true }, { provenance: true, datasets: true }].map((detail) =>
        registry.files.getMany(specs, detail),
      ),
      listed(registry.query('files where a.n < 1')),
    ]);
  const before = await answers();
  expect(before.slice(0, counted.length).map(({ count }) => count)).toEqual([6, 2, 3, 2, 2, 2, 1, 4]);
  expect(jsonText((await registry.files.get('f1', { metadata: true })).metadata)).toContain('"a.float":2.0');
  expect(await declarationsInIntake(root)).toBe(3);
  await registry.audit();
  expect(await declarationsInIntake(root)).toBe(0);
  expect(await answers()).toEqual(before);
});

test.each([
  ['relatives', async (r) => (await r.count('children(fids f0)')).count, 2],
  ['a pattern', async (r) => (await r.count('files where name ~ "e[12]"')).count, 2],
  ['a limit', async (r) => (await r.count('files limit 4')).count, 4],
  ['a list of files', async (r) => (await listed(r.query('files from n:e'))).length, 2],
  ['provenance', async (r) => (await listed(r.query('fids f0', { provenance: true })))[0].children.length, 2],
  ['a count of members', async (r) => (await r.count('files from n:d having file_count = 2')).count, 2],
  ["a key's range", async (r) => (await r.keys.range('a.n')).max, 5],
])('a read of %s sees what was in the intake', async (_, answer, expected) => {
  const { registry } = await site();
  await declareFive(registry);
  expect(await answer(registry)).toBe(expected);
});

test('a new key is known at once', async () => {
  const { registry } = await site();
  await registry.files.declare([{ ...file(1), metadata: { 'a.new': 1 } }]);
  expect((await registry.keys.list()).items).toContain('a.new');
});

test('the intake outlasts a crash, and does not grow past its limit', async () => {
  const { root, registry } = await site();
  const declarations = INTAKE.files / INTAKE.atOnce + 3;
  for (let i = 0; i < declarations; i++) {
    const files = Array.from({ length: INTAKE.atOnce }, (_, j) => file(1 + i * INTAKE.atOnce + j, ['f0']));
    await registry.files.declare(files, { dataset: 'n:e' });
  }
  expect(await declarationsInIntake(root)).toBe(2);
  const next = await newRegistry({}, crashed(root));
  await next.files.declare([file(9999, ['f0'])], { dataset: 'n:e' });
  const expected = declarations * INTAKE.atOnce + 1;
  expect((await next.count('join(children(fids f0), files from n:e)')).count).toBe(expected);
  expect((await next.datasets.get('n:e')).file_count).toBe(expected);
});

test('a count beside declarations and other writes has each acknowledged file once', async () => {
  const { registry } = await site();
  let [begun, acknowledged] = [0, 0];
  const write = async () => {
    while (begun < 40) {
      await registry.files.declare([file(++begun)], { dataset: 'n:e' });
      if (++acknowledged % 4 === 0) await registry.datasets.update('n:d', { description: String(begun) });
    }
  };
  const count = async () => {
    while (acknowledged < 40) {
      const least = acknowledged;
      const { count } = await registry.count('files from n:e');
      expect([count >= least, count <= begun]).toEqual([true, true]);
    }
  };
  await Promise.all([write(), count(), count(), count()]);
});

import { jsonText, parseJson } from '@cadastre/core/json';
import { openDuckDB } from '@cadastre/database/duckdb';
import { tempFolder } from '@cadastre/testing';
import { listed } from '@cadastre/testing/mql-cases';
import { newRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';

const METADATA = '{"a.big":18446744073709551615,"a.float":2.0}';

/** A registry whose files were declared one at a time. Each is the child of the one before. */
async function afterDeclaring(count, root) {
  const registry = await newRegistry({}, root);
  await registry.namespaces.create({ name: 'n' });
  await registry.datasets.create({ namespace: 'n', name: 'd' });
  const declare = (i, more = {}) =>
    registry.files.declare(
      [
        {
          fid: `f${i}`,
          did: `n:name${i}`,
          size: 1,
          metadata: parseJson(METADATA),
          parents: i ? [`n:name${i - 1}`] : [],
          ...more,
        },
      ],
      { dataset: 'n:d' },
    );
  for (let i = 0; i < count; i++) await declare(i);
  return { registry, declare };
}

async function expectWhole(registry, count) {
  expect((await registry.count('files from n:d where a.float = 2')).count).toBe(count);
  expect((await registry.count('descendants(fids f0)')).count).toBe(count - 1);
  expect((await registry.datasets.get('n:d')).file_count).toBe(count);
  expect(jsonText((await registry.files.get(`f${count - 1}`, { metadata: true })).metadata)).toBe(METADATA);
  expect((await registry.audit({ limit: 1000 })).items.filter(({ action }) => action === 'files.declare')).toHaveLength(
    count,
  );
}

test('declarations are there for the next process, once', async () => {
  const root = tempFolder();
  await (await afterDeclaring(5, root)).registry.close();
  const next = await newRegistry({}, root);
  await expect(next.files.declare([{ did: 'n:name4', size: 1 }])).rejects.toMatchObject({ reason: 'exists' });
  await next.close();
  await expectWhole(await newRegistry({}, root), 5);
});

test('declarations that release 0.1 left in the intake table are stored when it is opened, once', async () => {
  const root = tempFolder();
  await (await afterDeclaring(1, root)).registry.close();
  const queued = (i) => [
    `{"files":[{"fid":"f${i}","namespace":"n","name":"name${i}","size":1,"checksums":{},"creator":null,
      "created_timestamp":${i},"updated_by":null,"updated_timestamp":${i},"retired":false,"retired_by":null,
      "retired_timestamp":null,"metadata":${METADATA},"no":${i + 1}}],
      "links":[[${i},${i + 1}]],"dataset":1,"audit":[${i},null,"files.declare","n:d","{}"]}`,
  ];
  const database = await openDuckDB(`${root}/.cadastre/registry.duckdb`);
  await database.write((transaction) => transaction.insert('intake', [queued(1), queued(2)]));
  await database.close();
  const next = await newRegistry({}, root);
  await expectWhole(next, 3);
  await next.files.declare([{ fid: 'f3', did: 'n:name3', size: 1, metadata: parseJson(METADATA), parents: ['f2'] }], {
    dataset: 'n:d',
  });
  await next.close();
  await expectWhole(await newRegistry({}, root), 4);
});

test('a declared name or id is taken, and what the caller changes later is not stored', async () => {
  const { registry, declare } = await afterDeclaring(3);
  for (const more of [{ fid: 'f2' }, { did: 'n:name2', parents: [] }])
    await expect(declare(3, more)).rejects.toMatchObject({ reason: 'exists' });
  const metadata = parseJson(METADATA);
  await declare(3, { metadata });
  metadata['a.float'] = 3;
  await expectWhole(registry, 4);
});

test('another write sees the declarations, and the next declaration sees that write', async () => {
  const { registry, declare } = await afterDeclaring(3);
  expect(await registry.datasets.removeFiles('n:d', { query: 'fids f2' })).toBe(1);
  await registry.datasets.update('n:d', { frozen: true });
  for (const i of [3, 4]) await expect(declare(i)).rejects.toMatchObject({ reason: 'locked' });
});

test('concurrent declarations each see themselves', async () => {
  const { registry, declare } = await afterDeclaring(20);
  await Promise.all(
    Array.from({ length: 20 }, async (_, i) => {
      await declare(20 + i, { parents: ['f0'] });
      expect(await listed(registry.query(`fids f${20 + i}`))).toHaveLength(1);
    }),
  );
  await expectWhole(registry, 40);
});

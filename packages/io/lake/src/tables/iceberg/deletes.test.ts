import { readFileSync, writeFileSync } from 'node:fs';
import { Dice } from '@cadastre/testing/dice';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

const fields = ['id', 'p', 'a', 'b'].map((name, i) => ({ id: i + 1, name, type: 'int' }));
const specs = [[], [[2, 'identity', 'int']]];
const uriOf = (path) => `s3://elsewhere/t/${path}`;
const selectOf = (rows) =>
  rows
    .map((row) => `SELECT ${Object.entries(row).map(([name, value]) => `${value}::INT AS ${name}`)}`)
    .join(' UNION ALL ');
const positionsOf = (pairs) =>
  pairs.map(([path, pos]) => `SELECT '${uriOf(path)}' AS file_path, ${pos}::BIGINT AS pos`).join(' UNION ALL ');

/** A file of any kind, in any partition and with any sequence number, whether or not a writer would make it so. */
function anyFile(dice, earlier) {
  const [number, data] = [earlier.length, earlier.filter(({ rows }) => rows)];
  const spec = dice.oneIn(4) ? 0 : 1;
  const common = {
    path: `data/${number}.parquet`,
    spec,
    partition: spec ? [dice.pick([0, null])] : [],
    sequence: 1 + dice.below(4),
  };
  const value = () => dice.pick([0, 1, 2, null]);
  const kind = data.length < 3 ? 'data' : dice.pick(['data', 'equality', 'positions', 'vector']);
  const target = dice.pick(data);
  if (kind === 'equality') {
    const names = dice.pick([['a'], ['a', 'b'], ['p', 'b']]);
    const keys = [0, 1].map(() => Object.fromEntries(names.map((name) => [name, value()])));
    return {
      ...common,
      keys,
      select: selectOf(keys),
      deletes: names.map((name) => fields.find((one) => one.name === name).id),
    };
  }
  if (kind === 'positions') {
    const pairs = [target, target, dice.pick(data)].map(({ path }) => [path, dice.below(6)]);
    return { ...common, pairs, select: positionsOf(pairs), deletes: 'positions' };
  }
  if (kind === 'vector' && !earlier.some(({ vector }) => vector?.[0] === target.path)) {
    const vector = [target.path, [...new Set([dice.below(5), dice.below(5)])]];
    return { ...common, path: `data/${number}.puffin`, spec: target.spec, partition: target.partition, vector };
  }
  const rows = [0, 1, 2, 3, 4].map((i) => ({
    id: number * 10 + i,
    p: spec ? common.partition[0] : value(),
    a: value(),
    b: value(),
  }));
  // A file need not hold the column that it is partitioned by.
  const stored = spec && dice.oneIn(2) ? rows.map(({ p, ...rest }) => rest) : rows;
  return { ...common, rows, select: selectOf(stored) };
}

/** The specification's rules, row by row. */
function liveRows(files) {
  const together = (a, b) => a.spec === b.spec && a.partition[0] === b.partition[0];
  return files.flatMap((file) => {
    const vector = files.find((one) => one.vector?.[0] === file.path && one.sequence >= file.sequence);
    const isDeleted = (row, position) =>
      files.some((one) => {
        if (one.keys)
          return (
            one.sequence > file.sequence &&
            (one.spec === 0 || together(one, file)) &&
            one.keys.some((key) => Object.keys(key).every((name) => key[name] === row[name]))
          );
        if (vector) return vector.vector[1].includes(position);
        return (
          one.sequence >= file.sequence &&
          together(one, file) &&
          one.pairs?.some(([path, pos]) => path === file.path && pos === position)
        );
      });
    return (file.rows ?? []).filter((row, position) => !isDeleted(row, position));
  });
}

test.each([1, 2, 3, 4, 5, 6])(
  'generated deletes leave the rows that the specification does, commit after commit (%i)',
  async (seed) => {
    const [dice, lake, files] = [new Dice(seed + Number(process.env.SEED ?? 0)), new TestLake(), []];
    for (const version of [1, 2, 3]) {
      for (let i = 0; i < 7; i++) files.push(anyFile(dice, files));
      // Manifests may list the same files in another order.
      files.reverse();
      await writeIceberg(lake.path('t'), { fields, specs, files, name: `v${version}.metadata.json` });
      const expected = liveRows(files).sort((a, b) => a.id - b.id);
      expect(await lake.scan()).toMatchObject({ failed: 0, assets: [{ rows: expected.length }] });
      expect(await lake.sql('FROM t ORDER BY id')).toEqual(expected);
      expect(await lake.sql('FROM t WHERE p = 0 ORDER BY id')).toEqual(expected.filter(({ p }) => p === 0));
      expect(await lake.rows('SELECT count(*) FROM t')).toEqual([[expected.length]]);
    }
    expect(liveRows(files).length).toBeLessThan(files.flatMap(({ rows = [] }) => rows).length);
  },
);

test('equality deletes compare a field inside a struct, a column that was dropped, and one that was added', async () => {
  const struct = {
    id: 2,
    name: 's',
    type: { type: 'struct', fields: ['x', 'y'].map((name, i) => ({ id: 3 + i, name, type: 'int' })) },
  };
  const [dropped, added] = [
    { id: 5, name: 'old', type: 'int' },
    { id: 6, name: 'new', type: 'long', 'initial-default': 7 },
  ];
  const now = [fields[0], struct, added];
  const deletes = (name, select, ids, ...compared) => ({
    path: `data/${name}.parquet`,
    select,
    ids,
    deletes: compared,
    sequence: 2,
  });
  const lake = new TestLake();
  await writeIceberg(lake.path('t'), {
    fields: now,
    metadata: {
      schemas: [
        { 'schema-id': 1, fields: [dropped] },
        { 'schema-id': 0, fields: now },
      ],
    },
    files: [
      {
        path: 'data/a.parquet',
        select: 'SELECT range::INT AS id, CASE WHEN id > 0 THEN {x: 0, y: id} END AS s, id AS old FROM range(6)',
        ids: '{id: 1, s: {__duckdb_field_id: 2, x: 3, y: 4}, old: 5}',
      },
      deletes('nested', 'SELECT {y: unnest([1, NULL])} AS s', '{s: {__duckdb_field_id: 2, y: 4}}', 4),
      deletes('dropped', 'SELECT 2 AS old, 5 AS id', '{old: 5, id: 1}', 5),
      deletes('added', 'SELECT unnest([3, 4]) AS id, unnest([7, NULL]) AS new', '{id: 1, new: 6}', 1, 6),
    ],
  });
  expect((await lake.scan()).assets).toMatchObject([{ rows: 2 }]);
  expect(await lake.rows('SELECT id FROM t ORDER BY id')).toEqual([[4], [5]]);
});

test('deleting other rows, as many as before, is drift, and a damaged vector stops the query', async () => {
  const lake = new TestLake();
  const data = { path: 'data/a.parquet', select: 'SELECT range::INT AS id FROM range(300000)' };
  const commit = (version, positions) =>
    writeIceberg(lake.path('t'), {
      fields,
      files: [data, { path: `data/${version}.puffin`, vector: [data.path, positions] }],
      name: `v${version}.metadata.json`,
    });
  await commit(1, [0, 299_999]);
  await lake.scan();
  expect(await lake.rows('SELECT min(id), max(id), count(*) FROM t')).toEqual([[1, 299_998, 299_998]]);
  await commit(2, [0, 200_000]);
  expect((await lake.drift()).stale).toMatchObject([{ files: { changed: [data.path] } }]);
  // The row groups before these are skipped, which must not shift the positions.
  expect(await lake.rows('SELECT id FROM t WHERE id BETWEEN 200000 AND 200001')).toEqual([[200_001]]);

  const bytes = readFileSync(lake.path('t/data/2.puffin'));
  bytes[bytes.length - 6] ^= 1;
  writeFileSync(lake.path('t/data/2.puffin'), bytes);
  await expect(lake.rows('SELECT count(*) FROM t')).rejects.toThrow('its deletion vector in data/2.puffin is damaged');
});

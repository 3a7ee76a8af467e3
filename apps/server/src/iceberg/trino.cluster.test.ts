import { join } from 'node:path';
import { cadastre, parquet, tempFolder, writeFiles } from '@cadastre/testing';
import { documented } from '@cadastre/testing/documented';
import { expectSameRows, rowTexts, SERVED, STOCK_VERSIONS, servedMesh } from '@cadastre/testing/served-mesh';
import { startServer } from '@cadastre/testing/server';
import { useTrino } from '@cadastre/testing/trino-workspace';
import { TrinoClient } from '@cadastre/trino/client';
import { trinoSettings } from '@cadastre/trino/settings';
import { expect, inject, test } from 'vitest';

test('Trino reads the rows that sql gives, also under conditions and in earlier versions', async () => {
  const root = await servedMesh();
  const { workspace } = await startServer({ root, port: inject('trino').catalogPort });
  const [schema, copies] = [useTrino(workspace), tempFolder()];
  const trino = new TrinoClient(trinoSettings(workspace));
  await trino.texts(`CREATE SCHEMA iceberg.${schema}`);
  await trino.texts(`CREATE TABLE iceberg.${schema}.real WITH (location = 'file://${root}/lake/real', format = 'PARQUET')
    AS SELECT n AS id FROM UNNEST(sequence(1, 9)) t(n)`);
  await trino.texts(`DELETE FROM iceberg.${schema}.real WHERE id % 2 = 0`);
  await writeFiles(join(root, 'lake'), { 'orders/a.parquet': parquet('SELECT 1 AS id') });
  await cadastre(root, 'scan', 'lake');

  const tables = {
    ...SERVED,
    maybe: { 'open = false': 1, 'open IS NULL': 1 },
    monthly: { "placed < TIMESTAMP '1970-01-01 00:00:00'": 1, "placed >= TIMESTAMP '2024-02-29 23:00:00'": 1 },
    real: { 'id < 4': 1 },
  };
  for (const [i, [name, conditions]] of Object.entries(tables).entries()) {
    const table = `cadastre.mesh."${name}"`;
    const copy = `iceberg.${schema}.copy${i} WITH (location = 'file://${copies}/${i}', format = 'PARQUET')`;
    await trino.texts(`CREATE TABLE ${copy} AS SELECT * FROM ${table}`);
    expect(await expectSameRows(root, name, `${copies}/${i}/data/*.parquet`)).toBeGreaterThan(0);
    for (const where of Object.keys(conditions)) {
      const ids = await trino.texts(`SELECT id FROM ${table} WHERE ${where}`);
      const expected = await rowTexts(root, `SELECT id AS id FROM "${name}" WHERE ${where}`);
      expect.soft(ids.map(([id]) => `{'id': ${id}}`).sort(), `${name}: ${where}`).toEqual(expected.sort());
    }
  }

  for (const [i, ids] of STOCK_VERSIONS.entries()) {
    const rows = await trino.texts(
      `SELECT id, shelf FROM cadastre.mesh.stock FOR VERSION AS OF 'version-${i + 1}' ORDER BY 1`,
    );
    expect(rows).toEqual(ids.map((id) => [String(id), `s/${id}`]));
  }
  const justNow = "(current_timestamp - INTERVAL '1' SECOND)";
  expect(await trino.texts(`SELECT count(*) FROM cadastre.mesh.stock FOR TIMESTAMP AS OF ${justNow}`)).toEqual([['3']]);
  expect((await trino.texts('SHOW TABLES FROM cadastre.mesh')).flat()).toEqual(
    expect.arrayContaining(['orders', 'units']),
  );
  expect(await trino.texts(documented('sql')[0])).toEqual([['1']]);
  await expect(trino.texts('DROP TABLE cadastre.mesh.orders')).rejects.toThrow();
  await expect(trino.texts('INSERT INTO cadastre.mesh.orders VALUES 2')).rejects.toThrow();
  expect(await trino.texts('SELECT count(*) FROM cadastre.mesh.orders')).toEqual([['1']]);
});

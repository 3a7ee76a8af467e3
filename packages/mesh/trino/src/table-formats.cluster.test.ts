import { scan } from '@cadastre/catalog/scan/scan';
import { Dice } from '@cadastre/testing/dice';
import { TestLake } from '@cadastre/testing/lake';
import { useTrino } from '@cadastre/testing/trino-workspace';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { TrinoClient } from './client.ts';
import { queryTrino } from './session.ts';
import { trinoSettings } from './settings.ts';
import { syncEngine } from './sync.ts';

const COLUMNS = {
  id: 'n',
  small: 'CAST(n % 7 - 3 AS integer)',
  text: "element_at(ARRAY['a b', 'a/b', '50%', NULL], 1 + n % 4)",
  price: 'CAST(n * 0.37 - 5 AS decimal(9, 2))',
  placed: "TIMESTAMP '1969-12-31 22:00:00.000001' + (n % 5) * INTERVAL '11' HOUR",
  day: "DATE '2024-02-28' + (n % 3) * INTERVAL '1' DAY",
  point: 'CAST(ROW(n, n % 2) AS ROW(x integer, y integer))',
};

const FORMATS = {
  iceberg: {
    properties: [
      "format = 'PARQUET', partitioning = ARRAY['bucket(text, 2)', 'hour(placed)']",
      "format = 'PARQUET', partitioning = ARRAY['truncate(small, 3)', 'month(day)']",
    ],
    changes: [
      ["SET PROPERTIES partitioning = ARRAY['text', 'bucket(price, 2)']"],
      ['ALTER COLUMN small SET DATA TYPE bigint'],
      ['DROP COLUMN point.y', 'ADD COLUMN point.y integer'],
    ],
  },
  delta: {
    properties: ["column_mapping_mode = 'name'", "partitioned_by = ARRAY['day'], column_mapping_mode = 'id'"],
    changes: [
      ['RENAME COLUMN price TO cost', 'ADD COLUMN price decimal(9, 2)'],
      ['DROP COLUMN small', 'ADD COLUMN small integer', 'ADD COLUMN later date'],
      [],
    ],
  },
};

const CONDITIONS = [
  'true',
  "text = 'a/b'",
  'text IS NULL',
  'small < 0',
  'price = 2.40',
  "placed < TIMESTAMP '1970-01-01 00:00:00'",
  "day >= DATE '2024-03-01'",
];

test.each(Object.keys(FORMATS))(
  '%s tables that Trino changed have the rows that it reads, and are never registered as Hive',
  async (format) => {
    const lake = new TestLake();
    await lake.write({ README: '' });
    const schema = useTrino(lake.workspace);
    const client = new TrinoClient(trinoSettings(lake.workspace));
    await client.texts(`CREATE SCHEMA ${format}.${schema}`);
    const { properties, changes } = FORMATS[format];
    const root = format === 'delta' ? `s3://lake/${schema}` : `file://${lake.root}`;
    for (const [name, value] of Object.entries(inject('s3'))) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    // With a time that has no zone, this Trino leaves column mapping out of the table's protocol.
    const columns = Object.entries(COLUMNS).filter(([name]) => format === 'iceberg' || name !== 'placed');
    const rowsOf = (from) =>
      `SELECT ${columns.map(([name, sql]) => `${sql} AS ${name}`)} FROM UNNEST(sequence(${from}, ${from + 29})) t(n)`;

    for (const [seed, given] of properties.entries()) {
      const [dice, table] = [new Dice(seed + Number(process.env.SEED ?? 1)), `${format}.${schema}.t${seed}`];
      await client.texts(
        `CREATE TABLE ${table} COMMENT 'From Trino' WITH (location = '${root}/t${seed}', ${given}) AS ${rowsOf(0)}`,
      );
      for (const [step, alterations] of changes.entries()) {
        const some = `id % ${5 + dice.below(4)} = ${dice.below(5)}`;
        await client.texts(
          step % 2
            ? `UPDATE ${table} SET id = id + 1000, text = 'a/b' WHERE ${some}`
            : `DELETE FROM ${table} WHERE ${some}`,
        );
        for (const alteration of alterations) await client.texts(`ALTER TABLE ${table} ${alteration}`);
        if (step < 2)
          await client.texts(`INSERT INTO ${table} (${columns.map(([name]) => name)}) ${rowsOf(100 + step * 100)}`);
      }
    }

    const report = await scan(lake.workspace, root.replace('file://', ''));
    expect(report).toMatchObject({
      failed: 0,
      refused: [],
      assets: properties.map(() => ({ format, description: 'From Trino' })),
    });
    for (const entry of report.assets) {
      const texts = entry.columns
        .flatMap(({ name }) => (name === 'point' ? ['point.x', 'point.y'] : name))
        .map((name) => `CAST(${name} AS varchar)`);
      for (const condition of CONDITIONS.filter((one) => format === 'iceberg' || !one.startsWith('placed'))) {
        const select = (table) =>
          `SELECT ${texts.map((sql, i) => `${sql} AS c${i}`)} FROM ${table} WHERE ${condition} ORDER BY id`;
        const expected = await client.texts(select(`${format}.${schema}.${entry.name}`));
        expect(await lake.rows(select(entry.name)), `${entry.name}: ${condition}`).toEqual(expected);
        if (condition === 'true') expect(entry.rows).toBe(expected.length);
      }
      if (format === 'iceberg')
        expect(lake.catalog.surveyOf(entry).files.some(({ deletes }) => deletes?.positions)).toBe(true);
    }

    const refusal = new RegExp(`it is an? ${format} table`, 'i');
    expect(await syncEngine(lake.catalog)).toMatchObject({
      tables: [],
      refused: properties.map(() => ({ reason: expect.stringMatching(refusal) })),
    });
    await expect(queryTrino(lake.catalog, 'SELECT * FROM t0')).rejects.toThrow(refusal);
  },
);

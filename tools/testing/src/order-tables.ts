import { statSync } from 'node:fs';
import { join } from 'node:path';
import { bitmapOf, framedBitmap } from './deletion-vector.ts';
import { writeIceberg } from './iceberg.ts';
import { parquet, writeFiles } from './index.ts';

export const DESCRIPTION = 'Confirmed purchases';
export const COMMENT = 'Gross, in cents';

const REGIONS = ['east', 'north', 'west'];

/** Ten rows of a region. The first has no amount, and the last the latest time and an id that another row has. */
const rowsOf = (region: number): string =>
  `SELECT ${region * 10} + range % 9 AS id, nullif(range, 0) AS amount, ` +
  "TIMESTAMP '2024-03-01' + INTERVAL (CASE range WHEN 9 THEN 100 ELSE range END) DAY AS placed FROM range(10)";

/** Those first and last rows, and the whole of the west. */
const deletedIn = (region: number): number[] => (region === 2 ? [...Array(10).keys()] : [0, 9]);

async function icebergOrders(root: string, location?: string): Promise<void> {
  const data = REGIONS.map((name, i) => ({
    path: `data/region=${name}/a.parquet`,
    select: rowsOf(i),
    partition: [name, 0],
  }));
  const [east, north, west] = data.map(({ path }) => path) as [string, string, string];
  const uri = `${location ?? 's3://elsewhere/t'}/${north}`;
  await writeIceberg(root, {
    location,
    fields: [
      { id: 1, name: 'id', type: 'long' },
      { id: 2, name: 'amount', type: 'long', doc: COMMENT },
      { id: 3, name: 'placed', type: 'timestamp' },
      { id: 4, name: 'region', type: 'string' },
    ],
    specs: [
      [],
      [
        [4, 'identity', 'string'],
        [1, 'truncate[1000]', 'long'],
      ],
    ],
    files: [
      // With no size, their bounds and counts of nulls come from the footers, and so include the deleted rows.
      ...data.map((file) => ({ ...file, entry: { file_size_in_bytes: 0 } })),
      { path: 'data/east.puffin', partition: ['east', 0], vector: [east, deletedIn(0)] },
      { path: 'data/west.puffin', partition: ['west', 0], vector: [west, deletedIn(2)] },
      {
        path: 'data/north.parquet',
        partition: ['north', 0],
        deletes: 'positions',
        select: `SELECT '${uri}' AS file_path, 0::BIGINT AS pos`,
      },
      { path: 'data/ids.parquet', spec: 0, sequence: 2, deletes: [1], select: 'SELECT 10::BIGINT AS id' },
    ],
    metadata: { properties: { comment: DESCRIPTION } },
  });
}

async function deltaOrders(root: string, location = root): Promise<void> {
  const fields = [
    { name: 'id', type: 'long' },
    { name: 'amount', type: 'long', metadata: { comment: COMMENT } },
    { name: 'placed', type: 'timestamp_ntz' },
    { name: 'region', type: 'string' },
  ];
  const metaData = { description: DESCRIPTION, schemaString: JSON.stringify({ fields }), partitionColumns: ['region'] };
  const actions: object[] = [
    { protocol: { minReaderVersion: 3, readerFeatures: ['deletionVectors', 'timestampNtz'] } },
    { metaData },
  ];
  for (const [i, region] of REGIONS.entries()) {
    const [path, positions] = [`region=${region}/a.parquet`, deletedIn(i)];
    await writeFiles(root, {
      [path]: parquet(rowsOf(i)),
      [`${i}.bin`]: Buffer.concat([Buffer.of(1), framedBitmap(positions)]),
    });
    const deletionVector = {
      storageType: 'p',
      pathOrInlineDv: `${location}/${i}.bin`,
      offset: 1,
      sizeInBytes: bitmapOf(positions).length,
      cardinality: positions.length,
    };
    const stats = {
      numRecords: 10,
      minValues: { amount: 1, placed: '2024-03-01T00:00:00.000' },
      maxValues: { amount: 9, placed: '2024-06-09T00:00:00.000' },
      nullCount: { amount: 1 },
    };
    actions.push({
      add: {
        path,
        size: statSync(join(root, path)).size,
        partitionValues: { region },
        deletionVector,
        stats: JSON.stringify(stats),
      },
    });
  }
  await writeFiles(root, {
    [`_delta_log/${'0'.repeat(20)}.json`]: actions.map((action) => JSON.stringify(action)).join('\n'),
  });
}

/**
 * The same orders in each format: 16 live rows of 30, in two regions of three. Only deleted rows have a null amount, a repeated
 * id or a time after March. `location` is where the metadata says that the table is.
 */
export const ORDER_TABLES = { delta: deltaOrders, iceberg: icebergOrders };

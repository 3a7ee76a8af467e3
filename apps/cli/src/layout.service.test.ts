import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetObjectCommand, ListObjectsV2Command } from '@aws-sdk/client-s3';
import { BIN, folderWith, parquet, start, tempFolder } from '@cadastre/testing';
import { startS3 } from '@cadastre/testing/s3';
import { expect, onTestFinished, test } from 'vitest';

test('calibrate only reads a bucket, and repartition writes beside the old objects', async () => {
  const server = await startS3();
  onTestFinished(() => server.stop());
  const rows = parquet("SELECT hash(range) AS id, ['a b', 'c/d'][range % 2 + 1] AS k FROM range(100000)");
  const bytes = readFileSync(join(await folderWith({ 'rows.parquet': rows }), 'rows.parquet'));
  for (const shard of [1, 2]) await server.put(`data/t/shard=${shard}/0.parquet`, bytes);
  const keys = async () =>
    (await server.client.send(new ListObjectsV2Command({ Bucket: server.bucket, Prefix: 'data/' }))).Contents.map(
      ({ Key }) => Key,
    );
  const folder = tempFolder();
  const run = async (...args) => {
    const outcome = await start(folder, process.execPath, [BIN, ...args, '--json'], server.env).done;
    expect(outcome.code, outcome.stderr).toBe(0);
    return outcome.json;
  };
  const [url, before] = [`s3://${server.bucket}/data`, await keys()];

  const calibration = await run('calibrate', url);
  expect(calibration).toMatchObject({ storage: url, filesRead: 2, notes: [] });
  expect(
    Math.min(calibration.low, calibration.microsecondsPerFile.storage, calibration.nanosecondsPerCell.storage),
  ).toBeGreaterThan(0);
  expect(await keys()).toEqual(before);

  await run('scan', url, '--owner', 'ops');
  const question = "SELECT count(*) AS n, sum(id % 1000) AS total FROM t WHERE k = 'c/d'";
  const answer = await run('sql', question);
  const { stores } = await run('advise', 't', '--model', 'simple', '--prove');
  expect(stores).toMatchObject([{ key: ['k'], proof: { notes: [] } }]);
  await run('repartition', 't', '--key', 'k', '--apply');
  expect((await keys()).filter((key) => !before.includes(key))).toEqual([
    'data/t.by-k/k=a%20b/part-0.parquet',
    'data/t.by-k/k=c%2Fd/part-0.parquet',
  ]);
  await run('refresh');
  expect(await run('list')).toMatchObject([{ name: 't', owner: 'ops', partitionKey: ['k'], rows: 200_000 }]);
  expect(await run('sql', question)).toEqual(answer);

  const copied = await server.client.send(
    new GetObjectCommand({ Bucket: server.bucket, Key: 'data/t.by-k/k=a%20b/part-0.parquet' }),
  );
  await server.put('data/t.by-k/k=a%20b/part-1.parquet', await copied.Body.transformToByteArray());
  expect(await run('compact', 't', '--apply')).toMatchObject({ applied: true, filesBefore: 3, filesAfter: 2 });
  expect((await keys()).filter((key) => key.includes('k=a%20b'))).toEqual([
    expect.stringMatching(/part-0-m\d+.parquet$/),
  ]);
  expect(await run('sql', 'SELECT count(*)::INT AS n FROM t')).toEqual([{ n: 300_000 }]);
  await run('drift');
});

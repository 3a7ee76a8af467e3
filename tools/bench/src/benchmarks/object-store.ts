import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { paginateListObjectsV2, S3Client } from '@aws-sdk/client-s3';
import { byteSize } from '@cadastre/core/text';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { openStorage } from '@cadastre/storage/schemes';
import { withDraft } from '@cadastre/system/atomic';
import { mustRun } from '@cadastre/testing';
import pMap from 'p-map';
import { type Benchmark, BIN, medians, msText, mustAgree, type Result } from '../harness.ts';
import { type SlowStore, withSlowStore } from '../slow-store.ts';

const [FILES, ROWS, COLUMNS] = [4, 500_000, 40];
const OBJECTS = 40_000;

/** Numbers, times and text, with few values or many. The first column rises. */
function columnSql(i: number, file: number): string {
  const random = `hash(range, ${i}, ${file})`;
  const kinds = [
    `(${random} >> 24)::BIGINT`,
    `(${random} % 1000000) / 100`,
    `'kind ' || ${random} % 200`,
    `TIMESTAMP '2024-01-01' + INTERVAL (${random} % 30000000) SECOND`,
    `left(md5(${random}::VARCHAR), 10)`,
  ];
  return `${i ? kinds[i % kinds.length] : 'range'} AS c${i}`;
}

async function wideFile(folder: string, file: number): Promise<string> {
  const path = join(folder, `wide-${file}.parquet`);
  const select = `SELECT ${Array.from({ length: COLUMNS }, (_, i) => columnSql(i, file))} FROM range(${ROWS})`;
  if (!existsSync(path))
    await withDraft(path, (draft) =>
      withEngine((engine) => engine.run(`COPY (${select}) TO ${literal(draft)} (FORMAT parquet)`)),
    );
  return path;
}

const QUERIES = [
  { what: 'two of 40 columns', select: 'max(c5), min(c21)', where: 'true', chunks: "path_in_schema IN ('c5', 'c21')" },
  {
    what: 'the same of one row group in five',
    select: 'max(c5), min(c21)',
    where: 'c0 BETWEEN 130000 AND 140000',
    chunks: "path_in_schema IN ('c0', 'c5', 'c21') AND row_group_id = 1",
  },
];

async function fetchedBytes(folder: string, store: SlowStore): Promise<Result[]> {
  for (let file = 0; file < FILES; file++)
    await store.put(`wide/${file}.parquet`, readFileSync(await wideFile(folder, file)));
  const workspace = join(folder, 'workspace');
  rmSync(workspace, { recursive: true, force: true });
  mkdirSync(workspace);
  const run = (...args: string[]) => mustRun(workspace, process.execPath, [BIN, ...args, '--json']);
  await run('scan', `s3://${store.bucket}/wide`);
  const glob = literal(join(folder, 'wide-*.parquet'));
  const results: Result[] = [];
  for (const { what, select, where, chunks } of QUERIES) {
    rmSync(String(process.env.CADASTRE_CACHE_DIR), { recursive: true, force: true });
    const ours = await store.measured(() => run('sql', `SELECT ${select} FROM wide WHERE ${where}`));
    const [answer, [[needed, all] = []]] = await withEngine(async (engine) => [
      await engine.texts(`SELECT ${select} FROM ${glob} WHERE ${where}`),
      await engine.texts(
        `SELECT sum(total_compressed_size) FILTER (${chunks}), sum(total_compressed_size) FROM parquet_metadata(${glob})`,
      ),
    ]);
    mustAgree(what, Object.values(JSON.parse(ours.value)[0]), answer);
    const ratio = ours.bytes / Number(needed);
    results.push({
      what: `${what}, in ${byteSize(Number(all))}, against their chunks`,
      ours: `${byteSize(ours.bytes)}, ${ours.requests} requests`,
      peer: byteSize(Number(needed)),
      figure: `${ratio.toFixed(2)}× the bytes`,
      target: '≤ 1.5×',
      met: ratio <= 1.5,
    });
  }
  return results;
}

const dayOf = (i: number): string => new Date(Date.UTC(2023, 0, 1 + i)).toISOString().slice(0, 10);

async function listing(store: SlowStore): Promise<Result> {
  const keys = Array.from({ length: OBJECTS }, (_, i) => `many/day=${dayOf(i % 400)}/part-${i}.parquet`);
  await pMap(keys, (key) => store.put(key, Buffer.from('x')), { concurrency: 16 });
  const storage = await openStorage(`s3://${store.bucket}/many`);
  const client = new S3Client({ endpoint: store.endpoint, region: 'us-east-1', forcePathStyle: true });
  const paged = async (): Promise<string[]> => {
    const paths: string[] = [];
    for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: store.bucket, Prefix: 'many/' }))
      paths.push(...Contents.map(({ Key = '' }) => Key.slice('many/'.length)));
    return paths;
  };
  const [ours, peer] = await medians(3, [() => store.measured(() => storage.list()), () => store.measured(paged)]);
  client.destroy();
  const paths = ours.value.files.map(({ path }) => path);
  mustAgree('the listing', [paths.length, paths.every((path, i) => path === peer.value[i])], [peer.value.length, true]);
  return {
    what: `listing ${OBJECTS.toLocaleString('en')} objects in a running process, against the SDK's pages`,
    ours: `${msText(ours.ms)}, ${ours.requests} requests`,
    peer: `${msText(peer.ms)}, ${peer.requests} requests`,
    figure: `${(peer.ms / ours.ms).toFixed(1)}× as fast`,
    target: '',
  };
}

const objectStore: Benchmark = (folder) =>
  withSlowStore(async (store) => [...(await fetchedBytes(folder, store)), await listing(store)]);

export default objectStore;

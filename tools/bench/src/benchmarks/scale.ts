import { cpSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { at, sum } from '@cadastre/core/collections';
import { byteSize, grouped } from '@cadastre/core/text';
import { literal } from '@cadastre/lake/query/quote';
import {
  type Benchmark,
  BIN,
  medians,
  memory,
  mustAgree,
  type Result,
  type Sample,
  timeDuckDb,
  timeProcess,
  untargeted,
  within,
} from '../harness.ts';
import { drift, EVERY_FILE, lakeOf, query, scanAnew } from '../lakes.ts';

const SIZES = [10_000, 100_000, 1_000_000];
/** So few that a file takes one block of the disk. */
const ROWS = 100;

const everyFile = (folder: string): Sample =>
  timeProcess(folder, [BIN, 'sql', 'SELECT count(id) AS n FROM events', '--json']);
const byBounds = (folder: string): Sample =>
  timeProcess(folder, [BIN, 'sql', 'SELECT count(*) AS n FROM events WHERE id < 0', '--json']);

function duckDbOn(folder: string, files: number): Sample {
  const sample = timeDuckDb(
    folder,
    'SET enable_external_file_cache = false',
    `SELECT count(id) FROM read_parquet(${literal(EVERY_FILE)}, hive_partitioning = false)`,
  );
  mustAgree('rows', files * ROWS, JSON.parse(sample.stdout));
  return sample;
}

function documentsIn(folder: string): Map<string, number> {
  const surveys = join(folder, '.cadastre/surveys');
  return new Map(readdirSync(surveys).map((name) => [name, statSync(join(surveys, name)).size]));
}

/** Every command once, and then `drift` and `refresh` after a new partition of one file. */
function commandsOn(folder: string, files: number) {
  const added = join(folder, 'lake/events/day=55/shard=100');
  rmSync(added, { recursive: true, force: true });
  const times = { scan: scanAnew(folder), drift: drift(folder), 'sql by bounds': byBounds(folder) };
  const whole = everyFile(folder);
  mustAgree('files', JSON.parse(times.scan.stdout).catalogued, files);
  mustAgree('rows', JSON.parse(whole.stdout)[0].n, files * ROWS);
  const before = documentsIn(folder);
  cpSync(join(folder, 'lake/events/day=55/shard=0'), added, { recursive: true });
  const changed = {
    'drift after a change': timeProcess(folder, [BIN, 'drift'], [1]),
    refresh: timeProcess(folder, [BIN, 'refresh']),
  };
  const written = sum(documentsIn(folder), ([name, bytes]) => (before.has(name) ? 0 : bytes));
  const stored = sum(before.values(), (bytes) => bytes);
  return { times: { ...times, 'sql of every file': whole, ...changed }, written, stored };
}

const scale: Benchmark = async (root) => {
  const folders: string[] = [];
  for (const files of SIZES) folders.push(await lakeOf(root, files, ROWS));
  const runs = folders.map((folder, i) => commandsOn(folder, at(SIZES, i)));
  const queries = await medians(
    15,
    folders.map((folder) => () => query(folder)),
  );
  const step = (i: number, from = i - 1): string =>
    `${grouped(at(SIZES, i))} files against ${grouped(at(SIZES, from))}`;
  for (const { stdout } of queries) mustAgree('one partition', stdout, at(queries, 0).stdout);
  const results = [
    [1, 0],
    [2, 1],
    [2, 0],
  ].map(([i = 0, from = 0]) =>
    within(`sql of one partition, ${step(i, from)}`, at(queries, i), at(queries, from), 1.2),
  );
  const trusting = await medians(15, [
    () => query(at(folders, 2), '--trust-catalog'),
    () => query(at(folders, 1), '--trust-catalog'),
  ]);
  results.push(untargeted(within(`the same with --trust-catalog, ${step(2)}`, ...trusting, 0)));
  const [smaller, largest] = [at(runs, 1), at(runs, 2)];
  for (const [name, ours] of Object.entries(largest.times)) {
    const [what, peer] = [`${name}, ${step(2)}`, smaller.times[name as keyof typeof smaller.times]];
    results.push(within(what, ours, peer, 12), memory(what, ours, peer, 1000));
  }
  const [what, whole] = ['sql of every file, against DuckDB on a glob', largest.times['sql of every file']];
  // The lake has gained one file since.
  const plain = duckDbOn(at(folders, 2), at(SIZES, 2) + 1);
  results.push(...[within(what, whole, plain, 0), memory(what, whole, plain, 0)].map(untargeted));
  const { written, stored } = largest;
  const writes: Result = {
    what: 'what that refresh writes, against the whole index',
    ours: byteSize(written),
    peer: byteSize(stored),
    figure: `${((100 * written) / stored).toFixed(2)}%`,
    target: '< 1%',
    met: written < stored / 100,
  };
  return [...results, writes];
};

export default scale;

import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Catalog } from '@cadastre/catalog/catalog';
import { Workspace } from '@cadastre/catalog/workspace';
import { at } from '@cadastre/core/collections';
import { withEngine } from '@cadastre/lake/engine';
import { literal } from '@cadastre/lake/quote';
import { SqlSession } from '@cadastre/sql/session';
import {
  type Benchmark,
  BIN,
  faster,
  medians,
  mustAgree,
  PEERS,
  type Result,
  type Sample,
  timeCall,
  timeDuckDb,
  timeProcess,
  within,
} from './harness.ts';

const GLOB = "'lake/events/**/*.parquet'";
const question = (table: string): string =>
  `SELECT count(*) AS n, sum(id) AS total FROM ${table} WHERE day = 7 AND shard = 42`;

/** Writes files of 1,000 rows and five columns each. They are copies of a hundred different ones. */
async function writeLake(folder: string, files: number, pathOf: (i: number) => string): Promise<void> {
  const contents = await withEngine(async (engine) => {
    const all: Buffer[] = [];
    for (let i = 0; i < 100; i++) {
      const path = engine.scratchPath();
      await engine.run(`COPY (SELECT ${i * 1000} + range AS id, 'u' || hash(id) % 50 AS who, (hash(id, 1) % 400) / 4 AS amount,
        TIMESTAMP '2024-01-01' + to_seconds(id) AS seen, id % 3 = 0 AS flag FROM range(1000)) TO ${literal(path)} (FORMAT parquet)`);
      all.push(readFileSync(path));
    }
    return all;
  });
  for (let i = 0; i < files; i++) {
    const path = join(folder, 'lake', pathOf(i), 'part-0.parquet');
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, at(contents, i % 100));
  }
}

const partitionOf = (i: number): string => `events/day=${Math.floor(i / 100)}/shard=${i % 100}`;

function scanAnew(folder: string): Sample {
  for (const name of ['.cadastre', 'cadastre.yaml']) rmSync(join(folder, name), { recursive: true, force: true });
  return timeProcess(folder, [BIN, 'scan', 'lake', '--json']);
}
const drift = (folder: string): Sample => timeProcess(folder, [BIN, 'drift']);
const query = (folder: string): Sample => timeProcess(folder, [BIN, 'sql', question('events'), '--json']);

async function loadedQuery(folder: string): Promise<Result> {
  const session = new SqlSession(new Catalog(new Workspace(folder)));
  const glob = literal(join(folder, 'lake/events/**/*.parquet'));
  const [ours, peer] = await withEngine((engine) =>
    medians(15, [
      () => timeCall(() => session.all(question('events'))),
      () => timeCall(() => engine.texts(question(glob))),
    ]),
  ).finally(() => session.close());
  mustAgree('one partition', Object.values(at(ours.value, 0)), peer.value);
  return faster('one partition, catalog loaded, against a glob', ours, peer, 50);
}

export const lake: Benchmark = async (folder) => {
  await writeLake(folder, 10_000, partitionOf);
  const [scan, footers] = await medians(5, [
    () => scanAnew(folder),
    () => timeDuckDb(folder, `SELECT count(DISTINCT file_name), max(stats_max_value) FROM parquet_metadata(${GLOB})`),
  ]);
  mustAgree('files', JSON.parse(scan.stdout).catalogued, JSON.parse(footers.stdout)[0][0]);
  const [pruned, globbed] = await medians(5, [() => query(folder), () => timeDuckDb(folder, question(GLOB))]);
  mustAgree('one partition', Object.values(JSON.parse(pruned.stdout)[0]), JSON.parse(globbed.stdout));
  const [checked, walked] = await medians(11, [
    () => drift(folder),
    () => timeProcess(folder, [join(PEERS, 'walk.cjs'), 'lake']),
  ]);
  return [
    faster('scan, 10,000 files, against parquet_metadata', scan, footers, 1.5),
    faster('one partition, against a glob', pruned, globbed, 2),
    await loadedQuery(folder),
    within('drift with no changes, against list and stat', checked, walked, 1.5),
  ];
};

export const scale: Benchmark = async (folder) => {
  const [small, large] = [join(folder, 'small'), join(folder, 'large')];
  await writeLake(small, 10_000, partitionOf);
  await writeLake(large, 100_000, partitionOf);
  const results: Result[] = [];
  for (const [name, run] of Object.entries({ scan: scanAnew, drift, sql: query })) {
    const [ours, peer] = await medians(3, [() => run(large), () => run(small)]);
    const what = `${name}, 100,000 files against 10,000`;
    const growth = ours.megabytes / peer.megabytes;
    const sizes = { ours: `${Math.round(ours.megabytes)} MB`, peer: `${Math.round(peer.megabytes)} MB` };
    results.push(within(what, ours, peer, 12), {
      what,
      ...sizes,
      figure: `${growth.toFixed(1)}× the memory`,
      target: '≤ 12×',
      met: growth <= 12,
    });
  }
  return results;
};

export const find: Benchmark = async (folder) => {
  const pathOf = (i: number): string => `table_${String(i).padStart(5, '0')}/day=${i}`;
  await writeLake(folder, 10_000, pathOf);
  scanAnew(folder);
  // With every stamp changed, any asset that is verified has to have its file opened.
  for (let i = 0; i < 10_000; i++) utimesSync(join(folder, 'lake', pathOf(i), 'part-0.parquet'), 1, 1);
  const counter = pathToFileURL(join(PEERS, 'opened-files.mjs')).href;
  const { ms, stdout } = timeProcess(folder, ['--import', counter, BIN, 'find', 'day=9999', '--json']);
  mustAgree('the asset', JSON.parse(stdout).asset, 'table_09999');
  const { opened, engine } = JSON.parse(readFileSync(join(folder, 'opened-files.json'), 'utf8'));
  const figure = `${opened} opened${engine ? ', and DuckDB loaded' : ''}`;
  return [
    {
      what: 'find, the last of 10,000 assets: data files',
      ours: `${Math.round(ms)} ms`,
      peer: '',
      figure,
      target: '1',
      met: opened === 1 && !engine,
    },
  ];
};

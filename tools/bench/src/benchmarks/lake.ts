import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { at } from '@cadastre/core/collections';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { SqlSession } from '@cadastre/sql/session';
import { Workspace } from '@cadastre/workspace/workspace';
import {
  type Benchmark,
  faster,
  medians,
  mustAgree,
  PEERS,
  type Result,
  timeCall,
  timeDuckDb,
  timeProcess,
  untargeted,
  within,
} from '../harness.ts';

import { drift, EVERY_FILE, lakeOf, ONE_PARTITION, query, question, scanAnew } from '../lakes.ts';

type Timed = { readonly ms: number };

async function scanned(folder: string, name: string, rounds: number, atLeast: number): Promise<Result[]> {
  const select = 'count(*), sum(row_group_num_rows)';
  const [scan, footers, bare] = await medians(rounds, [
    () => scanAnew(folder),
    () => timeDuckDb(folder, `SELECT ${select} FROM parquet_metadata(${literal(EVERY_FILE)}) WHERE column_id = 0`),
    () => timeProcess(folder, [join(PEERS, 'walk.cjs'), 'lake', '--footers']),
  ]);
  const [{ files, rows }] = JSON.parse(scan.stdout).assets;
  mustAgree('files and rows', [files, rows], JSON.parse(footers.stdout));
  mustAgree('files', files, Number(bare.stdout));
  return [
    faster(`scan, ${name} files, against parquet_metadata`, scan, footers, atLeast),
    untargeted(within(`scan, ${name} files, against only reading their ends`, scan, bare, 0)),
  ];
}

/** The glob is what a user of DuckDB would write, and the partition's own path is the least that it can do. */
function againstBoth(what: string, [ours, globbed, direct]: readonly [Timed, Timed, Timed], atLeast: number): Result[] {
  const least = untargeted(within(`${what}, against its own path`, ours, direct, 0));
  return [faster(`${what}, against a glob`, ours, globbed, atLeast), least];
}

async function loadedQuery(folder: string): Promise<Result[]> {
  const session = new SqlSession(new Catalog(new Workspace(folder)));
  const times = await withEngine((engine) => {
    const plain = (files: string) => () => timeCall(() => engine.texts(question(literal(join(folder, files)))));
    return medians(15, [
      () => timeCall(() => session.all(question('events'))),
      plain(EVERY_FILE),
      plain(ONE_PARTITION),
    ]);
  }).finally(() => session.close());
  const [ours, ...peers] = times;
  for (const peer of peers) mustAgree('one partition', Object.values(at(ours.value, 0)), peer.value);
  return againstBoth('one partition, catalog loaded', times, 50);
}

async function wholeQuery(folder: string): Promise<Result[]> {
  const plain = (files: string) => () => timeDuckDb(folder, question(literal(files)));
  const times = await medians(7, [() => query(folder), plain(EVERY_FILE), plain(ONE_PARTITION)]);
  const [ours, ...peers] = times;
  for (const peer of peers)
    mustAgree('one partition', Object.values(JSON.parse(ours.stdout)[0]), JSON.parse(peer.stdout));
  return againstBoth('one partition', times, 2);
}

const lake: Benchmark = async (root) => {
  const [folder, large] = [await lakeOf(root, 10_000), await lakeOf(root, 100_000)];
  const results = [
    ...(await scanned(folder, '10,000', 7, 3)),
    ...(await wholeQuery(folder)),
    ...(await loadedQuery(folder)),
  ];
  const [checked, walked] = await medians(11, [
    () => drift(folder),
    () => timeProcess(folder, [join(PEERS, 'walk.cjs'), 'lake']),
  ]);
  return [
    ...results,
    within('drift with no changes, against list and stat', checked, walked, 1.5),
    ...(await scanned(large, '100,000', 3, 4)),
  ];
};

export default lake;

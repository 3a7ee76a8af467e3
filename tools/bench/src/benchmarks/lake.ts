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
  within,
} from '../harness.ts';

import { drift, GLOB, partitionOf, query, question, scanAnew, writeLake } from '../lakes.ts';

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

const lake: Benchmark = async (folder) => {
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

export default lake;

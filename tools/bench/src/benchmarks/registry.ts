import { join } from 'node:path';
import { at, sum } from '@cadastre/core/collections';
import { byteSize, grouped } from '@cadastre/core/text';
import type { Registry } from '@cadastre/registry/api';
import { type Benchmark, faster, type Result, timeCall, untargeted, within } from '../harness.ts';
import { Baseline, INDEXED_RANGE } from '../registry/baseline.ts';
import { diskBytes, timeImport, writeCatalog } from '../registry/load.ts';
import { QUESTIONS, SCANS } from '../registry/questions.ts';
import { registryAt, timeQuestion, tunedPostgres, writeSingly } from '../registry/stores.ts';

const SMALL = 100_000;
/** Past this the baseline takes too long to load, and only DuckDB is measured. */
const MOST_COMPARED = 2_000_000;
const WRITES = 10_000;
const RANGE = QUESTIONS.findIndex(({ name }) => name === 'a time range');

interface Stores {
  readonly baseline: Baseline;
  readonly duckdb: Registry;
  readonly small: Registry;
  readonly postgres: Registry;
}

const geometricMean = (times: readonly { ms: number }[]): { ms: number } => ({
  ms: Math.exp(sum(times, ({ ms }) => Math.log(ms)) / times.length),
});
async function compare({ baseline, duckdb, small, postgres }: Stores, when: string): Promise<Result[]> {
  // As autovacuum would, a minute later, in the middle of the timing.
  await baseline.run('VACUUM ANALYZE');
  const [own, shared, scans]: [Result[], Result[], { ms: number }[][]] = [[], [], []];
  for (const [i, { name }] of QUESTIONS.entries()) {
    const times = await timeQuestion(i, baseline, [duckdb, postgres]);
    shared.push(within(`PostgreSQL${when}: ${name}`, at(times, 2), at(times, 0), 1.2));
    if (i < SCANS.length) {
      scans.push(times);
      own.push(untargeted(faster(`DuckDB${when}: ${name}`, at(times, 1), at(times, 0), 0)));
    } else {
      const [large, few] = [await timeQuestion(i, undefined, [duckdb]), await timeQuestion(i, undefined, [small])];
      own.push(within(`DuckDB${when}: ${name}, against ${grouped(SMALL)} files`, at(large, 0), at(few, 0), 2));
    }
  }
  const meanOf = (store: number): { ms: number } => geometricMean(scans.map((times) => at(times, store)));
  own.splice(SCANS.length, 0, faster(`DuckDB${when}: geometric mean of the six`, meanOf(1), meanOf(0), 10));
  await postgres.categories.create({ path: 'core', definitions: { start_time: { type: 'float', indexed: true } } });
  await baseline.run(INDEXED_RANGE.create);
  const range = await timeQuestion(RANGE, baseline, [duckdb, postgres], INDEXED_RANGE.test);
  await baseline.run(INDEXED_RANGE.drop);
  await postgres.categories.remove('core');
  return [
    ...own,
    untargeted(faster(`DuckDB${when}: a time range, the baseline indexed`, at(range, 1), at(range, 0), 0)),
    ...shared,
    within(`PostgreSQL${when}: a time range, both indexed`, at(range, 2), at(range, 0), 1.2),
  ];
}

const registry: Benchmark = async (folder, { files = 1_000_000 }) => {
  const input = await writeCatalog(folder, files);
  const imported = timeImport(join(folder, 'duckdb'), input);
  const size: Result = {
    what: `DuckDB: import of ${grouped(files)} files`,
    ours: `${Math.round(imported.ms / 1000)} s`,
    peer: '',
    figure: `${Math.round(imported.megabytes)} MB of memory, ${byteSize(diskBytes(join(folder, 'duckdb')))} of disk`,
    target: '< 4000 MB',
    met: imported.megabytes < 4000,
  };
  const endings: (() => Promise<void> | void)[] = [];
  const opened = async (name: string): Promise<Registry> => {
    const one = await registryAt(join(folder, name));
    endings.push(() => one.close());
    return one;
  };
  try {
    const duckdb = await opened('duckdb');
    if (files > MOST_COMPARED) {
      const results = [size];
      for (const [i, { name }] of QUESTIONS.entries()) {
        const { ms } = at(await timeQuestion(i, undefined, [duckdb]), 0);
        results.push({ what: `DuckDB: ${name}`, ours: `${ms.toFixed(1)} ms`, peer: '', figure: '', target: '' });
      }
      return results;
    }
    timeImport(join(folder, 'small'), await writeCatalog(folder, SMALL));
    const address = await tunedPostgres((ending) => endings.push(ending));
    const baseline = await Baseline.connect(address);
    endings.push(() => baseline.close());
    const tables = Baseline.tables(files);
    const loaded = await timeCall(() => baseline.load(tables));
    tables.clear();
    const onPostgres = timeImport(join(folder, 'postgres'), input, address);
    const stores = { baseline, duckdb, small: await opened('small'), postgres: await opened('postgres') };
    const before = await compare(stores, '');
    await writeSingly(WRITES, files, baseline, [duckdb, stores.postgres]);
    return [
      size,
      faster('DuckDB: import', imported, loaded, 2),
      untargeted(faster('PostgreSQL: import', onPostgres, loaded, 0)),
      ...before,
      ...(await compare(stores, ', after writes')),
    ];
  } finally {
    for (const ending of endings.toReversed()) await ending();
  }
};

export default registry;

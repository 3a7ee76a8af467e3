import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import {
  type Benchmark,
  BIN,
  medians,
  memory,
  mustAgree,
  type Result,
  timeDuckDb,
  timeProcess,
  within,
} from '../harness.ts';

const ROWS = 10_000_000;

const TABLE = `SELECT range AS id, 'r' || hash(range, 1) % 20 AS region, DATE '2024-01-01' + (hash(range, 2) % 365)::INT AS day,
  'k' || hash(range, 3) % 8 AS kind, (hash(range, 4) % 100000) / 100 AS amount FROM range(${ROWS})`;

/** No arrangement's columns are among another's, so none of the three counts can be worked out from the others. */
const SCENARIO = {
  arrangements: {
    daily: { key: ['day', 'kind'] },
    regional: { splitBy: 'region', key: ['day'] },
    sorted: { splitBy: 'region', key: ['kind'] },
  },
  questions: {
    local: { select: ['id', 'amount'], where: { day: '2024-07-01' }, forEach: 'region' },
    month: { select: ['amount'], where: { day: { min: '2024-03-01', max: '2024-03-31' }, kind: ['k1', 'k2'] } },
  },
};
const GROUPS = ['day, kind', 'region, day', 'region, kind'];

const measure: Benchmark = async (folder) => {
  const results: Result[] = [];
  for (const format of ['parquet', 'csv']) {
    const rows = `rows.${format}`;
    await withEngine((engine) => engine.run(`COPY (${TABLE}) TO ${literal(join(folder, rows))}`));
    writeFileSync(join(folder, 'scenario.json'), JSON.stringify({ rows, ...SCENARIO }));
    const [ours, peer] = await medians(3, [
      () => timeProcess(folder, [BIN, 'measure', 'scenario.json', '--json']),
      () => timeDuckDb(folder, ...GROUPS.map((columns) => `SELECT ${columns}, count(*) FROM '${rows}' GROUP BY ALL`)),
    ]);
    mustAgree('files', JSON.parse(ours.stdout).arrangements.sorted.files, JSON.parse(peer.stdout).length);
    const what = `measure, 10 million rows of ${format}`;
    results.push(within(`${what}, against a GROUP BY per arrangement`, ours, peer, 3), memory(what, ours, peer, 1000));
  }
  return results;
};

export default measure;

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import {
  type Benchmark,
  BIN,
  fastest,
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

/** The two ways to count each arrangement's files and their rows: a pass for each, or one for all. */
function peerQueries(rows: string): string[] {
  const each = GROUPS.map((columns, i) => `SELECT ${i} AS id, count(*) AS n FROM '${rows}' GROUP BY ${columns}`);
  const sets = GROUPS.map((columns) => `(${columns})`);
  const together = `SELECT -grouping(region, kind, day)::INT AS id, count(*) AS n FROM '${rows}' GROUP BY GROUPING SETS (${sets})`;
  return [each.join(' UNION ALL '), together].map(
    (groups) => `SELECT count(*), sum(n) FROM (${groups}) GROUP BY id ORDER BY id`,
  );
}

const measure: Benchmark = async (folder) => {
  const results: Result[] = [];
  for (const format of ['parquet', 'csv']) {
    const rows = `rows.${format}`;
    await withEngine((engine) => engine.run(`COPY (${TABLE}) TO ${literal(join(folder, rows))}`));
    writeFileSync(join(folder, 'scenario.json'), JSON.stringify({ rows, ...SCENARIO }));
    const [ours, ...peers] = await medians(3, [
      () => timeProcess(folder, [BIN, 'measure', 'scenario.json', '--json']),
      ...peerQueries(rows).map((sql) => () => timeDuckDb(folder, sql)),
    ]);
    const measured = Object.values<{ files: number }>(JSON.parse(ours.stdout).arrangements);
    for (const { stdout } of peers)
      mustAgree(
        'files and rows',
        measured.map(({ files }) => [files, ROWS]),
        JSON.parse(stdout),
      );
    const [what, peer] = [`measure, 10 million rows of ${format}`, fastest(peers)];
    results.push(within(`${what}, against the faster form of GROUP BY`, ours, peer, 3), memory(what, ours, peer, 1000));
  }
  return results;
};

export default measure;

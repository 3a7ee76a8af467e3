import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { grouped } from '@cadastre/core/text';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { startTrino } from '@cadastre/testing/trino';
import { type Benchmark, BIN, medians, msText, mustAgree, type Result, timeProcess } from '../harness.ts';

const SIZES = [1_000_000, 100_000_000];
const DAYS = 20;

async function writeEvents(folder: string, rows: number): Promise<void> {
  const each = rows / DAYS;
  await withEngine(async (engine) => {
    for (let day = 0; day < DAYS; day++) {
      const place = join(folder, `day=${day}`);
      mkdirSync(place, { recursive: true });
      await engine.run(`COPY (SELECT range AS id, 'k' || hash(range) % 8 AS kind, (hash(range, 1) % 1000)::INT AS amount
        FROM range(${day * each}, ${(day + 1) * each})) TO ${literal(join(place, 'part-0.parquet'))}`);
    }
  });
}

/** Trino, with one worker, against DuckDB on the same machine and files. It shows what a cluster has to make up for. */
const trino: Benchmark = async (folder) => {
  rmSync(join(folder, 'lake'), { recursive: true, force: true });
  for (const rows of SIZES) await writeEvents(join(folder, 'lake', `events_${rows}`), rows);
  const cluster = await startTrino({ forSpeed: true });
  try {
    writeFileSync(join(folder, 'cadastre.yaml'), JSON.stringify({ trino: { url: cluster.url } }));
    timeProcess(folder, [BIN, 'scan', 'lake']);
    timeProcess(folder, [BIN, 'engine', 'sync']);
    const results: Result[] = [];
    for (const rows of SIZES) {
      const sql = `SELECT kind, count(*) AS n, sum(amount) AS total FROM events_${rows} GROUP BY 1 ORDER BY 1`;
      const on = (engine: string) => () => timeProcess(folder, [BIN, 'sql', sql, '--json', '--engine', engine]);
      const [ours, peer] = await medians(3, [on('trino'), on('duckdb')]);
      mustAgree('totals', ours.stdout, peer.stdout);
      results.push({
        what: `sql, a GROUP BY over ${grouped(rows)} rows, on Trino against DuckDB`,
        ours: msText(ours.ms),
        peer: msText(peer.ms),
        figure: `${(ours.ms / peer.ms).toFixed(1)}× the time`,
        target: '',
      });
    }
    return results;
  } finally {
    await cluster.stop();
  }
};

export default trino;

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Proof } from '@cadastre/advisor/advice/prove';
import type { Advice } from '@cadastre/advisor/advice/result';
import { at } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import { layoutText } from '@cadastre/cost/layout-text';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { type Benchmark, BIN, medians, type Result, type Sample, timeDuckDb, timeProcess, within } from './harness.ts';
import type { Study } from './studies.ts';

const cadastre = (folder: string, ...args: string[]): Sample => timeProcess(folder, [BIN, ...args, '--json']);

/** Writes the table as one file and its workload beside it, and scans it. All settings keep their defaults. */
async function prepare(folder: string, { rows, select, queries }: Study): Promise<void> {
  mkdirSync(join(folder, 'lake/t'), { recursive: true });
  const file = literal(join(folder, 'lake/t/part-0.parquet'));
  await withEngine((engine) => engine.run(`COPY (${select} FROM range(${rows}) r(i)) TO ${file}`));
  writeFileSync(join(folder, 'workload.sql'), queries.map((query) => `${query};\n`).join(''));
  cadastre(folder, 'scan', 'lake');
}

function proofResults({ what }: Study, { trials, advisedToFastest, rankCorrelation }: Proof): Result[] {
  // Every layout's figures, for whoever has to explain a miss.
  for (const trial of trials)
    console.error(
      `${grouped(trial.predicted)} cells, ${Math.round(trial.measuredMs)} ms: ${layoutText(trial)}${trial.advised ? ' (advised)' : ''}`,
    );
  const [advised, present] = [trials.find((one) => one.advised), trials.find((one) => one.present)];
  const ms = (time: number | null | undefined): string => `${Math.round(time ?? Number.NaN)} ms`;
  const gain = (part: 'measuredMs' | 'heldBackMs'): Omit<Result, 'what'> => ({
    ours: ms(advised?.[part]),
    peer: ms(present?.[part]),
    figure: `${(Number(present?.[part]) / Number(advised?.[part])).toFixed(1)}× as fast`,
    target: '',
  });
  return [
    {
      what: `${what}: the advised layout against the fastest of ${trials.length}`,
      ours: ms(advised?.measuredMs),
      peer: ms(Math.min(...trials.map(({ measuredMs }) => measuredMs))),
      figure: `${advisedToFastest.toFixed(2)}× the time`,
      target: '≤ 1.1×',
      met: advisedToFastest <= 1.1,
    },
    { what: 'against the table as it was', ...gain('measuredMs') },
    { what: 'the same on the queries that were held back', ...gain('heldBackMs') },
    {
      what: 'predicted against measured',
      ours: '',
      peer: '',
      figure: `rank correlation ${rankCorrelation?.toFixed(2)}`,
      target: '≥ 0.9',
      met: (rankCorrelation ?? 0) >= 0.9,
    },
  ];
}

/** Times the advice, and then its layouts beside the study's rivals, which have no say in the search. */
export function judged(study: Study): Benchmark {
  return async (folder) => {
    await prepare(folder, study);
    const advise = (...more: string[]): Sample =>
      cadastre(folder, 'advise', 't', '--workload', 'workload.sql', ...more);
    const copies = [1, 2].map((n) => `COPY (FROM 'lake/t/part-0.parquet') TO 'copy-${n}.parquet'`);
    const [ours, peer] = await medians(3, [() => advise(), () => timeDuckDb(folder, ...copies)]);
    const advice: Advice = JSON.parse(advise('--prove', ...study.rivals.flatMap((one) => ['--compare', one])).stdout);
    const { proof } = at(advice.stores, 0);
    if (!proof) throw new Error('advise gave no proof');
    return [...proofResults(study, proof), within('advice, against DuckDB copying the table twice', ours, peer, 1)];
  };
}

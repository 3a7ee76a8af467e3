import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Proof } from '@cadastre/advisor/advice/prove';
import type { Advice } from '@cadastre/advisor/advice/result';
import { Catalog } from '@cadastre/catalog/catalog';
import { at } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import { layoutText } from '@cadastre/cost/layout-text';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { SqlSession } from '@cadastre/sql/session';
import { Workspace } from '@cadastre/workspace/workspace';
import { type Benchmark, BIN, medians, msText, mustAgree, type Result, type Sample, timeProcess } from './harness.ts';
import type { Study } from './studies.ts';

const cadastre = (folder: string, ...args: string[]): Sample => timeProcess(folder, [BIN, ...args, '--json']);

/** Writes the table as one file and its workload beside it, and scans it. All settings keep their defaults. */
async function prepare(folder: string, { rows, select, queries }: Study): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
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
      what: `${what}: the advised layout against the fastest of ${trials.length}, itself included`,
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

/** The values of each query's rows, which are sorted. */
async function answersIn(folder: string, { queries }: Study): Promise<unknown[][]> {
  const session = new SqlSession(new Catalog(new Workspace(folder)));
  const answers: unknown[][] = [];
  try {
    for (const query of queries)
      answers.push((await session.all(`FROM (${query}) ORDER BY ALL`)).flatMap((row) => Object.values(row)));
    return answers;
  } finally {
    await session.close();
  }
}

/** The last digits of a sum of floats depend on the order of the rows. */
const isClose = (a: unknown, b: unknown): boolean =>
  typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= 1e-9 * Math.abs(b);

/** Nothing else does the advice's job, so its time is set against what it saves, which is no comparison with a peer. */
function payback(adviceMs: number, { trials }: Proof): Result {
  const [advised, present] = [trials.find((one) => one.advised), trials.find((one) => one.present)];
  const [spent, saved] = [
    adviceMs + Number(advised?.writeMs),
    Number(present?.measuredMs) - Number(advised?.measuredMs),
  ];
  return {
    what: 'the advice, and writing its layout',
    ours: `${msText(adviceMs)} + ${msText(Number(advised?.writeMs))}`,
    peer: '',
    figure: `repaid by ${(spent / saved).toFixed(1)} runs of the workload`,
    target: '',
  };
}

/** Times the advice, and then its layouts beside the study's rivals, which have no say in the search. */
export function judged(study: Study): Benchmark {
  return async (folder) => {
    await prepare(folder, study);
    const advise = (...more: string[]): Sample =>
      cadastre(folder, 'advise', 't', '--workload', 'workload.sql', ...more);
    const [{ ms }] = await medians(3, [() => advise()]);
    const advice: Advice = JSON.parse(advise('--prove', ...study.rivals.flatMap((one) => ['--compare', one])).stdout);
    const { proof } = at(advice.stores, 0);
    if (!proof) throw new Error('advise gave no proof');
    if (proof.notes.length > 0) throw new Error(proof.notes.join('\n'));
    // A proof compares only how many rows each layout gives, which for a sum is always one.
    const before = await answersIn(folder, study);
    advise('--apply');
    const after = await answersIn(folder, study);
    for (const [i, query] of study.queries.entries()) {
      const expected = at(before, i);
      mustAgree(
        query,
        at(after, i).map((value, n) => (isClose(value, expected[n]) ? expected[n] : value)),
        expected,
      );
    }
    return [...proofResults(study, proof), payback(ms, proof)];
  };
}

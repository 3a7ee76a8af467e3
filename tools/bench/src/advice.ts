import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Advice } from '@cadastre/advisor/advise';
import { at, distinct } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import { rankCorrelation } from '@cadastre/cost/payoff';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { BIN, type Result, type Sample, timeProcess } from './harness.ts';

export const ROWS = 10_000_000;

export interface Study {
  readonly what: string;
  /** A `SELECT` over `range`, whose one column is `i`. */
  readonly select: string;
  /** They read the table `t`. */
  readonly queries: readonly string[];
  /** Keys that an owner might pick. They are timed beside the advice, so that a good key that it missed would show. */
  readonly rivals: readonly string[];
}

export const times = (count: number, query: (n: number) => string): string[] =>
  Array.from({ length: count }, (_, n) => query(n));

export const dayText = (days: number): string => new Date(Date.UTC(2024, 0, 1 + days)).toISOString().slice(0, 10);

export const cadastre = (folder: string, ...args: string[]): Sample => timeProcess(folder, [BIN, ...args, '--json']);

/** Writes the table as one file and its workload beside it, scans it, and saves a calibrated constant. */
export async function prepare(folder: string, { select, queries }: Pick<Study, 'select' | 'queries'>): Promise<void> {
  rmSync(join(folder, 'lake'), { recursive: true, force: true });
  mkdirSync(join(folder, 'lake/t'), { recursive: true });
  const file = literal(join(folder, 'lake/t/part-0.parquet'));
  await withEngine((engine) => engine.run(`COPY (${select} FROM range(${ROWS}) r(i)) TO ${file}`));
  writeFileSync(join(folder, 'workload.sql'), queries.map((query) => `${query};\n`).join(''));
  cadastre(folder, 'scan', 'lake');
  cadastre(folder, 'calibrate', '--save');
}

const MODELS = ['simple', 'refined'];

const nameOf = (key: readonly string[]): string => key.toSorted().join() || 'none';

/** Times the best two keys of each model, the rivals and the present layout, and judges both models by those times. */
export async function proved(folder: string, study: Study): Promise<Result[]> {
  await prepare(folder, study);
  const advise = (model: string, keys: readonly string[], ...more: string[]): Advice => {
    const options = ['--model', model, '--top', '2', ...keys.flatMap((key) => ['--compare', key]), ...more];
    return JSON.parse(cadastre(folder, 'advise', 't', '--workload', 'workload.sql', ...options).stdout);
  };
  // The advice is what a model gives before it is shown the rivals.
  const advice = MODELS.map((model) => at(advise(model, []).stores, 0));
  const picks = advice.flatMap(({ candidates }) => candidates.map(({ key }) => nameOf(key)));
  const keys = [...new Set([...picks, ...study.rivals])];
  const trials = at(advise('simple', keys, '--prove').stores, 0).proof?.trials ?? [];
  const timeOf = (key: readonly string[]): number =>
    trials.find((one) => nameOf(one.key) === nameOf(key))?.measuredMs ?? Number.NaN;
  const fastest = at(
    trials.toSorted((a, b) => a.measuredMs - b.measuredMs),
    0,
  );

  return MODELS.flatMap((model, i): Result[] => {
    const { fileConstant, stores } = advise(model, keys);
    const { present, compared } = at(stores, 0);
    const layouts = distinct([present, ...compared], ({ key }) => nameOf(key));
    const advised = at(advice, i).key;
    // Every layout's figures, for whoever has to explain a miss.
    for (const { key, cost } of layouts)
      console.error(`${model}: ${nameOf(key)}: predicted ${grouped(cost)}, ${Math.round(timeOf(key))} ms`);
    const ratio = timeOf(advised) / fastest.measuredMs;
    const correlation = rankCorrelation(layouts.map(({ key, cost }) => [cost, timeOf(key)])) ?? 0;
    return [
      {
        what: `${study.what}, ${model} model: the advised layout against the fastest`,
        ours: `${nameOf(advised)}: ${Math.round(timeOf(advised))} ms`,
        peer: `${nameOf(fastest.key)}: ${Math.round(fastest.measuredMs)} ms`,
        figure: `${ratio.toFixed(2)}× the time`,
        target: '≤ 1.15×',
        met: ratio <= 1.15,
      },
      {
        what: `${study.what}, ${model} model: predicted against measured`,
        ours: `c = ${grouped(fileConstant)}`,
        peer: `${layouts.length} layouts`,
        figure: `rank correlation ${correlation.toFixed(2)}`,
        target: '≥ 0.8',
        met: correlation >= 0.8,
      },
    ];
  });
}

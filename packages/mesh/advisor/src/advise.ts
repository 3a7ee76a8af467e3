import { handoverOf } from '@cadastre/catalog/repartition/handover';
import { namesOf } from '@cadastre/contract/columns';
import { at, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { clipped, count, grouped } from '@cadastre/core/text';
import { keyId, keyNamed } from '@cadastre/cost/key';
import { fileLayoutOf, type LayoutSpec, specOf, type TableLayout } from '@cadastre/cost/layout';
import { layoutText } from '@cadastre/cost/layout-text';
import { TOLERANCE } from '@cadastre/cost/layouts/search';
import { rewriteCost, runsToRepay, sizesOf, winningRange } from '@cadastre/cost/payoff';
import { costOf, repeated } from '@cadastre/cost/price';
import { type Engine, engineFailure, withEngine } from '@cadastre/lake/query/engine';
import { MAX_COMBINATIONS } from '@cadastre/lake/write/stage';
import { assumed } from '@cadastre/workspace/constant';
import { type Case, type CaseOptions, caseOf } from './advice/case.ts';
import { holdBack } from './advice/held-back.ts';
import { type ProofOptions, prove } from './advice/prove.ts';
import type { CostModel, StoreLayout, StoreRanking } from './advice/ranking.ts';
import { recordAdvice } from './advice/record.ts';
import { rankLayouts } from './advice/refined/ranking.ts';
import type { Advice, Candidate, StoreAdvice } from './advice/result.ts';
import { rankKeys } from './advice/simple/ranking.ts';
import { type Query, singleQueries, weightedSample } from './advice/workload.ts';
import type { NamedStore } from './arrangements.ts';

/** Whatever needs more spills to disk. */
const MEMORY_LIMIT = '1GB';
const MOST_QUERIES: Record<CostModel, number> = { simple: 1_000, refined: 200 };
const MAX_STORES = 1_000;

export interface AdviceOptions extends CaseOptions, ProofOptions {
  /** By default, `refined` for an asset and `simple` for a scenario. */
  readonly model?: CostModel;
  /** In place of the scenario's or the workspace's. */
  readonly constant?: number;
  /** How many layouts to give for each store. */
  readonly top?: number;
  /** The most files that a store may have. */
  readonly maxFiles?: number;
  /** How many rows every layout is tried on. */
  readonly sampleRows?: number;
  /** Keys or whole layouts to price, however they rank. */
  readonly compare?: readonly (readonly string[] | LayoutSpec)[];
  /** Also write the layouts and time the workload on them. */
  readonly prove?: boolean;
}

function heldBackOf({ constant, workload }: Case, { present, advised }: StoreRanking): StoreAdvice['heldBack'] {
  const queries = Math.round(sum(workload.queries, ({ isHeldBack, times }) => (isHeldBack ? times : 0)));
  if (queries === 0 || !present.heldBackWork || !advised.heldBackWork) return undefined;
  const [presentCost, cost] = [costOf(present.heldBackWork, constant), costOf(advised.heldBackWork, constant)];
  return { queries, presentCost, cost, saving: presentCost - cost };
}

function rangeOf({ constant }: Case, { present, advised, tried, contributions }: StoreRanking): StoreAdvice['holds'] {
  // Among whole layouts many are about as good, so another has to win by more than the margin that simplicity has.
  const margin = contributions ? TOLERANCE : 1;
  const rivals = [present, ...tried]
    .map(({ key, work }) => ({ key, work: repeated(work, margin) }))
    // If an estimate is below the winner, sampling underestimated its cost.
    .filter(({ work }) => costOf(work, constant) >= costOf(advised.work, constant));
  const { from, to, below, above } = winningRange(advised.work, rivals);
  return { from, to, below: below ? namesOf(below.key) : null, above: above ? namesOf(above.key) : null };
}

async function adviceFor(subject: Case, store: NamedStore, ranking: StoreRanking): Promise<StoreAdvice> {
  const { constant, labels, asset } = subject;
  const { present, advised, compacted, best, compared, tried, contributions, selectedRows } = ranking;
  const candidateOf = (layout: StoreLayout): Candidate => {
    const { work, sizes, estimated, rowsRead } = layout;
    return {
      ...specOf(layout),
      cost: costOf(work, constant),
      cells: Math.round(work.cells),
      filesTouched: Math.round(work.files),
      ...sizesOf(sizes),
      ...(rowsRead !== undefined && { rowsRead, timesFloor: selectedRows ? rowsRead / selectedRows : null }),
      saving: costOf(present.work, constant) - costOf(work, constant),
      estimated,
    };
  };
  const winner = candidateOf(advised);
  const verdict = advised === present ? 'keep' : advised === compacted ? 'compact' : 'change';
  // Putting rows in order takes about as long again as writing them.
  const cells = sum(store.files, ({ rows }) => rows) * store.width * (advised.orderBy?.length ? 2 : 1);
  const outlay = verdict === 'keep' ? null : rewriteCost(cells, present.files, advised.files, constant.fileConstant);
  const isMerge = verdict === 'compact' && asset?.entry.origin.kind !== 'package';
  const handover =
    asset && store.surveyed && verdict !== 'keep'
      ? await handoverOf(asset.catalog, asset.entry, store.surveyed, isMerge ? undefined : advised)
      : {};
  return {
    name: store.name,
    label: Object.hasOwn(labels, store.name) ? labels[store.name] : undefined,
    asset: store.asset,
    ...winner,
    verdict,
    ...handover,
    contributions,
    floor: selectedRows,
    heldBack: heldBackOf(subject, ranking),
    present: candidateOf(present),
    compacted: compacted && candidateOf(compacted),
    candidates: best.map(candidateOf),
    compared: compared.map(candidateOf),
    layoutsTried: tried.length,
    keysTried: new Set(tried.map(({ key }) => keyId(key))).size,
    holds: rangeOf(subject, ranking),
    rewriteCost: outlay,
    runsToRepay: outlay === null ? null : runsToRepay(outlay, winner.saving),
  };
}

function comparedLayout({ rows }: Case, given: readonly string[] | LayoutSpec, model: CostModel): TableLayout {
  const spec = 'key' in given ? given : { key: given };
  const refusal = (problem: string): InputError => new InputError(`--compare "${layoutText(spec)}": ${problem}`);
  const key = keyNamed(rows.columns, spec.key);
  if ('problem' in key) throw refusal(key.problem);
  const files = fileLayoutOf(rows.columns, key, spec);
  if ('problems' in files) throw refusal(at(files.problems, 0).message);
  if (model === 'simple' && Object.keys(specOf({ key, ...files })).length > 1)
    throw refusal('The simple model knows only keys. Add --model refined.');
  return { key, ...files };
}

function refuseUnfit({ name, workload, stores }: Case): void {
  if (stores.length > MAX_STORES)
    throw new InputError(
      `${name} has ${count(stores.length, 'store')}, and the limit is ${grouped(MAX_STORES)}. Split by a coarser column.`,
    );
  if (workload.queries.length > 0) return;
  const reasons = workload.unpriced.slice(0, 5).map(({ place, reason }) => `\n  ${place}: ${clipped(reason, 200)}`);
  const others = workload.elsewhere ? ` ${count(workload.elsewhere, 'statement')} read only other tables.` : '';
  throw new InputError(
    `Nothing in ${workload.source} can be priced for ${name}.${others} Give --workload a file of queries that read it, ` +
      `or run some with "cadastre sql" first.${reasons.join('')}`,
  );
}

/** A mistyped value matches no partition, and so makes a layout look free. */
function idleWarnings(idle: readonly Query[]): string[] {
  if (idle.length === 0) return [];
  const example = idle[0]?.statement ? `, such as: ${clipped(idle[0].statement.sql.replace(/\s+/g, ' '), 120)}` : '.';
  return [`Check the values in ${count(idle.length, 'query', 'queries')} that no row can match${example}`];
}

export async function adviseOn(whole: Case, options: AdviceOptions): Promise<Advice> {
  refuseUnfit(whole);
  const { model = whole.asset ? 'refined' : 'simple', top = 3, maxFiles = 10_000, sampleRows } = options;
  if (maxFiles > MAX_COMBINATIONS) throw new InputError(`The limit for --max-files is ${grouped(MAX_COMBINATIONS)}.`);
  const { queries: given, ...workload } = whole.workload;
  const constant = options.constant === undefined ? whole.constant : assumed(options.constant, 'given with --constant');
  const all = model === 'simple' ? given : singleQueries(given);
  const some = weightedSample(all, MOST_QUERIES[model]);
  const queries = model === 'refined' ? holdBack(some) : some;
  const subject = { ...whole, constant, workload: { ...workload, queries } };
  const compare = (options.compare ?? []).map((layout) => comparedLayout(subject, layout, model));
  const rank = model === 'simple' ? rankKeys : rankLayouts;
  const ranking = await rank(subject, { top, maxFiles, sampleRows, compare }).catch((error) => {
    throw error instanceof RangeError || error instanceof TypeError
      ? error
      : engineFailure(error, 'The rows cannot be read');
  });

  const stores: StoreAdvice[] = [];
  for (const [i, store] of subject.stores.entries()) {
    const own = at(ranking.stores, i);
    const proof = options.prove ? await prove(subject, store, own, options) : undefined;
    stores.push({ ...(await adviceFor(subject, store, own)), proof });
  }
  const [cost, presentCost] = [sum(stores, (store) => store.cost), sum(stores, ({ present }) => present.cost)];
  // A key in use everywhere is a standard too, and may be one that the search does not reach.
  const shared = new Set(subject.stores.map(({ key }) => keyId(key))).size === 1;
  // The refined model prices real files and the same files rewritten a little apart, which must not favour the standard.
  const found = { key: namesOf(ranking.standard.key), cost: Math.max(cost, costOf(ranking.standard.work, constant)) };
  const standard = shared && presentCost <= found.cost ? { key: at(stores, 0).present.key, cost: presentCost } : found;
  const sampled = `${grouped(queries.length)} of the ${grouped(all.length)} different queries were priced, as a weighted sample.`;
  const advice: Advice = {
    subject: subject.name,
    rows: subject.rows.count,
    model,
    ...constant,
    workload: { ...workload, priced: sum(given, ({ times }) => times) },
    stores,
    cost,
    presentCost,
    standard,
    priceOfStandard: standard.cost - cost,
    priceOfFreeChoice: presentCost - standard.cost,
    notes: [...(all.length > MOST_QUERIES[model] ? [sampled] : []), ...ranking.notes],
    warnings: [...subject.warnings, ...idleWarnings(ranking.idle)],
  };
  const failure = subject.asset && recordAdvice(subject.asset.catalog, subject.asset.entry, advice);
  if (!failure) return advice;
  return { ...advice, warnings: [...advice.warnings, `The web app will not have this advice: ${failure}`] };
}

export function withAdviceEngine<T>({ prove }: AdviceOptions, action: (engine: Engine) => Promise<T>): Promise<T> {
  return withEngine(action, { memoryLimit: prove ? undefined : MEMORY_LIMIT });
}

/** Finds the cheapest layout for an asset, or the cheapest key for each store of a scenario. It changes no table. */
export function advise(target: string | undefined, options: AdviceOptions, from: string): Promise<Advice> {
  return withAdviceEngine(options, async (engine) => adviseOn(await caseOf(engine, target, options, from), options));
}

import { copyFileSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { at, distinct, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { type LayoutSpec, layoutId, specOf } from '@cadastre/cost/layout';
import { layoutText } from '@cadastre/cost/layout-text';
import { median, rankCorrelation, runsToRepay } from '@cadastre/cost/payoff';
import { ANYTHING, predicateOf } from '@cadastre/cost/predicate';
import { costOf } from '@cadastre/cost/price';
import { keyTest } from '@cadastre/cost/prune';
import { fullPath, localPathsOf } from '@cadastre/lake/files/locate';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { predicateSql } from '@cadastre/lake/query/key-sql';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import { type Surveyed, surveyPath } from '@cadastre/lake/survey/survey-path';
import { writeTable } from '@cadastre/lake/write/write';
import { listMatching } from '@cadastre/sql/relist';
import { withLease } from '@cadastre/storage/cache/lease';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { isDiskFull, systemReason } from '@cadastre/system/files';
import { withSlashes } from '@cadastre/system/paths';
import { type ScratchFolder, scratchFolder } from '@cadastre/system/scratch';
import type { NamedStore } from '../arrangements.ts';
import type { Case } from './case.ts';
import type { StoreLayout, StoreRanking } from './ranking.ts';
import { viewsSql } from './sql-workload.ts';
import { type Query, singleQueries, weightedSample } from './workload.ts';

const ROUNDS = 5;
/** No further round begins once a store has been timed for this long. */
const BUDGET_MS = 60_000;
const MOST_QUERIES = 200;

export interface Trial extends LayoutSpec {
  readonly present: boolean;
  readonly advised: boolean;
  readonly files: number;
  readonly predicted: number;
  /** One run of the workload, from the median time of each query. */
  readonly measuredMs: number;
  /** The part of it that the search did not see, if there is one. */
  readonly heldBackMs: number | null;
  /** Null for the present layout. */
  readonly writeMs: number | null;
  readonly runsToRepay: number | null;
}

export interface Proof {
  /** In the order of their predicted cost. */
  readonly trials: readonly Trial[];
  readonly rounds: number;
  readonly rankCorrelation: number | null;
  /** The advised layout's time, as a multiple of the fastest. */
  readonly advisedToFastest: number;
  readonly notes: readonly string[];
}

export interface ProofOptions {
  /** Where to make the scratch folder; by default among the system's temporary files. */
  readonly scratch?: string;
  readonly onProgress?: (step: string) => void;
}

/** The store's real files, as they are, so that many small ones are timed as such. */
async function copied({ storage, survey }: Surveyed, folder: string): Promise<Surveyed> {
  const originals = await fileIndexOf(survey).all();
  // A table's metadata can name files outside its folder, so the copies get names of their own.
  const files = survey.mapping
    ? originals.map((file, i) => ({ ...file, path: `${i}/${file.path.replace(/.*\//s, '')}` }))
    : originals;
  await withLease(async (lease) => {
    const sources = await localPathsOf(storage, originals, lease);
    for (const [i, { path }] of files.entries()) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      copyFileSync(at(sources, i), join(folder, path));
    }
  });
  const deleteFiles = survey.deleteFiles?.map((file) => ({ ...file, path: fullPath(storage.location, file.path) }));
  return { storage: new DiskStorage(folder), survey: { ...survey, files, deleteFiles } };
}

async function written({ rows, splitBy }: Case, store: NamedStore, layout: StoreLayout, folder: string) {
  const { engine, columns } = rows;
  const isOwn = splitBy ? predicateOf([{ column: splitBy.name, values: [store.value] }]) : ANYTHING;
  const relation = `FROM (${await rows.relation()}) WHERE ${predicateSql(isOwn, columns)}`;
  const began = performance.now();
  await writeTable(engine, { ...layout, relation, columns, dimensions: [], keepsOrder: true }, folder);
  const writeMs = performance.now() - began;
  return { table: await surveyPath(engine, folder, { declared: columns }), writeMs };
}

/** Plans and runs a query as `sql` does, and gives its count of rows. Hashing the answer keeps the engine from skipping any of it. */
async function run(engine: Engine, table: Surveyed, query: Query, lists: boolean): Promise<unknown> {
  const { predicate, columns, statement } = query;
  if (lists) await listMatching({ storage: table.storage }, table.survey, predicate);
  const relation = await relationOf(engine, table, await fileIndexOf(table.survey).matching(predicate, 'statistics'));
  if (statement) await engine.run(viewsSql(statement.tables, relation));
  const answer = statement
    ? `query(${literal(statement.sql)})`
    : `(SELECT ${columns.map(identifier).join(', ') || '1'} FROM (${relation}) WHERE ${predicateSql(predicate, table.survey.columns)})`;
  return (await engine.texts(`SELECT count(*), max(hash(*COLUMNS(*))) FROM ${answer}`))[0]?.[0];
}

/** The layouts take turns at each query, after a round that warms the caches and compares their answers. */
async function timed(engine: Engine, tables: readonly Surveyed[], queries: readonly Query[], lists: boolean) {
  let disagreeing = 0;
  const began = performance.now();
  for (const query of queries) {
    const answers = new Set<unknown>();
    for (const table of tables) answers.add(await run(engine, table, query, lists));
    if (answers.size > 1) disagreeing++;
  }
  const times = tables.map(() => queries.map((): number[] => []));
  let rounds = 0;
  do {
    for (const [q, query] of queries.entries()) {
      for (const [t, table] of tables.entries()) {
        const start = performance.now();
        await run(engine, table, query, lists);
        at(at(times, t), q).push(performance.now() - start);
      }
    }
  } while (++rounds < ROUNDS && performance.now() - began < BUDGET_MS);
  const totalsOf = (counts: (query: Query) => boolean | undefined): number[] =>
    times.map((own) => sum(queries.entries(), ([q, query]) => (counts(query) ? median(at(own, q)) * query.times : 0)));
  return { totals: totalsOf(() => true), heldBack: totalsOf(({ isHeldBack }) => isHeldBack), rounds, disagreeing };
}

function scratchIn(parent: string): ScratchFolder {
  try {
    return scratchFolder(resolve(parent), { removeOnSignal: true });
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new InputError(`${parent} cannot be written: ${systemReason(error)}. Give --scratch a folder that is there.`);
  }
}

/** Writes a store's present layout and its candidates to a scratch folder, and times the workload on each. */
export async function prove(
  subject: Case,
  store: NamedStore,
  { present, advised, compacted, best, compared }: StoreRanking,
  { scratch = tmpdir(), onProgress }: ProofOptions,
): Promise<Proof> {
  const { rows, splitBy, constant, workload } = subject;
  // To the refined model, real files are not the same as their layout written anew.
  const isUnique = store.hasRowFiles || (store.surveyed && present.rowsRead !== undefined);
  const idOf = (layout: StoreLayout): string =>
    layout === present && (isUnique || advised === compacted) ? 'present' : layoutId(layout);
  const all = [present, advised, ...(compacted ? [compacted] : []), ...best, ...compared];
  const layouts = distinct(all, idOf).sort((a, b) => costOf(a.work, constant) - costOf(b.work, constant));
  const asked = singleQueries(workload.queries).filter(({ predicate }) =>
    keyTest(splitBy ? [splitBy] : [], predicate)([store.value]),
  );
  const folder = scratchIn(scratch);
  const placeOf = (i: number): string => withSlashes(folder.pathOf(String(i)));
  try {
    const made: { table: Surveyed; writeMs?: number }[] = [];
    for (const [i, layout] of layouts.entries()) {
      onProgress?.(`Writing ${store.name} as ${layoutText(specOf(layout))}: ${count(layout.files, 'file')}`);
      const real = layout === present && store.surveyed;
      made.push(real ? { table: await copied(real, placeOf(i)) } : await written(subject, store, layout, placeOf(i)));
    }
    onProgress?.(`Timing ${count(layouts.length, 'layout')} of ${store.name}`);
    const { totals, heldBack, rounds, disagreeing } = await timed(
      rows.engine,
      made.map(({ table }) => table),
      weightedSample(asked, MOST_QUERIES),
      // Of a table with a log, `sql` lists no folder.
      !store.surveyed?.survey.mapping,
    );
    const timeOf = (layout: StoreLayout): number => at(totals, layouts.map(idOf).indexOf(idOf(layout)));
    const trials = layouts.map((layout, i): Trial => {
      const writeMs = layout === present ? null : (at(made, i).writeMs ?? null);
      return {
        ...specOf(layout),
        present: layout === present,
        advised: layout === advised,
        files: fileIndexOf(at(made, i).table.survey).count,
        predicted: costOf(layout.work, constant),
        measuredMs: at(totals, i),
        heldBackMs: at(heldBack, i) || null,
        writeMs,
        runsToRepay: writeMs === null ? null : runsToRepay(writeMs, timeOf(present) - at(totals, i)),
      };
    });
    const notes = [
      asked.length > MOST_QUERIES &&
        `${MOST_QUERIES} of the ${count(asked.length, 'query', 'queries')} were timed, as a weighted sample.`,
      disagreeing > 0 &&
        `${count(disagreeing, 'query', 'queries')} gave different counts of rows on different layouts.`,
    ].filter((note) => typeof note === 'string');
    return {
      trials,
      rounds,
      rankCorrelation: rankCorrelation(trials.map(({ predicted, measuredMs }) => [predicted, measuredMs])),
      advisedToFastest: timeOf(advised) / Math.min(...totals) || 1,
      notes,
    };
  } catch (error) {
    throw error instanceof Error && 'syscall' in error
      ? error
      : engineFailure(error, `The proof for ${store.name} failed`);
  } finally {
    folder.remove();
  }
}

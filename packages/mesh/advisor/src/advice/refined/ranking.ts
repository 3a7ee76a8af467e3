import { findColumn, namesOf } from '@cadastre/contract/columns';
import { at, distinct, sum } from '@cadastre/core/collections';
import { count, few, grouped, sameName } from '@cadastre/core/text';
import { keyId, sourceOf } from '@cadastre/cost/key';
import type { Estimate } from '@cadastre/cost/key-search';
import { filteredColumns } from '@cadastre/cost/key-terms';
import { type FileLayout, fileLayoutOf, filesOfPartition, type TableLayout } from '@cadastre/cost/layout';
import type { ColumnProfile } from '@cadastre/cost/layouts/encoding';
import { Simulation } from '@cadastre/cost/layouts/simulation';
import { columnsIn } from '@cadastre/cost/predicate';
import { priceOf } from '@cadastre/cost/price';
import { columnsOfTerm } from '@cadastre/cost/row-order';
import type { Case } from '../case.ts';
import { type Ranking, type SearchOptions, type StoreRanking, together } from '../ranking.ts';
import { Sample } from '../sample.ts';
import { derivedTerms, dimensionOf, firstRows, rankedColumns, valuesIn } from './columns.ts';
import { readQueries } from './queries.ts';
import { type StoreModel, StoreSearch } from './store-search.ts';
import { chunksOf, StoredLayout } from './stored.ts';
import { simulatedKey } from './writable.ts';

const MOST_COLUMNS = 8;
/** One row in so many is sampled, within these limits, so that the smallest row group has about 30. */
const [SAMPLED_EVERY, LEAST_SAMPLE, MOST_SAMPLE] = [250, 40_000, 1_000_000];

/** Reads the footers and draws the sample, and makes of them what each store's search needs. */
async function modelsOf(subject: Case, options: SearchOptions): Promise<StoreModel[]> {
  const { rows, stores, splitBy, workload, format } = subject;
  const { queries } = workload;
  const named = new Set(queries.flatMap(({ columns, predicate }) => [...columns, ...columnsIn(predicate)]));
  const read = rows.columns.filter(({ name }) => format === 'row' || named.has(name));
  const stored: (StoredLayout | undefined)[] = [];
  for (const { surveyed } of stores) stored.push(surveyed && (await StoredLayout.read(surveyed, read)));
  const written = stores.map(({ key }, i): FileLayout => {
    const layout = fileLayoutOf(rows.columns, key, stored[i]?.layout ?? {});
    return 'problems' in layout ? {} : layout;
  });

  const filtered = filteredColumns(rows.columns, queries).filter(({ name }) => name !== splitBy?.name);
  const given: TableLayout[] = [
    ...stores.map(({ key }, i) => ({ ...at(written, i), key: simulatedKey(key) })),
    ...options.compare,
  ];
  const terms = given.flatMap(({ key, orderBy = [] }) => [
    ...key,
    ...orderBy.flatMap((term) => (term.kind === 'value' ? term.column : columnsOfTerm(term))),
  ]);
  const columns = distinct([...filtered, ...terms.map(sourceOf)], ({ name }) => name);
  const size = options.sampleRows ?? Math.min(MOST_SAMPLE, Math.max(LEAST_SAMPLE, rows.count / SAMPLED_EVERY));
  const sample = await Sample.draw(subject, columns, size);
  const ranked = await rankedColumns(sample, columns, queries);
  const values = new Map(ranked.map((one) => [one.column.name, valuesIn(one, rows.count / sample.rows)]));
  const dimensions = filtered
    .slice(0, MOST_COLUMNS)
    .map((column) => dimensionOf(subject, column, values.get(column.name) ?? 0, options.maxFiles));
  const derived = await derivedTerms(sample, [...terms, ...dimensions.flatMap(({ keys }) => keys)]);
  const first = await firstRows(subject, read);
  const profileOf = (name: string): ColumnProfile => ({
    plainBytes: first.get(name)?.plainBytes ?? 0,
    values: values.get(name) ?? first.get(name)?.values ?? 0,
    isPersonal: subject.personal.some((other) => sameName(other, name)),
  });

  const models: StoreModel[] = [];
  for (const [i, store] of stores.entries()) {
    const { start, end, weight } = at(sample.slices, i);
    const table = {
      ...{ rows: Math.round((end - start) * weight), sampleRows: end - start, profileOf },
      chunks: chunksOf(rows.columns),
      columns: ranked.map((one) => ({ ...one, ranks: one.ranks.subarray(start, end) })),
      derived: derived.map((one) => ({ ...one, codes: one.codes.subarray(start, end) })),
    };
    const countFiles = async (layout: TableLayout): Promise<number[] | undefined> =>
      (await rows.groups(splitBy ? [splitBy, ...layout.key] : layout.key))
        ?.filter((group) => !splitBy || group.values[0] === store.value)
        .flatMap((group) => filesOfPartition(group.rows, layout));
    const simulation = new Simulation(table, await readQueries(subject, store, queries, table));
    models.push({ store, simulation, dimensions, stored: stored[i], written: at(written, i), countFiles });
  }
  return models;
}

/** Of the keys that are best for some store, the one that is best for all. */
function standardOf({ constant }: Case, searches: readonly StoreSearch[], stores: readonly StoreRanking[]): Estimate {
  if (stores.length === 1) return at(stores, 0).advised;
  const keys = distinct([[], ...stores.flatMap(({ best }) => best.map(({ key }) => key))], keyId);
  const shared = keys.map((key) => together(searches.map((search) => search.simulated({ key }))));
  const costOf = ({ work }: Estimate): number => priceOf(work, constant.fileConstant).cost;
  return shared.reduce((best, one) => (costOf(one) < costOf(best) ? one : best));
}

/** Prices the present files by their footers, and searches for better layouts on a sample. */
export async function rankLayouts(subject: Case, options: SearchOptions): Promise<Ranking> {
  const { rows, workload, splitBy } = subject;
  const models = await modelsOf(subject, options);
  const searches = models.map((model) => new StoreSearch(subject, model, options));
  const stores: StoreRanking[] = [];
  for (const search of searches) stores.push(await search.rank());

  const sampled = sum(models, ({ simulation }) => simulation.table.sampleRows);
  const tooFine = sum(searches, ({ search }) => search.tooFine);
  const tried = at(models, 0).dimensions.map(({ column }) => column);
  const untried = filteredColumns(rows.columns, workload.queries).filter(
    ({ name }) => name !== splitBy?.name && !findColumn(tried, name),
  );
  const notes = [
    sampled < rows.count &&
      `New layouts were priced on a sample of ${grouped(sampled)} of the ${count(rows.count, 'row')}. Their files were counted in all rows, unless marked with ~.`,
    tooFine > 0 &&
      `The search left out ${count(tooFine, 'layout')} of over ${count(options.maxFiles, 'file')}. --max-files moves the limit.`,
    untried.length > 0 &&
      `Only the ${MOST_COLUMNS} columns that are filtered on most were tried, and not ${few(namesOf(untried))}.`,
  ].filter((note) => typeof note === 'string');
  const idle = workload.queries.filter((_, i) =>
    models.every(({ simulation }) => at(simulation.queries, i).selectedRows === 0),
  );
  return { stores, standard: standardOf(subject, searches, stores), idle, notes };
}

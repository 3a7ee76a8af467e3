import { type Column, namesOf } from '@cadastre/contract/columns';
import { at, distinct, groupBy, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { count, few, grouped, sameName } from '@cadastre/core/text';
import { workloadIn } from '@cadastre/cost/arrangement';
import { keyId, sourceOf } from '@cadastre/cost/key';
import { type Estimate, KeySearch, type Term } from '@cadastre/cost/key-search';
import { filteredColumns, termsOf } from '@cadastre/cost/key-terms';
import { costOf, priceOf } from '@cadastre/cost/price';
import type { Case } from '../case.ts';
import { type Ranking, type SearchOptions, type StoreRanking, together } from '../ranking.ts';
import { Sample } from '../sample.ts';
import { type Key, type KeyedStore, LayoutPricer } from './layouts.ts';

const MOST_COLUMNS = 12;
/** Beyond the keys that are shown, how many more a store may have counted in full because sampling underestimated their cost. */
const SPARE_COUNTS = 4;

type Order = (a: Estimate, b: Estimate) => number;

/** Cheapest first. Of keys that cost the same, the one with fewer files, then the plainer. */
function byCost(constant: number): Order {
  const complexity = ({ key }: Estimate): number => sum(key, ({ derived }) => (derived ? 3 : 2));
  return (a, b) =>
    priceOf(a.work, constant).cost - priceOf(b.work, constant).cost ||
    a.files - b.files ||
    complexity(a) - complexity(b);
}

/** Keys that make the same files, such as one with the year added to a year's rows, are one choice. */
const outcomeOf = ({ work, files }: Estimate): string => `${work.cells} ${work.files} ${files}`;

/** The keys that every store can have, each with its total. */
function sharedKeys(tried: readonly (readonly Estimate[])[]): Estimate[] {
  const byKey = groupBy(tried.flat(), ({ key }) => keyId(key));
  return [...byKey.values()].filter((parts) => parts.length === tried.length).map(together);
}

async function termsIn(subject: Case, sample: Sample, columns: readonly Column[], maxFiles: number) {
  const terms: Term[] = [];
  let tooFine = 0;
  for (const column of columns) {
    const values = await sample.countValues(column);
    const isPersonal = subject.personal.some((name) => sameName(name, column.name));
    for (const term of termsOf(column, values, subject.workload.queries, isPersonal)) {
      if (!term.derived && values > maxFiles * subject.stores.length) tooFine++;
      else terms.push(await sample.termOf(term));
    }
  }
  // Coarse folders go above fine ones.
  return { terms: terms.sort((a, b) => a.values.length - b.values.length), tooFine };
}

/** Replaces estimates with exact figures, cheapest first, until none that is left could enter the best few. */
async function settle(
  estimates: readonly Estimate[],
  wanted: number,
  order: Order,
  exact: (key: Key) => Promise<Estimate | undefined>,
): Promise<Estimate[]> {
  const settled: Estimate[] = [];
  for (const estimate of distinct(estimates, outcomeOf)) {
    const last = settled[wanted - 1];
    if (last && (order(last, estimate) <= 0 || settled.length >= wanted + SPARE_COUNTS)) break;
    const one = await exact(estimate.key);
    if (one) settled.push(one);
    settled.sort(order);
  }
  return settled;
}

/** The best keys of each store and of all together, and how many keys had too many files once they were counted. */
async function choose(subject: Case, layouts: LayoutPricer, tried: readonly Estimate[][], options: SearchOptions) {
  const { constant } = subject;
  const order = byCost(constant.fileConstant);
  const { top, maxFiles, compare } = options;
  const settled = tried.map(() => new Map<string, KeyedStore | undefined>());
  const layoutOf = async (index: number, key: Key): Promise<KeyedStore | undefined> => {
    const known = at(settled, index);
    if (!known.has(keyId(key))) {
      const layout = await layouts.under(index, key);
      known.set(keyId(key), layout && layout.files <= maxFiles ? layout : undefined);
    }
    return known.get(keyId(key));
  };
  const standards = await settle(sharedKeys(tried).sort(order), 1, order, async (key) => {
    const parts: (KeyedStore | undefined)[] = [];
    for (const index of tried.keys()) parts.push(await layoutOf(index, key));
    return parts.includes(undefined) ? undefined : together(parts as KeyedStore[]);
  });

  const stores: (StoreRanking & { advised: KeyedStore })[] = [];
  for (const [index, own] of tried.entries()) {
    await settle(own, top, order, (key) => layoutOf(index, key));
    const compared: KeyedStore[] = [];
    for (const { key } of compare) {
      const layout = await layouts.under(index, key, true);
      if (!layout) throw new InputError(`--compare ${namesOf(key)} would make too many files. Use a coarser key.`);
      compared.push(layout);
    }
    const known = at(settled, index);
    const fitting = [...known.values(), ...compared].flatMap((one) => (one && one.files <= maxFiles ? one : []));
    const [present, best] = [layouts.present(index), distinct(fitting.sort(order), outcomeOf).slice(0, top)];
    const [first = present] = best;
    const hasSameKey = keyId(first.key) === keyId(present.key);
    const isSame = hasSameKey && first.files === present.files && !at(subject.stores, index).hasRowFiles;
    const advised = !isSame && costOf(first.work, constant) < costOf(present.work, constant) ? first : present;
    stores.push({
      present,
      advised,
      compacted: hasSameKey && advised !== present ? advised : undefined,
      best,
      compared,
      tried: own.flatMap((one) => (known.has(keyId(one.key)) ? (known.get(keyId(one.key)) ?? []) : one)),
    });
  }
  const tooFine = settled.flatMap((known) => [...known.values()]).filter((layout) => !layout).length;
  return { stores, standard: at(standards, 0), tooFine };
}

/** Tries every key on a sample, then counts the most promising in all the rows. */
export async function rankKeys(subject: Case, options: SearchOptions): Promise<Ranking> {
  const { rows, splitBy, format, workload } = subject;
  const { maxFiles } = options;
  const order = byCost(subject.constant.fileConstant);
  const filtered = filteredColumns(rows.columns, workload.queries).filter(({ name }) => name !== splitBy?.name);
  const keyed = [...subject.stores.map(({ key }) => key), ...options.compare.map(({ key }) => key)]
    .flat()
    .map(sourceOf);
  const columns = distinct([...filtered, ...keyed], ({ name }) => name);
  const sample = await Sample.draw(subject, columns, options.sampleRows);
  const { terms, tooFine: fineTerms } = await termsIn(subject, sample, filtered.slice(0, MOST_COLUMNS), maxFiles);
  const search = new KeySearch({
    terms,
    queries: workload.queries,
    splitBy,
    format,
    width: rows.columns.length,
    maxFiles,
  });
  const found = sample.slices.map((slice) => search.keysIn(slice));
  const tried = found.map(({ estimates }) => estimates.sort(order));
  const { stores, standard, ...chosen } = await choose(
    subject,
    new LayoutPricer(subject, sample, search),
    tried,
    options,
  );
  const laidOut = subject.stores.map((store, i) => {
    const { key, sizes } = at(stores, i).advised;
    return { ...store, key, files: sizes };
  });
  const idle = workload.queries.filter((query) =>
    laidOut.every((store) => workloadIn(store, splitBy, [query], format).files === 0),
  );
  const tooFine = fineTerms + chosen.tooFine + sum(found, (one) => one.tooFine);
  const notes = [
    !sample.isWhole &&
      `Keys were tried on a sample of ${grouped(sample.rows)} of the ${count(rows.count, 'row')}. Those shown were ` +
        'then counted in all rows, unless marked with ~. The range of constants rests on the sample.',
    tooFine > 0 &&
      `The search stopped at ${count(tooFine, 'key')} that would make over ${count(maxFiles, 'file')} in a store. ` +
        '--max-files moves the limit.',
    filtered.length > MOST_COLUMNS &&
      `Only the ${MOST_COLUMNS} columns that are filtered on most were tried, and not ` +
        `${few(namesOf(filtered.slice(MOST_COLUMNS)))}.`,
  ].filter((note) => typeof note === 'string');
  return { stores, standard, idle, notes };
}

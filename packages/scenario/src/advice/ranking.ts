import { type Column, namesOf } from '@cadastre/contract/columns';
import { at, distinct, groupBy, sum } from '@cadastre/core/collections';
import { count, few, grouped, sameName } from '@cadastre/core/text';
import { type Store, workloadIn } from '@cadastre/cost/arrangement';
import { type KeyColumn, keyId, sourceOf } from '@cadastre/cost/key';
import { type Estimate, KeySearch, type Term } from '@cadastre/cost/key-search';
import { filteredColumns, termsOf } from '@cadastre/cost/key-terms';
import { priceOf, totalWork, type Work } from '@cadastre/cost/price';
import type { Case } from './case.ts';
import { RefinedModel, widthsOf } from './refined.ts';
import { Sample } from './sample.ts';

const MOST_COLUMNS = 12;
/** Beyond the keys that are shown, how many more a store may have counted in full because the sample flattered them. */
const SPARE_COUNTS = 4;
/** Each full count is a pass over all rows. */
const MOST_COUNTS = 60;
/** How many of the simple model's best keys the refined one prices, besides every key of one column. */
const SHORTLIST = 16;

export type CostModel = 'simple' | 'refined';
export type Key = readonly KeyColumn[];

export interface SearchOptions {
  readonly model: CostModel;
  readonly top: number;
  readonly maxFiles: number;
  readonly sampleRows?: number;
  /** Keys to price, however they rank. */
  readonly compare: readonly Key[];
}

/** A store under a key, with its files. */
export interface Layout extends Estimate {
  readonly sizes: Store['files'];
  /** Its files were counted in a sample only. */
  readonly estimated: boolean;
}

export interface StoreRanking {
  readonly present: Layout;
  /** Cheapest first. */
  readonly best: readonly Layout[];
  readonly compared: readonly Layout[];
  /** Every key that was tried. */
  readonly tried: readonly Estimate[];
}

export interface Ranking {
  readonly stores: readonly StoreRanking[];
  /** The best key for all stores alike. */
  readonly standard: Estimate;
  /** Where the search was less than whole. */
  readonly notes: readonly string[];
}

/** Cheapest first. Of keys that cost the same, the one with fewer files, then the plainer. */
function byCost(constant: number): (a: Estimate, b: Estimate) => number {
  const intricacy = ({ key }: Estimate): number => sum(key, ({ derived }) => (derived ? 3 : 2));
  return (a, b) =>
    priceOf(a.work, constant).cost - priceOf(b.work, constant).cost || a.files - b.files || intricacy(a) - intricacy(b);
}

function together(parts: readonly Estimate[]): Estimate {
  return {
    key: at(parts, 0).key,
    work: totalWork(parts.map(({ work }) => work)),
    files: sum(parts, ({ files }) => files),
  };
}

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

/** Tries every key on a sample, then counts the most promising in all the rows. */
class Ranker {
  private readonly counted = new Map<string, Map<unknown, Store['files']> | undefined>();
  private readonly pricers = new Map<string, (store: number) => Work>();

  constructor(
    private readonly subject: Case,
    private readonly sample: Sample,
    private readonly search: KeySearch,
    private readonly refined?: RefinedModel,
  ) {}

  async present(index: number): Promise<Layout> {
    const store = at(this.subject.stores, index);
    const pricer = await this.refined?.pricerOf(store.key);
    const work = pricer?.(index, store.surveyed?.survey) ?? this.simpleWork(store);
    return { key: store.key, work, files: store.files.length, sizes: store.files, estimated: false };
  }

  async refinedWork(index: number, key: Key): Promise<Work | undefined> {
    const pricer = this.pricers.get(keyId(key)) ?? (await this.refined?.pricerOf(key));
    if (pricer) this.pricers.set(keyId(key), pricer);
    return pricer?.(index);
  }

  /** `isForeign` is for a key that the search did not try, and so has to be counted. */
  async layout(index: number, key: Key, isForeign = false): Promise<Layout | undefined> {
    const [slice, { value, width }] = [at(this.sample.slices, index), at(this.subject.stores, index)];
    const canCount = this.counted.has(JSON.stringify(key)) || this.counted.size < MOST_COUNTS;
    const isCounted = isForeign || (slice.weight > 1 && canCount);
    const sizes = isCounted ? (await this.count(key))?.get(value) : this.search.filesIn(slice, key);
    if (!sizes) return undefined;
    const work = (await this.refinedWork(index, key)) ?? this.simpleWork({ value, width, key, files: sizes });
    return { key, work, files: sizes.length, sizes, estimated: !isCounted && slice.weight > 1 };
  }

  private simpleWork(store: Store): Work {
    return workloadIn(store, this.subject.splitBy, this.subject.workload.queries, this.subject.format);
  }

  private async count(key: Key): Promise<Map<unknown, Store['files']> | undefined> {
    const [{ rows, splitBy }, id] = [this.subject, JSON.stringify(key)];
    if (this.counted.has(id)) return this.counted.get(id);
    const groups = await rows.groups(splitBy ? [splitBy, ...key] : key);
    const files = groups?.map(({ values, rows }) => ({
      store: splitBy ? values[0] : null,
      partition: values.slice(splitBy ? 1 : 0),
      rows,
    }));
    this.counted.set(id, files && groupBy(files, ({ store }) => store));
    return this.counted.get(id);
  }
}

export async function rank(subject: Case, options: SearchOptions): Promise<Ranking> {
  const { rows, splitBy, stores, format, workload } = subject;
  const { top, maxFiles, compare } = options;
  const order = byCost(subject.constant.fileConstant);
  const filtered = filteredColumns(rows.columns, workload.queries).filter(({ name }) => name !== splitBy?.name);
  const keyed = [...stores.map(({ key }) => key), ...compare].flat().map(sourceOf);
  const sample = await Sample.draw(
    subject,
    distinct([...filtered, ...keyed], ({ name }) => name),
    options.sampleRows,
  );
  const { terms, tooFine: fineTerms } = await termsIn(subject, sample, filtered.slice(0, MOST_COLUMNS), maxFiles);
  const search = new KeySearch({
    terms,
    asks: workload.queries,
    splitBy,
    format,
    width: rows.columns.length,
    maxFiles,
  });
  const refined =
    options.model === 'refined' ? new RefinedModel(subject, sample, filtered, await widthsOf(subject)) : undefined;
  const ranker = new Ranker(subject, sample, search, refined);

  const found = sample.slices.map((slice) => search.keysIn(slice));
  let tooFine = fineTerms + sum(found, (one) => one.tooFine);
  const tried = found.map(({ estimates }) => estimates.sort(order));
  const simplyTried = sum(tried, ({ length }) => length);
  if (refined) {
    const shortlist = [
      ...sharedKeys(tried).sort(order).slice(0, SHORTLIST),
      ...tried.flatMap((own) => own.slice(0, top)),
    ];
    const listed = new Set(shortlist.map(({ key }) => keyId(key)));
    for (const [index, own] of tried.entries()) {
      const priced: Estimate[] = [];
      for (const one of own.filter(({ key }) => key.length < 2 || listed.has(keyId(key))))
        priced.push({ ...one, work: (await ranker.refinedWork(index, one.key)) ?? one.work });
      tried[index] = priced.sort(order);
    }
  }

  /** Settles estimates in order, until none that is left could enter the best few. */
  const settle = async <T extends Estimate>(
    estimates: readonly Estimate[],
    wanted: number,
    exact: (key: Key) => Promise<T | undefined>,
  ) => {
    const settled: T[] = [];
    for (const estimate of estimates) {
      const last = settled[wanted - 1];
      if (last && (order(last, estimate) <= 0 || settled.length >= wanted + SPARE_COUNTS)) break;
      const one = await exact(estimate.key);
      if (one) settled.push(one);
      settled.sort(order);
    }
    return settled;
  };
  const layouts = stores.map(() => new Map<string, Layout | undefined>());
  const layoutOf = async (index: number, key: Key): Promise<Layout | undefined> => {
    const known = at(layouts, index);
    if (known.has(keyId(key))) return known.get(keyId(key));
    const layout = await ranker.layout(index, key);
    const fits = layout && layout.files <= maxFiles;
    if (!fits) tooFine++;
    known.set(keyId(key), fits ? layout : undefined);
    return known.get(keyId(key));
  };
  const standards = await settle(sharedKeys(tried).sort(order), 1, async (key) => {
    const parts: (Layout | undefined)[] = [];
    for (const index of stores.keys()) parts.push(await layoutOf(index, key));
    return parts.includes(undefined) ? undefined : together(parts as Layout[]);
  });

  const ranked: StoreRanking[] = [];
  for (const [index, own] of tried.entries()) {
    await settle(own, top, (key) => layoutOf(index, key));
    const known = at(layouts, index);
    const compared: Layout[] = [];
    for (const key of compare) compared.push(...[(await ranker.layout(index, key, true)) ?? []].flat());
    const best = distinct(
      [...known.values(), ...compared].filter((one) => one !== undefined),
      ({ key }) => keyId(key),
    )
      .filter(({ files }) => files <= maxFiles)
      .sort(order)
      .slice(0, top);
    const latest = own.flatMap((one) => (known.has(keyId(one.key)) ? (known.get(keyId(one.key)) ?? []) : one));
    ranked.push({ present: await ranker.present(index), best, compared, tried: latest });
  }

  const notes = [
    !sample.isWhole &&
      `Keys were tried on a sample of ${grouped(sample.rows)} of the ${count(rows.count, 'row')}. The files of those shown were then ` +
        'counted in all rows, unless marked with ~; the range of constants rests on the sample.',
    refined &&
      `The refined model priced ${grouped(sum(tried, ({ length }) => length))} of ${count(simplyTried, 'key')}: those of one column, and the ` +
        "simple model's best.",
    tooFine > 0 &&
      `The search stopped at ${count(tooFine, 'key')} that would make over ${count(maxFiles, 'file')} in a store. --max-files moves the limit.`,
    filtered.length > MOST_COLUMNS &&
      `Only the ${MOST_COLUMNS} columns that are filtered on most were tried, and not ${few(namesOf(filtered.slice(MOST_COLUMNS)))}.`,
  ].filter((note) => typeof note === 'string');
  return { stores: ranked, standard: at(standards, 0), notes };
}

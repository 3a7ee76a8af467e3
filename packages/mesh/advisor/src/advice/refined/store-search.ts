import type { NamedStore } from '@cadastre/advisor/arrangements';
import { at, distinct, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { keyId, sourceOf } from '@cadastre/cost/key';
import { type FileLayout, layoutId, specOf, type TableLayout } from '@cadastre/cost/layout';
import { layoutText } from '@cadastre/cost/layout-text';
import type { Dimension } from '@cadastre/cost/layouts/moves';
import { type Reading, totalReading } from '@cadastre/cost/layouts/reading';
import { complexityOf, LayoutSearch, TOLERANCE, type Tried } from '@cadastre/cost/layouts/search';
import type { Simulation } from '@cadastre/cost/layouts/simulation';
import { COMPACT_BYTES, mergesOf } from '@cadastre/cost/merges';
import { costOf } from '@cadastre/cost/price';
import { columnsOfTerm } from '@cadastre/cost/row-order';
import { formatsOf } from '@cadastre/lake/tables/formats';
import { MAX_COMBINATIONS } from '@cadastre/lake/write/stage';
import { yieldIfDue } from '@cadastre/system/exit-hooks';
import { reportProgress } from '@cadastre/system/progress';
import type { Case } from '../case.ts';
import { heldBackWeights, searchWeights } from '../held-back.ts';
import type { Contributions, SearchOptions, StoreLayout, StoreRanking } from '../ranking.ts';
import type { StoredLayout } from './stored.ts';
import { simulatedKey, withKeptOrder, writableBy } from './writable.ts';

/**
 * The cheapest of hundreds of estimates is a little too low, and another sample has another. So a rewrite has to save
 * more than the margin for simplicity, and more again once the files are in a chosen layout, or a nightly run would never rest.
 */
const [KEEP_MARGIN, CHOSEN_MARGIN] = [1.05, 1.12];
const WELL_SAMPLED = 8;

interface Priced extends StoreLayout {
  /** For the queries that the search sees, which alone decide. */
  readonly seenCost: number;
}

export interface StoreModel {
  readonly store: NamedStore;
  readonly simulation: Simulation;
  readonly dimensions: readonly Dimension[];
  readonly stored?: StoredLayout;
  /** What Cadastre wrote its files with. */
  readonly written: FileLayout;
  /** Gives the rows of each file of a layout, counted in the table, or `undefined` if there are too many. */
  countFiles(layout: TableLayout): Promise<number[] | undefined>;
}

/** The search for one store's layout, and what is to be said of its result. */
export class StoreSearch {
  readonly search: LayoutSearch;
  private readonly presentKey: TableLayout['key'];
  private readonly weights: Record<'seen' | 'heldBack', readonly { readonly times: number }[]>;

  constructor(
    private readonly subject: Case,
    private readonly model: StoreModel,
    private readonly options: SearchOptions,
  ) {
    const { store, simulation, dimensions, written } = model;
    const queries = subject.workload.queries.map((query, i) => ({ ...query, times: at(simulation.queries, i).times }));
    const engine = store.surveyed && formatsOf(store.surveyed.survey).table.ownEngine;
    const writable = (layout: TableLayout): TableLayout | undefined => {
      // A scenario's stores differ in their keys alone.
      if (!subject.asset) return { key: layout.key };
      return engine ? writableBy(engine, layout) : withKeptOrder(layout, written);
    };
    this.presentKey = simulatedKey(store.key);
    this.weights = { seen: searchWeights(queries), heldBack: heldBackWeights(queries) };
    const { fileConstant } = subject.constant;
    const space = { dimensions, presentKey: this.presentKey, fileConstant, maxFiles: options.maxFiles, writable };
    this.search = new LayoutSearch(simulation, this.weights.seen, space, (layouts) => {
      reportProgress('layouts tried', layouts);
      return yieldIfDue();
    });
  }

  /** Any layout, with its files as the sample has them. */
  simulated(layout: TableLayout): Priced {
    const { readings, files } = this.model.simulation.run(layout);
    const { rows, sampleRows } = this.model.simulation.table;
    return this.priced(layout, readings, files, sampleRows < rows && layout.key.length > 0);
  }

  async rank(): Promise<StoreRanking> {
    const { search, model, options } = this;
    const present = await this.present();
    const compacted = await this.compacted();
    const chosen = await this.chosen();
    const cheapest = Math.min(...[search.tried[0]?.cost, chosen?.seenCost].map((cost) => cost ?? Infinity));
    const margin = model.stored?.layout && !compacted ? CHOSEN_MARGIN : KEEP_MARGIN;
    const simplest = [compacted, chosen].find((one) => one && one.seenCost <= cheapest * TOLERANCE) ?? chosen;
    const isKept = !simplest || present.seenCost <= cheapest * margin || this.costOf(simplest) >= this.costOf(present);
    const advised = isKept ? present : simplest;

    const compared: Priced[] = [];
    for (const layout of options.compare) {
      const counted = await this.counted(layout, MAX_COMBINATIONS);
      if (!counted)
        throw new InputError(`--compare "${layoutText(specOf(layout))}" would make too many files. Use a coarser key.`);
      compared.push(counted);
    }
    const { queries } = model.simulation;
    return {
      ...{ present, advised, compacted, compared },
      best: (await this.shortlist(isKept ? [] : [advised])).sort((a, b) => this.costOf(a) - this.costOf(b)),
      tried: search.tried.map(({ layout, readings, files }) => ({
        ...{ key: layout.key, files: files.length },
        work: totalReading(queries, readings),
      })),
      contributions: this.contributions(present, compacted, advised),
      selectedRows: Math.round(sum(queries, ({ selectedRows, times }) => selectedRows * times)),
    };
  }

  private costOf({ work }: Pick<StoreLayout, 'work'>): number {
    return costOf(work, this.subject.constant);
  }

  private priced(
    layout: TableLayout,
    readings: readonly Reading[],
    files: readonly number[],
    estimated: boolean,
  ): Priced {
    const { rows, ...work } = totalReading(this.model.simulation.queries, readings);
    return {
      ...{ ...layout, work, estimated, files: files.length, rowsRead: Math.round(rows) },
      sizes: files.map((own) => ({ rows: own })),
      heldBackWork: totalReading(this.weights.heldBack, readings),
      seenCost: this.costOf({ work: totalReading(this.weights.seen, readings) }),
    };
  }

  private async counted(layout: TableLayout, maxFiles = this.options.maxFiles): Promise<Priced | undefined> {
    const simulated = this.simulated(layout);
    const files = simulated.estimated ? await this.model.countFiles(layout) : simulated.sizes.map(({ rows }) => rows);
    if (!files || files.length > maxFiles) return undefined;
    return { ...simulated, files: files.length, sizes: files.map((rows) => ({ rows })), estimated: false };
  }

  private async present(): Promise<Priced> {
    const { store, stored, simulation, written } = this.model;
    const files = store.files.map(({ rows }) => rows);
    const readings: Reading[] = [];
    if (stored) for (const query of simulation.queries) readings.push(await stored.reading(query));
    else readings.push(...simulation.run({ key: store.key }).readings);
    return this.priced({ ...written, key: store.key }, readings, files, false);
  }

  /** A key with rows in their present order, in the sizes that the files were written with or else that `compact` makes. */
  private merged(key = this.presentKey): TableLayout {
    const { store, written, simulation } = this.model;
    if (written.fileRows) return withKeptOrder({ ...written, orderBy: [], key }, written);
    const { rows = 0, bytes = 0 } = store.hasRowFiles ? {} : (store.surveyed?.survey ?? {});
    const fileRows = Math.ceil(Number(((COMPACT_BYTES * rows) / bytes).toPrecision(2)));
    const weight = simulation.table.rows / simulation.table.sampleRows;
    const isCut = simulation.partitionsOf({ key }).some((sampled) => sampled * weight > fileRows);
    return withKeptOrder({ key, fileRows: isCut ? fileRows : undefined }, written);
  }

  private async compacted(): Promise<Priced | undefined> {
    const { store, written } = this.model;
    if (!store.surveyed) return undefined;
    const { survey } = store.surveyed;
    const [files, most] = [await fileIndexOf(survey).all(), { bytes: COMPACT_BYTES, rows: written.fileRows }];
    const hasSmall = mergesOf(files, most, survey.mapping !== undefined).length < files.length;
    return hasSmall || store.hasRowFiles ? this.counted(this.merged(), Infinity) : undefined;
  }

  /** The search's choice, unless a count shows it to have too many files, and then the next that has not. */
  private async chosen(): Promise<Priced | undefined> {
    const first = await this.search.run();
    for (const { layout } of distinct([...(first ? [first] : []), ...this.search.tried], (one) =>
      keyId(one.layout.key),
    )) {
      const counted = await this.counted(layout);
      if (counted) return counted;
      this.search.tooFine++;
    }
    return undefined;
  }

  /**
   * The advised layout, the cheapest, and then each one that is the cheapest of those that are simpler. Others that
   * differ in more than their sizes fill the list.
   */
  private async shortlist(first: readonly Priced[]): Promise<Priced[]> {
    const shapeOf = ({ key, orderBy = [] }: TableLayout): string =>
      JSON.stringify([keyId(key.map(sourceOf)), orderBy.map((term) => keyId(columnsOfTerm(term)))]);
    const complexity = ({ layout }: Tried): number => complexityOf(layout, this.presentKey);
    const own = layoutId({ ...this.model.written, key: this.presentKey });
    const tried = this.search.tried.filter(({ layout }) => layoutId(layout) !== own);
    // Layouts that cost the same make the same files, as one does with the year added to a year's rows.
    const different = distinct(
      tried.sort((a, b) => a.cost - b.cost || complexity(a) - complexity(b)),
      ({ cost }) => cost,
    );
    const simpler: Tried[] = [];
    for (const one of different) if (simpler.every((other) => complexity(one) < complexity(other))) simpler.push(one);
    const listed = [...first];
    const taken = new Set(first.map(shapeOf));
    for (const { layout } of [...simpler, ...different]) {
      if (listed.length >= this.options.top) break;
      if (taken.has(shapeOf(layout))) continue;
      taken.add(shapeOf(layout));
      // Where the sample has several rows of every partition, it has hardly missed any, and a pass over the table is spared.
      const isSampled = this.model.simulation.partitionsOf(layout).every((rows) => rows >= WELL_SAMPLED);
      const counted = isSampled ? this.simulated(layout) : await this.counted(layout);
      if (counted) listed.push(counted);
    }
    return listed;
  }

  /** Each part is added to those before it. One that only pays together with a later one leaves the saving to that. */
  private contributions(present: Priced, compacted: Priced | undefined, advised: Priced): Contributions {
    const { key, orderBy, rowGroupRows, fileRows, bloomFilters = [] } = advised;
    const isOwn = advised !== present && advised !== compacted;
    const hasNewKey = isOwn && keyId(key) !== keyId(this.presentKey);
    const base = hasNewKey ? this.merged(key) : this.merged();
    const hasNewOrder = isOwn && layoutId({ key, orderBy }) !== layoutId({ key, orderBy: base.orderBy });
    const least = this.costOf(advised);
    let cost = this.costOf(present);
    const step = (layout: Pick<StoreLayout, 'work'> | undefined | false): number => {
      const saving = layout ? Math.max(0, cost - Math.max(least, this.costOf(layout))) : 0;
      cost -= saving;
      return saving;
    };
    return {
      compaction: step(compacted),
      key: step(hasNewKey && this.simulated(base)),
      order: step(hasNewOrder && this.simulated({ ...base, orderBy })),
      sizes: step(
        isOwn && (bloomFilters.length > 0 ? this.simulated({ key, orderBy, rowGroupRows, fileRows }) : advised),
      ),
      bloomFilters: step(advised),
    };
  }
}

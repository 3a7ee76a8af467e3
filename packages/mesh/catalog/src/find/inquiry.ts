import { type Column, findColumn, namesOf, requireColumn } from '@cadastre/contract/columns';
import { liveRows, type Survey } from '@cadastre/contract/survey';
import { at, sum } from '@cadastre/core/collections';
import { columnsIn, predicateOf } from '@cadastre/cost/predicate';
import { FileReader } from '@cadastre/lake/files/read-files';
import { named } from '@cadastre/lake/query/demand';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { groupsOf } from '@cadastre/lake/query/groups';
import { predicateSql } from '@cadastre/lake/query/key-sql';
import { identifier } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import { computedOnce, MANY_TESTS } from '@cadastre/lake/query/select';
import { wholeTable } from '@cadastre/lake/query/whole';
import type { Catalog } from '../catalog.ts';
import { labelOf } from '../drift/label.ts';
import { type Checked, currentSurvey, type Verdict, verifyEntry } from '../drift/verify.ts';
import { type Entry, lacksSurvey, subjectOf } from '../entry.ts';
import { Comparison } from './comparison.ts';
import { type Extent, rangeColumns, rangesByBounds } from './extent.ts';
import type { ReadCoverage } from './fit.ts';
import { filesFor, filesWithin, type Holder, holderOf } from './holder.ts';
import { Judge, type Judgement, type Question, type View } from './judge.ts';
import type { ListFilter } from './needs.ts';
import { periodsOf } from './periods.ts';
import type { Shortfall } from './shortfall.ts';
import { tallyBounds } from './tally-bounds.ts';
import { boundsOfTexts, tallyRows } from './tally-rows.ts';

export type { Judgement, Question, View } from './judge.ts';

/** One question put to a catalog. Storage is looked at once for each asset, and only when that is asked for. */
export class Inquiry extends Judge<Entry> {
  /** Assets whose rows had to be read. */
  readonly read = new Set<string>();
  /** The assets that have been compared with storage so far. */
  readonly verdicts = new Map<Entry, Verdict>();
  /** The assets that were ruled out by comparing them with their subjects. */
  readonly shortfalls = new Map<Entry, Shortfall>();
  private readonly comparisons = new Map<string, Comparison<Entry>>();

  constructor(
    readonly catalog: Catalog,
    question: Question,
    private readonly engine: Engine,
  ) {
    // An earlier major version answers only for its own subject.
    super(
      catalog.entries.filter(({ product }) => !product || question.subject !== undefined),
      question,
    );
  }

  async verdict(entry: Entry): Promise<Verdict> {
    const verdict = this.verdicts.get(entry) ?? (await verifyEntry(this.catalog, entry, new FileReader(this.engine)));
    this.verdicts.set(entry, verdict);
    return verdict;
  }

  /** Storage that cannot be checked is taken to be as its entry says. */
  async surveyOf(entry: Entry, view: View): Promise<Survey | undefined> {
    const verdict = view === 'storage' || lacksSurvey(entry) ? await this.verdict(entry) : undefined;
    if (verdict?.state === 'checked') return currentSurvey(this.catalog, entry, verdict);
    const survey = this.catalog.surveyOf(entry);
    return verdict?.failed ? { ...survey, rejected: verdict.failed } : survey;
  }

  override isStale(entry: Entry): boolean {
    const verdict = this.verdicts.get(entry);
    return verdict?.state === 'checked' && verdict.drift !== undefined;
  }

  override async judge(...args: Parameters<Judge<Entry>['judge']>): Promise<Judgement> {
    const judgement = await super.judge(...args);
    if (judgement.shortfall) this.shortfalls.set(judgement.entry, judgement.shortfall);
    return judgement;
  }

  /** Of a subject, only the assets whose entries may have rows of the question are looked at in storage. */
  override async comparisonFor(entries: readonly Entry[], view: View): Promise<Comparison<Entry> | undefined> {
    const [subject, peers] = [subjectOf(at(entries, 0)), this.peersOf(at(entries, 0))];
    if (view === 'entry' || peers.length < 2) return undefined;
    const known = this.comparisons.get(subject);
    if (known && entries.every((entry) => known.has(entry))) return known;
    const likely = await this.holdersAmong(peers, (peer) => (this.verdicts.has(peer) ? 'storage' : 'entry'));
    const holders = await this.holdersAmong(
      likely.map(({ entry }) => entry),
      () => 'storage',
    );
    const isReached = holders.every(({ entry }) => this.verdicts.get(entry)?.state === 'checked');
    const comparison = new Comparison<Entry>(
      holders,
      isReached
        ? (some, identity) =>
            this.reading(subject, () => tallyRows(this.engine, (...asked) => this.rowsOf(...asked), some, identity))
        : tallyBounds,
      isReached,
    );
    this.comparisons.set(subject, comparison);
    return comparison;
  }

  override async extent(judgement: Judgement): Promise<Extent> {
    const { entry, survey, filters, verified } = judgement;
    const holder = verified && survey && (await holderOf(entry, survey, filters));
    const columns = holder ? rangeColumns(holder) : [];
    if (!holder || columns.length === 0) return super.extent(judgement);
    const isByKey = columns.every(({ name }) => holder.survey.partitionKey.includes(name));
    if (isByKey && filesWithin(holder, filters).length === holder.files.length)
      return { holds: rangesByBounds(holder), rows: sum(holder.files, liveRows) };
    const ends = columns.flatMap(({ name }) =>
      ['min', 'max'].map((end) => `CAST(${end}(${identifier(name)}) AS VARCHAR)`),
    );
    const [[rows, ...texts] = []] = await this.reading(entry.name, async () =>
      this.engine.texts(`SELECT count(*), ${ends} FROM (${await this.rowsOf(holder, columns)})`),
    );
    const holds = columns.flatMap(({ name, type }, i) => {
      const bounds = boundsOfTexts(type, texts.slice(2 * i, 2 * i + 2));
      return bounds ? { column: name, min: bounds[0].text, max: bounds[1].text } : [];
    });
    return { holds, rows: Number(rows) };
  }

  protected override async readerOf(entry: Entry, survey: Survey): Promise<ReadCoverage | undefined> {
    if ((await this.verdict(entry)).state === 'unchecked') return undefined;
    return ({ dimensions, filters, periods = [] }) =>
      this.reading(entry.name, async () => {
        const files = await filesFor(survey, filters);
        let rows = await this.rowsOf({ entry, survey, filters, files }, dimensions);
        // A time is replaced by the number of each period that it lies in, so that there are few groups.
        for (const filter of periods) {
          const { sql } = periodsOf(filter, requireColumn(survey.columns, filter.column).type);
          rows = `SELECT * REPLACE (unnest(${sql}) AS ${identifier(filter.column)}) FROM (${rows})`;
        }
        const lists = dimensions.map(({ name }) => periods.find(({ column }) => column === name)?.values);
        const columns = dimensions.map((one, i) =>
          lists[i] ? { ...one, type: 'INTEGER' } : (findColumn(survey.columns, one.name) ?? one),
        );
        const combinations = (await groupsOf(this.engine, rows, columns)).map(({ values }) =>
          values.map((value, i) => (lists[i] ? at(lists[i], Number(value)) : value)),
        );
        return { dimensions, combinations };
      });
  }

  private async rowsOf({ entry, survey, filters, files }: Holder<Entry>, columns: readonly Column[]): Promise<string> {
    const { storage } = (await this.verdict(entry)) as Checked;
    this.read.add(entry.name);
    const predicate = predicateOf(filters);
    // An asset with files that cannot be read is no answer, but the rows of its other files are known all the same.
    const table = { storage, survey: { ...survey, rejected: [] }, label: labelOf(this.catalog, entry) };
    const demand = { needed: named([...namesOf(columns), ...columnsIn(predicate)]), predicate };
    const relation = await relationOf(this.engine, wholeTable(this.engine, table, predicate), files, undefined, demand);
    // Many periods make a chain of ranges, each of which the engine would try on every row.
    const long = filters.filter((one): one is ListFilter => 'values' in one && (one.spans?.size ?? 0) > MANY_TESTS / 2);
    const times = long.map(({ column }) => requireColumn(survey.columns, column));
    const conditions = [
      predicateSql(predicateOf(filters.filter((one) => !long.includes(one as ListFilter))), survey.columns),
      ...long.map((one, i) => `len(${periodsOf(one, at(times, i).type).sql}) > 0`),
    ];
    return `FROM (${computedOnce(relation, times)}) WHERE ${conditions.join(' AND ')}`;
  }

  private reading<T>(name: string, read: () => Promise<T>): Promise<T> {
    return read().catch((error) => {
      throw engineFailure(error, name);
    });
  }
}

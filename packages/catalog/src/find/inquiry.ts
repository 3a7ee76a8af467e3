import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import { coverageOf } from '@cadastre/contract/coverage';
import type { Survey } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';
import { nearest } from '@cadastre/core/suggest';
import { typedFilter } from '@cadastre/cost/filter';
import { type Filter, predicateOf } from '@cadastre/cost/predicate';
import { prune } from '@cadastre/cost/prune';
import { type Engine, engineFailure } from '@cadastre/lake/engine';
import { groupsOf } from '@cadastre/lake/groups';
import { predicateSql } from '@cadastre/lake/predicate-sql';
import { FileReader } from '@cadastre/lake/read-files';
import { relationOf } from '@cadastre/lake/relation';
import type { Catalog } from '../catalog.ts';
import { type Entry, subjectOf } from '../entry.ts';
import { currentSurvey, type Verdict, verifyEntry } from '../verify.ts';
import { fitOf, type ReadCoverage } from './fit.ts';
import { askedFor, type Holding, heldBySubject, type Need } from './needs.ts';

export interface Question {
  readonly filters: readonly Filter[];
  /** Columns that the answer has to carry, besides those filtered on. */
  readonly columns?: readonly string[];
  readonly subject?: string;
}

/** Whether an asset is judged by what its entry says or by what storage has. */
export type View = 'entry' | 'storage';

export interface Judgement {
  readonly entry: Entry;
  /** Empty if the asset answers, or may. */
  readonly lacks: readonly string[];
  /** Columns whose values only reading can tell. */
  readonly unknown: readonly string[];
  /** For each thing needed, whether it is held. Empty for an asset without the right columns. */
  readonly held: readonly boolean[];
  /** The question's filters in this asset's types. */
  readonly filters: readonly Filter[];
  readonly survey?: Survey;
}

function lackedColumn(columns: readonly Column[], name: string): string {
  const likely = nearest(name, namesOf(columns));
  return `the column ${name}${likely ? ` (it has ${likely})` : ''}`;
}

/** One question put to a catalog. Storage is looked at once for each asset, and only when that is asked for. */
export class Inquiry {
  readonly candidates: readonly Entry[];
  /** Assets whose rows had to be read. */
  readonly read = new Set<string>();
  /** The assets that have been compared with storage so far. */
  readonly verdicts = new Map<Entry, Verdict>();
  private readonly subjects: Map<string, Entry[]>;
  private readonly needs = new Map<string, Need[]>();

  constructor(
    readonly catalog: Catalog,
    readonly question: Question,
    private readonly engine: Engine,
  ) {
    this.subjects = groupBy(catalog.entries, subjectOf);
    this.candidates = question.subject === undefined ? catalog.entries : (this.subjects.get(question.subject) ?? []);
  }

  async verdict(entry: Entry): Promise<Verdict> {
    const verdict = this.verdicts.get(entry) ?? (await verifyEntry(this.catalog, entry, new FileReader(this.engine)));
    this.verdicts.set(entry, verdict);
    return verdict;
  }

  /** Storage that cannot be checked is taken to be as its entry says. */
  async surveyOf(entry: Entry, view: View): Promise<Survey | undefined> {
    const verdict = view === 'storage' ? await this.verdict(entry) : undefined;
    return verdict?.state === 'checked' ? currentSurvey(this.catalog, entry, verdict) : this.catalog.surveyOf(entry);
  }

  /**
   * What an asset lacks. What the question needs comes from `peers`, by default the asset's subject, as `needsView`
   * sees them. Judging by storage also settles what is unknown, by reading.
   */
  async judge(entry: Entry, view: View, needsView: View = view, peers?: readonly Entry[]): Promise<Judgement> {
    const refusal = (lacks: string[]): Judgement => ({ entry, lacks, unknown: [], held: [], filters: [] });
    const columns = view === 'entry' ? entry.columns : (await this.surveyOf(entry, view))?.columns;
    if (!columns) return refusal(['its files, which are gone']);
    const wanted = new Set([...this.question.filters.map(({ column }) => column), ...(this.question.columns ?? [])]);
    const missing = [...wanted].filter((name) => !findColumn(columns, name));
    if (missing.length > 0) return refusal(missing.map((name) => lackedColumn(columns, name)));
    const typed = this.question.filters.map((filter) =>
      typedFilter(filter, findColumn(columns, filter.column) as Column),
    );
    const problems = typed.flatMap((one) => ('problem' in one ? `such a value: ${one.problem}` : []));
    if (problems.length > 0) return refusal(problems);

    const filters = typed as Filter[];
    const survey = (await this.surveyOf(entry, view)) as Survey;
    const read = view === 'storage' ? await this.readerOf(entry, survey) : undefined;
    const ofSubject = await this.subjectNeeds(peers ?? this.peersOf(entry), needsView, filters);
    const fits = [];
    for (const need of [askedFor(filters, columns), ...ofSubject]) fits.push(await fitOf(survey, need, read));
    const [asked, ...open] = fits;
    return {
      entry,
      lacks: asked?.lacks.length ? asked.lacks : [...new Set(open.flatMap(({ lacks }) => lacks))],
      unknown: [...new Set(fits.flatMap(({ unknown }) => unknown))],
      held: fits.flatMap(({ held }) => held),
      filters,
      survey,
    };
  }

  peersOf(entry: Entry): readonly Entry[] {
    return this.subjects.get(subjectOf(entry)) ?? [];
  }

  private async subjectNeeds(peers: readonly Entry[], view: View, filters: readonly Filter[]): Promise<Need[]> {
    const key = JSON.stringify([view, peers[0]?.name, peers.length, filters]);
    const known = this.needs.get(key);
    if (known) return known;
    const holdings: Holding[] = [];
    for (const peer of peers) {
      const survey = await this.surveyOf(peer, view);
      if (survey) holdings.push({ coverage: coverageOf(survey), listed: peer.listed });
    }
    const needs = heldBySubject(holdings, filters);
    this.needs.set(key, needs);
    return needs;
  }

  private async readerOf(entry: Entry, survey: Survey): Promise<ReadCoverage | undefined> {
    const verdict = await this.verdict(entry);
    if (verdict.state === 'unchecked') return undefined;
    return async ({ dimensions, filters }) => {
      this.read.add(entry.name);
      const predicate = predicateOf(filters);
      try {
        const files = prune(survey, predicate, 'statistics');
        const relation = await relationOf(this.engine, { storage: verdict.storage, survey }, files);
        const filtered = `FROM (${relation}) WHERE ${predicateSql(predicate, survey.columns)}`;
        const columns = dimensions.map((dimension) => findColumn(survey.columns, dimension.name) ?? dimension);
        return {
          dimensions,
          combinations: (await groupsOf(this.engine, filtered, columns)).map(({ values }) => values),
        };
      } catch (error) {
        throw engineFailure(error, entry.name);
      }
    };
  }
}

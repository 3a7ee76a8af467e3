import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import { failedFiles, type RejectedFile, type Survey } from '@cadastre/contract/survey';
import { distinct, groupBy } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { nearest, suggest } from '@cadastre/core/suggest';
import { count, fold } from '@cadastre/core/text';
import { typedFilter } from '@cadastre/cost/filter';
import { type Filter, predicateOf } from '@cadastre/cost/predicate';
import { unreadFiles } from '@cadastre/cost/unread';
import { type Entry, subjectOf } from '../entry.ts';
import type { Comparison } from './comparison.ts';
import { coverageWithUnread } from './doubt.ts';
import { type Extent, rangesByBounds } from './extent.ts';
import { fitOf, type ReadCoverage } from './fit.ts';
import { type Holder, holderOf } from './holder.ts';
import { askedFor, type Holding, heldBySubject, type Need } from './needs.ts';
import { type Shortfall, shortfallText } from './shortfall.ts';

/** As much of an entry as a judgement needs. */
export type Candidate = Pick<Entry, 'name' | 'subject' | 'columns' | 'listed'> & { readonly refused?: boolean };

export interface Question {
  readonly filters: readonly Filter[];
  /** Columns that the answer has to carry, besides those filtered on. */
  readonly columns?: readonly string[];
  readonly subject?: string;
}

/** Whether an asset is judged by what its entry says or by what storage has. */
export type View = 'entry' | 'storage';

export interface Judgement<E = Entry> {
  readonly entry: E;
  /** Empty if the asset answers, or may. */
  readonly lacks: readonly string[];
  /** Columns whose values only reading can tell. */
  readonly unknown: readonly string[];
  /** For each thing needed, whether it is held. Empty for an asset without the right columns. */
  readonly held: readonly boolean[];
  /** The question's filters in this asset's types. */
  readonly filters: readonly Filter[];
  /** Files that cannot be read and may hold rows of the question. With any, the asset holds nothing for certain. */
  readonly unread: readonly RejectedFile[];
  readonly survey?: Survey;
  /** Set where comparing it with the other assets of its subject is what ruled it out. */
  readonly shortfall?: Shortfall;
  /** It rests on storage, and not on entries alone. */
  readonly verified: boolean;
}

/** The columns that a question asks for. Spaces around a name are dropped, unless the column's own name has them. */
export function columnsAsked({ columns = [] }: Question, own: readonly Column[]): string[] {
  return columns.map((name) => (findColumn(own, name) ? name : name.trim())).filter(Boolean);
}

function lackedColumn(columns: readonly Column[], name: string): string {
  const likely = nearest(name, namesOf(columns));
  return `the column ${name}${likely ? ` (it has ${likely})` : ''}`;
}

export function checkQuestion(entries: readonly Candidate[], { filters, subject }: Question): void {
  const subjects = [...new Set(entries.map(subjectOf))];
  if (subject !== undefined && !subjects.includes(subject)) {
    throw new InputError(`Unknown subject "${subject}". ${suggest(subject, subjects)}`);
  }
  const twice = [...groupBy(filters, ({ column }) => fold(column)).values()].find((same) => same.length > 1)?.[0]
    .column;
  if (twice) throw new InputError(`${twice} has two filters. Give one, as ${twice}=a,b or ${twice}=a..b.`);
}

/** Assets with the columns come first, and among them those that hold most of what is needed. */
export function byNearness(a: Judgement<unknown>, b: Judgement<unknown>): number {
  const share = ({ held }: typeof a): number => (held.length ? held.filter(Boolean).length / held.length : -1);
  const hinted = ({ lacks }: typeof a): number => lacks.filter((text) => !text.includes('(it has')).length;
  return share(b) - share(a) || hinted(a) - hinted(b) || (a.shortfall?.rows ?? 0) - (b.shortfall?.rows ?? 0);
}

/** Checks assets against one question. It does no I/O of its own, so it also runs in a browser. */
export abstract class Judge<E extends Candidate> {
  readonly candidates: readonly E[];
  private readonly subjects: Map<string, E[]>;
  private readonly needs = new Map<string, Need[]>();

  constructor(
    entries: readonly E[],
    readonly question: Question,
  ) {
    // Nothing is known of a table that was never read, not even what it lacks.
    const known = entries.filter(({ refused }) => !refused);
    this.subjects = groupBy(known, subjectOf);
    this.candidates = question.subject === undefined ? known : (this.subjects.get(question.subject) ?? []);
  }

  abstract surveyOf(entry: E, view: View): Promise<Survey | undefined>;

  protected async readerOf(_entry: E, _survey: Survey): Promise<ReadCoverage | undefined> {
    return undefined;
  }

  /** How the rows of these assets' subject are compared in a view, if they are. */
  async comparisonFor(_entries: readonly E[], _view: View): Promise<Comparison<E> | undefined> {
    return undefined;
  }

  /** Whether storage has been seen to differ from an entry. */
  isStale(_entry: E): boolean {
    return false;
  }

  async extent({ entry, survey, filters }: Judgement<E>): Promise<Extent> {
    const holder = survey && (await holderOf(entry, survey, filters));
    return { holds: holder ? rangesByBounds(holder) : [], rows: null };
  }

  /**
   * What an asset lacks. What the question needs comes from `peers`, by default the asset's subject, as `needsView`
   * sees them. Judging by storage also settles what is unknown, by reading.
   */
  async judge(entry: E, view: View, needsView: View = view, peers?: readonly E[]): Promise<Judgement<E>> {
    const refusal = (lacks: string[]): Judgement<E> => ({
      entry,
      lacks,
      unknown: [],
      held: [],
      filters: [],
      unread: [],
      verified: false,
    });
    const columns = view === 'entry' ? entry.columns : (await this.surveyOf(entry, view))?.columns;
    if (!columns) return refusal(['its files, which are gone']);
    const wanted = [...this.question.filters.map(({ column }) => column), ...columnsAsked(this.question, columns)];
    const missing = distinct(wanted, fold).filter((name) => !findColumn(columns, name));
    if (missing.length > 0) return refusal(missing.map((name) => lackedColumn(columns, name)));
    const typed = this.question.filters.map((filter) =>
      typedFilter(filter, findColumn(columns, filter.column) as Column),
    );
    const problems = typed.flatMap((one) => ('problem' in one ? `such a value: ${one.problem}` : []));
    if (problems.length > 0) return refusal(problems);

    const filters = typed as Filter[];
    const survey = (await this.surveyOf(entry, view)) as Survey;
    const unread = unreadFiles(survey, predicateOf(filters));
    if (unread.length > 0)
      return { ...refusal([`the rows of ${count(unread.length, 'file')} that cannot be read`]), unread };
    const read = view === 'storage' ? await this.readerOf(entry, survey) : undefined;
    const ofSubject = await this.subjectNeeds(peers ?? this.peersOf(entry), needsView, filters);
    const fits = [];
    for (const need of [askedFor(filters, columns), ...ofSubject]) fits.push(await fitOf(survey, need, read));
    const [asked, ...open] = fits;
    const lacks = asked?.lacks.length ? asked.lacks : [...new Set(open.flatMap(({ lacks }) => lacks))];
    // One that lacks some of the values can still be part of a set, which is verified only if its rows can be compared.
    const comparison = asked?.held.includes(true) ? await this.comparisonFor([entry], view) : undefined;
    const shortfall = lacks.length === 0 ? await comparison?.shortfall([entry]) : undefined;
    return {
      entry,
      lacks: shortfall ? [shortfallText(shortfall)] : lacks,
      unknown: [...new Set(fits.flatMap(({ unknown }) => unknown))],
      held: fits.flatMap(({ held }) => held),
      filters,
      unread,
      survey,
      shortfall,
      verified: read !== undefined && comparison?.isCounted !== false,
    };
  }

  /** Those of some assets that may hold rows of the question. */
  protected async holdersAmong(entries: readonly E[], viewOf: (entry: E) => View): Promise<Holder<E>[]> {
    const holders: Holder<E>[] = [];
    for (const entry of entries) {
      const survey = await this.surveyOf(entry, viewOf(entry));
      const holder = survey && (await holderOf(entry, survey, this.question.filters));
      if (holder) holders.push(holder);
    }
    return holders;
  }

  peersOf(entry: E): readonly E[] {
    return this.subjects.get(subjectOf(entry)) ?? [];
  }

  private async subjectNeeds(peers: readonly E[], view: View, filters: readonly Filter[]): Promise<Need[]> {
    const key = JSON.stringify([view, peers[0]?.name, peers.length, filters]);
    const known = this.needs.get(key);
    if (known) return known;
    const holdings: Holding[] = [];
    for (const peer of peers) {
      const survey = await this.surveyOf(peer, view);
      if (survey)
        holdings.push({
          coverage: await coverageWithUnread(survey),
          listed: peer.listed,
          columns: survey.columns,
          isWhole: failedFiles(survey).length === 0,
        });
    }
    const needs = heldBySubject(holdings, filters);
    this.needs.set(key, needs);
    return needs;
  }
}

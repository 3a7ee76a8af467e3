import { groupBy } from '@cadastre/core/collections';
import { type Condition, type DatasetSelector, type FilePlan, leavesOf, orderOf } from '@cadastre/mql/plan';
import type { PublicBounds } from '../mesh/public-bounds.ts';
import type { FileSet, RowTest, Term } from '../store/dialect.ts';
import { allOf, type Statement } from '../store/dialect.ts';
import { reachable } from '../store/links.ts';
import { conditionTerms, testOf } from './conditions.ts';

export interface Resolved {
  /** The ids of the datasets that each `files from` names. */
  readonly datasets: ReadonlyMap<readonly DatasetSelector[], readonly number[]>;
  readonly includeRetired?: boolean;
  readonly bounds?: PublicBounds;
}

const RETIRED: FileSet = { set: 'SELECT no FROM files WHERE retired', negated: true };

/** More sets than this are merged, and not each joined. */
const MOST_JOINED_SETS = 12;

const isSet = (term: Term): term is FileSet => typeof term === 'object' && 'set' in term;
const isPositive = (term: Term): term is FileSet => isSet(term) && !term.negated;
const conjuncts = (condition: Condition): Condition[] =>
  condition.kind === 'and' ? condition.parts.flatMap(conjuncts) : [condition];
const needsRow = (term: Term): term is RowTest => typeof term === 'object' && 'sql' in term;

/** Turns a plan without filters into one statement. A plan is a list of terms, and most of them are sets of numbers. */
export class Compiler {
  constructor(
    private readonly s: Statement,
    private readonly resolved: Resolved,
  ) {}

  /** `columns` of the row `f`, for each file of the plan, in its order. */
  select(columns: string, plan: FilePlan, isSorted = true): string {
    const { joins, order } = this.order(isSorted ? plan : undefined);
    return `SELECT ${columns} FROM files f ${joins} WHERE ${this.where(this.terms(plan))} ${order}`;
  }

  /** The first files after a number, for a plan that has no order. Only they are read in full. */
  selectAfter(columns: string, plan: FilePlan, after: number, limit: number): string {
    const test = this.where([...this.terms(plan), { sql: `f.no > ${this.s.bind(after, 'BIGINT')}` }]);
    const first = `SELECT f.no FROM files f WHERE ${test} ORDER BY f.no LIMIT ${limit}`;
    return `SELECT ${columns} FROM files f WHERE f.no IN (${first}) ORDER BY f.no`;
  }

  /** The number of files, and their bytes. */
  summary(plan: FilePlan): string {
    const terms = this.terms(plan);
    const sized =
      terms.includes('live') && !terms.some(needsRow) ? terms.filter(isPositive).filter((set) => set.sized) : [];
    const first = sized.find((set) => set.sized === 'once') ?? sized[0];
    let sizes: string;
    if (!first) {
      const [only, second] = terms.filter(isPositive);
      const joined = only?.sized === 'once' && !second ? only : undefined;
      const test = this.where(terms.filter((term) => term !== joined));
      sizes = `SELECT f.size FROM files f ${joined ? this.joinedTo(joined.set, 'f.no') : ''} WHERE ${test}`;
    } else {
      const others = terms.filter((term) => term !== first && term !== 'live');
      sizes = `SELECT ${first.sized === 'once' ? '' : 'DISTINCT f.no, '}f.size FROM (${first.set}) f WHERE ${this.where(others)}`;
    }
    return `SELECT count(size), coalesce(sum(size), 0) FROM (${sizes}) found`;
  }

  private bounds({ skip, limit }: Extract<FilePlan, { kind: 'slice' }>): string {
    return `${limit === undefined ? '' : `LIMIT ${this.s.bind(limit, 'BIGINT')}`} OFFSET ${this.s.bind(skip, 'BIGINT')}`;
  }

  private order(plan: FilePlan | undefined): { joins: string; order: string } {
    const sort = plan && orderOf(plan);
    if (sort?.kind !== 'sort') return { joins: '', order: '' };
    const parts = sort.keys.map(({ name, isAttribute, descending }) => {
      if (!isAttribute) this.s.countJoin();
      const { join, values } = isAttribute
        ? { join: '', values: [`f.${name}`] }
        : this.s.dialect.sortValues(name, this.s);
      const showing = isAttribute ? undefined : this.resolved.bounds?.filesShowing(name);
      const isShown = showing && this.where(conditionTerms(showing, this.s));
      const shown = isShown ? values.map((value) => `CASE WHEN ${isShown} THEN ${value} END`) : values;
      return { join, by: shown.map((value) => `${value}${descending ? ' DESC' : ''} NULLS LAST`) };
    });
    return {
      joins: parts.map(({ join }) => join).join(' '),
      order: `ORDER BY ${parts.flatMap(({ by }) => by).join(', ')}`,
    };
  }

  /** The sets meet each other first, so that the large table is probed once. */
  private where(terms: readonly Term[]): string {
    const tests = (some: readonly Term[]): string => allOf(some.map((term) => testOf(term, this.s)));
    const once = [...new Set(terms)];
    const rows = (set: FileSet, i: number): string => `SELECT no, ${i} AS part FROM (${set.set}) ${this.s.alias()}`;
    const [sets, excluded] = [once.filter(isPositive), once.filter(isSet).filter(({ negated }) => negated)];
    const [first, ...others] = sets;
    let within: Term[] = sets;
    if (sets.length > MOST_JOINED_SETS) {
      const all = sets.map(rows).join(' UNION ALL ');
      within = [{ set: `SELECT no FROM (${all}) parts GROUP BY no HAVING count(DISTINCT part) = ${sets.length}` }];
    } else if (first && others.length) within = [{ set: `SELECT f.no FROM (${first.set}) f WHERE ${tests(others)}` }];
    const outside =
      excluded.length > MOST_JOINED_SETS ? [{ set: excluded.map(rows).join(' UNION ALL '), negated: true }] : excluded;
    return tests([...within, ...outside, ...this.rowTests(once)]);
  }

  /**
   * Files that are named are found through an index, whatever else is tested. So are those of a small set, if they need
   * only be live. Any other test is left plain, since the scan then applies it, which is several times as fast.
   */
  private rowTests(terms: readonly Term[]): readonly Term[] {
    const { besideIndex } = this.s.dialect;
    const [tests, own] = [terms.filter((term) => !isSet(term)), terms.filter(needsRow)];
    const mayUseIndex = own.length ? own.some(({ isLookUp }) => isLookUp) : terms.some(isPositive);
    if (!besideIndex || !mayUseIndex) return tests;
    return tests.map((term) => (needsRow(term) && term.isLookUp ? term : { sql: besideIndex(testOf(term, this.s)) }));
  }

  /** Rows that are in a set which has each file once. A join is up to twice as fast as a test of being in it. */
  private joinedTo(set: string, column: string): string {
    const alias = this.s.alias();
    this.s.countJoin();
    return `JOIN (${set}) ${alias} ON ${alias}.no = ${column}`;
  }

  /** The files table is left out where the terms do not need it. */
  private numbers(terms: readonly Term[]): string {
    const first = terms.find(isPositive);
    if (!first || terms.some(needsRow)) return `SELECT f.no FROM files f WHERE ${this.where(terms)}`;
    const live: Term = first.sized ? { sql: 'f.size IS NOT NULL' } : RETIRED;
    const others = terms.filter((term) => term !== first).map((term) => (term === 'live' ? live : term));
    return `SELECT f.no FROM (${first.set}) f WHERE ${this.where(others)}`;
  }

  private relatives({ relation, input }: Extract<FilePlan, { kind: 'relatives' }>): FileSet {
    const [toward, from] =
      relation === 'parents' || relation === 'ancestors'
        ? (['parent', 'child'] as const)
        : (['child', 'parent'] as const);
    const terms = this.terms(input);
    if (relation === 'ancestors' || relation === 'descendants')
      return { set: reachable('links', toward, this.numbers(terms)) };
    if (!terms.some(needsRow) && terms.find(isPositive)?.sized === 'once')
      return { set: `SELECT ${toward} AS no FROM links ${this.joinedTo(this.numbers(terms), from)}` };
    const starts = terms.some(needsRow)
      ? [{ set: this.numbers(terms) }]
      : terms.map((term) => (term === 'live' ? RETIRED : term));
    return {
      set: `SELECT f.other AS no FROM (SELECT ${from} AS no, ${toward} AS other FROM links) f WHERE ${this.where(starts)}`,
    };
  }

  private terms(plan: FilePlan): Term[] {
    const { s } = this;
    const { includeRetired } = 'includeRetired' in plan ? plan : this.resolved;
    const live: Term[] = includeRetired ? [] : ['live'];
    switch (plan.kind) {
      case 'all':
        return live;
      case 'members': {
        const ids = this.resolved.datasets.get(plan.selectors) ?? [];
        const { set, sized } = s.dialect.members(s.among('dataset', ids, 'INTEGER'));
        return [{ set, sized: sized && ids.length > 1 ? 'repeated' : sized }, ...live];
      }
      case 'ids':
      case 'names':
        return [{ sql: s.among(plan.kind === 'ids' ? 'f.fid' : s.dialect.did, plan.values), isLookUp: true }];
      case 'where': {
        let [input, parts]: [FilePlan, Condition[]] = [plan, []];
        for (; input.kind === 'where'; input = input.input)
          parts = [...conjuncts(this.resolved.bounds?.condition(input.condition) ?? input.condition), ...parts];
        // Tests of metadata are taken together, since a dialect may have one term for several.
        const kinds = groupBy(parts, (part) => leavesOf(part).every((leaf) => 'key' in leaf)).values();
        return [...this.terms(input), ...[...kinds].flatMap((same) => conditionTerms({ kind: 'and', parts: same }, s))];
      }
      case 'join':
        return plan.inputs.flatMap((input) => this.terms(input));
      case 'union':
        return [{ set: plan.inputs.map((input) => this.numbers(this.terms(input))).join(' UNION ALL ') }];
      case 'minus': {
        const [left, right] = [this.terms(plan.input), this.terms(plan.right)];
        // Whether a retired file is on the right does not matter if none is on the left.
        const needed = left.includes('live') ? right.filter((term) => term !== 'live') : right;
        return [...left, { set: this.numbers(needed), negated: true }];
      }
      case 'relatives':
        return [this.relatives(plan), ...live];
      case 'sort':
        return this.terms(plan.input);
      case 'slice': {
        // Unless it is materialized, DuckDB 1.5 at times pushes a join's filter below the limit, and takes other files.
        const [name, taken] = [s.alias(), `${this.select('f.no', plan.input)} ${this.bounds(plan)}`];
        return [{ set: `SELECT no FROM (WITH ${name} AS MATERIALIZED (${taken}) SELECT no FROM ${name}) taken` }];
      }
      case 'filter':
        throw new Error('A filter has no SQL.');
    }
  }
}

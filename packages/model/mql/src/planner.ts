import type { Scalar } from '@cadastre/core/json';
import { suggest } from '@cadastre/core/suggest';
import { grouped } from '@cadastre/core/text';
import { ATTRIBUTES } from './attributes.ts';
import { attributeNamed, conditionOf } from './conditions.ts';
import { MqlError } from './error.ts';
import { builtInProblem, FILTER_NAMES, seeded } from './filters.ts';
import { QUERY_LIMITS } from './limits.ts';
import { parseQuery, TOO_DEEP, TOO_MANY_TERMS } from './parse.ts';
import { regexPattern, wildcardPattern } from './patterns.ts';
import {
  type DatasetSelector,
  type FilePlan,
  type FilterCall,
  inputsOf,
  leavesOf,
  type NameMatch,
  orderOf,
  type Plan,
  type SortKey,
} from './plan.ts';
import { Scope } from './scope.ts';
import type { Argument, Match, Name, Query, Selector } from './syntax.ts';

export interface StoredQuery {
  readonly source: string;
  /** Each with its default, or null if it must be given. */
  readonly parameters?: Readonly<Record<string, Scalar | null>>;
}

export interface PlanOptions {
  readonly namespace?: string;
  readonly parameters?: Readonly<Record<string, Scalar>>;
  /** By `namespace:name`. It is called only if the query uses one. */
  readonly queries?: () => Promise<ReadonlyMap<string, StoredQuery>>;
  /** The names of the site's own filters. */
  readonly filters?: readonly string[];
  /** Called for each `randomize` that has no seed, so that every run of the plan gives the same files. */
  readonly nextSeed?: () => number;
}

type Of<Kind extends Query['kind']> = Extract<Query, { kind: Kind }>;

const TOO_MANY_PARAMETERS = `A query may have ${grouped(QUERY_LIMITS.terms)} parameters.`;

const ascending = (name: string): SortKey => ({ name, isAttribute: true, descending: false });
const USUAL_ORDER = [ascending('created_timestamp'), ascending('fid')];

function isList(plan: FilePlan): boolean {
  return plan.kind === 'where' ? isList(plan.input) : plan.kind === 'names' || plan.kind === 'ids';
}

function ordered(plan: FilePlan): FilePlan {
  if (orderOf(plan)) return plan;
  if (plan.kind === 'slice') return { ...plan, input: ordered(plan.input) };
  return { kind: 'sort', input: plan, keys: isList(plan) ? [ascending('fid')] : USUAL_ORDER };
}

/** Only the outermost limit may take any files. One that is built upon takes the first, the same on every store. */
const settled = (plan: FilePlan): FilePlan => (plan.kind === 'slice' ? ordered(plan) : plan);

function sliced(input: FilePlan, skip: number, limit = Infinity): FilePlan {
  const inner = input.kind === 'slice' ? input : { input, skip: 0, limit: undefined };
  const most = Math.max(0, Math.min(limit, (inner.limit ?? Infinity) - skip));
  const skipped = Math.min(inner.skip + skip, Number.MAX_SAFE_INTEGER);
  return { kind: 'slice', input: inner.input, skip: skipped, limit: Number.isSafeInteger(most) ? most : undefined };
}

function namespaceOf(name: Name<string>, scope: Scope, earlier?: string): string {
  const namespace =
    name.namespace ??
    earlier ??
    scope.namespace ??
    scope.fail(`"${name.name}" has no namespace. Write namespace:${name.name}, or give a default namespace.`, name);
  return scope.repeated(namespace, name);
}

function matchOf(match: Match, scope: Scope): NameMatch {
  const namespace = namespaceOf(match, scope);
  if (match.kind === 'exact' && namespace !== '*') return { namespace, name: match.name };
  const read = () => (match.kind === 'regexp' ? regexPattern(match.name) : wildcardPattern(match.name, 'glob'));
  return { namespace: namespace === '*' ? undefined : namespace, pattern: scope.pattern(read, match) };
}

function selectorOf({ match, subsets, having }: Selector, scope: Scope): DatasetSelector {
  return {
    match: matchOf(match, scope),
    subsets: subsets ?? undefined,
    having: having ? conditionOf(having, ATTRIBUTES.datasets, scope) : undefined,
  };
}

function valuesOf(values: readonly Argument[], scope: Scope): [string, Scalar][] {
  return values.flatMap(({ name, value }) => (name ? [[name, scope.value(value, 'metadata')]] : []));
}

function scopeWith({ values }: Of<'with'>, scope: Scope): Scope {
  const given = values.findLast(({ name }) => name === 'namespace');
  const namespace = given ? String(scope.value(given.value, 'pattern')) : scope.namespace;
  const parameters = new Map([...scope.parameters, ...valuesOf(values, scope)]);
  const option = values.findLast(({ name }) => name === 'include_retired')?.value;
  if (!option) return scope.inner(scope.text, namespace, parameters);
  const includeRetired = scope.value(option, 'metadata');
  if (typeof includeRetired !== 'boolean') return scope.fail('include_retired is true or false.', option);
  return scope.inner(scope.text, namespace, parameters, includeRetired);
}

function depthOf(plan: FilePlan): number {
  // A chain of differences or tests is flat in SQL.
  if (plan.kind === 'minus') return Math.max(depthOf(plan.input), 1 + depthOf(plan.right));
  return Math.max(0, ...inputsOf(plan).map(depthOf)) + Number(plan.kind !== 'where');
}

class Planner {
  private terms = 0;
  private characters = 0;
  private datasets = 0;
  private readonly inside: string[] = [];

  constructor(private readonly options: PlanOptions) {}

  async plan(query: Query, scope: Scope): Promise<Plan> {
    if (query.kind === 'with') return this.plan(query.input, scopeWith(query, scope));
    if (query.kind === 'datasets') {
      return { kind: 'datasets', selectors: this.selectors(query.selectors, scope) };
    }
    if (query.kind === 'queries') {
      const where = query.where ? conditionOf(query.where, ATTRIBUTES.queries, scope) : undefined;
      return { kind: 'queries', match: query.match ? matchOf(query.match, scope) : {}, where };
    }
    const files = await this.files(query, scope);
    if (depthOf(files) > QUERY_LIMITS.nesting) throw new MqlError('meaning', TOO_DEEP);
    return { kind: 'files', files };
  }

  private count(terms: number): void {
    this.terms += terms;
    if (this.terms > QUERY_LIMITS.terms) throw new MqlError('meaning', TOO_MANY_TERMS);
  }

  /** Each is a look-up in the store, and a pattern is tried on every dataset. */
  private selectors(selectors: readonly Selector[], scope: Scope): DatasetSelector[] {
    this.count(selectors.filter(({ match }) => match.kind !== 'exact' || match.namespace === '*').length);
    this.datasets += selectors.length;
    if (this.datasets > QUERY_LIMITS.datasets)
      throw new MqlError(
        'meaning',
        `A query may name ${grouped(QUERY_LIMITS.datasets)} datasets. Use a pattern, or make them subsets of one.`,
      );
    return selectors.map((selector) => selectorOf(selector, scope));
  }

  private async inner(query: Query, scope: Scope): Promise<FilePlan> {
    return settled(await this.files(query, scope));
  }

  private async inputs(queries: readonly Query[], scope: Scope): Promise<FilePlan[]> {
    const plans: FilePlan[] = [];
    for (const query of queries) plans.push(await this.inner(query, scope));
    return plans;
  }

  private async files(query: Query, scope: Scope): Promise<FilePlan> {
    if (query.kind !== 'where') this.count(1);
    const { includeRetired } = scope;
    const source = includeRetired === undefined ? {} : { includeRetired };
    switch (query.kind) {
      case 'all':
        return { kind: 'all', ...source };
      case 'members':
        return { kind: 'members', selectors: this.selectors(query.selectors, scope), ...source };
      case 'ids':
        return { kind: 'ids', values: query.ids };
      case 'names': {
        let namespace: string | undefined;
        const values = query.names.map((name) => {
          namespace = namespaceOf(name, scope, namespace);
          return `${namespace}:${name.name}`;
        });
        return { kind: 'names', values };
      }
      case 'union':
      case 'join':
        return { kind: query.kind, inputs: await this.inputs(query.inputs, scope) };
      case 'minus':
        return {
          kind: 'minus',
          input: await this.inner(query.input, scope),
          right: await this.inner(query.right, scope),
        };
      case 'relatives':
        return { kind: 'relatives', relation: query.relation, input: await this.inner(query.input, scope), ...source };
      case 'where': {
        const input = await this.inner(query.input, scope);
        const condition = conditionOf(query.test, ATTRIBUTES.files, scope);
        this.count(leavesOf(condition).length);
        return { kind: 'where', input, condition };
      }
      case 'limit':
        if (query.count < 0) scope.fail('A limit cannot be negative. Give 0 or more, or leave it out for all.', query);
        return sliced(await this.files(query.input, scope), 0, query.count);
      case 'skip':
        if (query.count < 0) scope.fail('A negative number of files cannot be skipped. Give 0 or more.', query);
        return sliced(ordered(await this.files(query.input, scope)), query.count);
      case 'order': {
        const input = await this.inner(query.input, scope);
        this.count(query.keys.length);
        const keys = query.keys.map(({ key, descending }): SortKey => {
          const attribute = attributeNamed(key, ATTRIBUTES.files);
          return { name: attribute ?? key.name, isAttribute: attribute !== undefined, descending };
        });
        return keys.length ? { kind: 'sort', input, keys: [...keys, ...USUAL_ORDER] } : ordered(input);
      }
      case 'with':
        return this.files(query.input, scopeWith(query, scope));
      case 'filter':
        return this.filter(query, scope);
      case 'named':
        return this.named(query, scope);
      case 'datasets':
      case 'queries':
        return scope.fail(`This gives ${query.kind}, where files are needed. Start it with "files".`, query);
    }
  }

  private async filter(query: Of<'filter'>, scope: Scope): Promise<FilePlan> {
    const name = query.name.text;
    const args = query.args.flatMap((one) => (one.name ? [] : [scope.value(one.value, 'metadata')]));
    let call: FilterCall = { name, args, named: Object.fromEntries(valuesOf(query.args, scope)) };
    const own = this.options.filters ?? [];
    if (!own.includes(name)) {
      if (!FILTER_NAMES.includes(name)) {
        scope.fail(`There is no filter "${name}". ${suggest(name, [...FILTER_NAMES, ...own])}`, query.name);
      }
      const problem = builtInProblem(call, query.inputs.length);
      if (problem) scope.fail(problem, query.name);
      call = seeded(call, this.options.nextSeed);
    }
    return { kind: 'filter', call, inputs: await this.inputs(query.inputs, scope) };
  }

  private async named(query: Of<'named'>, scope: Scope): Promise<FilePlan> {
    const did = `${namespaceOf(query.name, scope)}:${query.name.name}`;
    const queries = (await this.options.queries?.()) ?? new Map<string, StoredQuery>();
    const { source, parameters: declared = {} } =
      queries.get(did) ??
      scope.fail(`There is no named query ${did}. ${suggest(did, [...queries.keys()])}`, query.name);
    if (this.inside.includes(did)) scope.fail(`${did} uses itself. Change one of the queries in the loop.`, query.name);
    this.characters += source.length;
    if (this.inside.length >= QUERY_LIMITS.nesting) throw new MqlError('meaning', TOO_DEEP);
    if (this.characters > QUERY_LIMITS.characters) throw new MqlError('meaning', TOO_MANY_TERMS);

    const values = new Map(valuesOf(query.values, scope));
    const names = Object.keys(declared);
    if (names.length > QUERY_LIMITS.terms) throw new MqlError('meaning', TOO_MANY_PARAMETERS);
    for (const name of values.keys()) {
      if (!names.includes(name)) scope.fail(`${did} has no parameter "${name}". ${suggest(name, names)}`, query);
    }
    for (const name of names) {
      const value = values.get(name) ?? scope.parameters.get(name) ?? declared[name];
      values.set(name, value ?? scope.fail(`${did} needs a value for "${name}". Write ${did}(${name} = …).`, query));
    }
    this.inside.push(did);
    try {
      return await this.files(parseQuery(source), scope.inner(source, scope.namespace, values));
    } catch (error) {
      if (!(error instanceof MqlError) || !error.span) throw error;
      return scope.fail(`In ${did}: ${error.problem}`, query.name);
    } finally {
      this.inside.pop();
    }
  }
}

/** What a query means. Throws an `MqlError`. */
export async function planQuery(text: string, options: PlanOptions = {}): Promise<Plan> {
  const parameters = new Map(Object.entries(options.parameters ?? {}));
  if (parameters.size > QUERY_LIMITS.terms) throw new MqlError('meaning', TOO_MANY_PARAMETERS);
  return new Planner(options).plan(parseQuery(text), new Scope(text, options.namespace, parameters, Date.now() / 1000));
}

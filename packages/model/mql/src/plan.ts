import type { Scalar } from '@cadastre/core/json';
import type { Pattern } from './patterns.ts';
import type { Relation } from './syntax.ts';

// What a query means, with names, constants and named queries resolved. Every store runs this.

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A test of one scalar. A value of another type fails it, except that JSON's null passes `!=` and `none`. */
export type ValueTest =
  | { readonly kind: 'compare'; readonly op: Comparison; readonly value: Scalar }
  | { readonly kind: 'one' | 'none'; readonly values: readonly Scalar[] }
  | { readonly kind: 'match'; readonly pattern: Pattern; readonly negated: boolean }
  | { readonly kind: 'and' | 'or'; readonly parts: readonly ValueTest[] };

/** Only JSON's null differs both from a number and from a text. */
export const IS_NULL: ValueTest = {
  kind: 'and',
  parts: [0, ''].map((value) => ({ kind: 'compare', op: '!=', value })),
};

/** `each` goes to the items of a list or the values of a dictionary. */
export type Step = { readonly index: number } | { readonly member: string } | 'each';

export interface Place {
  readonly key: string;
  readonly steps: readonly Step[];
}

export type Condition =
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Condition[] }
  | { readonly kind: 'not'; readonly part: Condition }
  /** Without a test: it is not null. */
  | { readonly kind: 'attribute'; readonly name: string; readonly test?: ValueTest }
  /** `value`: some scalar there, or in a list there, passes. `text`: the same, but not in a list. */
  | (Place & { readonly kind: 'value' | 'text' | 'length'; readonly test: ValueTest })
  | (Place & { readonly kind: 'present' });

export interface SortKey {
  readonly name: string;
  readonly isAttribute: boolean;
  readonly descending: boolean;
}

/** Without a namespace, any will do. */
export type NameMatch =
  { readonly namespace: string; readonly name: string } | { readonly namespace?: string; readonly pattern?: Pattern };

export interface DatasetSelector {
  readonly match: NameMatch;
  readonly subsets?: 'direct' | 'all';
  readonly having?: Condition;
}

export interface FilterCall {
  readonly name: string;
  readonly args: readonly Scalar[];
  readonly named: Readonly<Record<string, Scalar>>;
}

interface Source {
  /** From `with include_retired = …`. Without it the request decides, and by default retired files are left out. */
  readonly includeRetired?: boolean;
}

/** A set of files. */
export type FilePlan =
  | (Source & { readonly kind: 'all' })
  | (Source & { readonly kind: 'members'; readonly selectors: readonly DatasetSelector[] })
  | { readonly kind: 'names' | 'ids'; readonly values: readonly string[] }
  | { readonly kind: 'union' | 'join'; readonly inputs: readonly FilePlan[] }
  | { readonly kind: 'minus'; readonly input: FilePlan; readonly right: FilePlan }
  | (Source & { readonly kind: 'relatives'; readonly relation: Relation; readonly input: FilePlan })
  | { readonly kind: 'where'; readonly input: FilePlan; readonly condition: Condition }
  /** The last key is the file's id, so the order is complete. */
  | { readonly kind: 'sort'; readonly input: FilePlan; readonly keys: readonly SortKey[] }
  | { readonly kind: 'slice'; readonly input: FilePlan; readonly skip: number; readonly limit?: number }
  | { readonly kind: 'filter'; readonly call: FilterCall; readonly inputs: readonly FilePlan[] };

export type Plan =
  | { readonly kind: 'files'; readonly files: FilePlan }
  | { readonly kind: 'datasets'; readonly selectors: readonly DatasetSelector[] }
  | { readonly kind: 'queries'; readonly match: NameMatch; readonly where?: Condition };

export function inputsOf(plan: FilePlan): readonly FilePlan[] {
  if ('inputs' in plan) return plan.inputs;
  if (plan.kind === 'minus') return [plan.input, plan.right];
  return 'input' in plan ? [plan.input] : [];
}

/** The plan and all below it. */
export function partsOf(plan: FilePlan): FilePlan[] {
  return [plan, ...inputsOf(plan).flatMap(partsOf)];
}

export function hasFilter(plan: FilePlan): boolean {
  return plan.kind === 'filter' || inputsOf(plan).some(hasFilter);
}

/** The sort or the filter that gives a plan its order, if any does. */
export function orderOf(plan: FilePlan): Extract<FilePlan, { kind: 'sort' | 'filter' }> | undefined {
  if (plan.kind === 'sort' || plan.kind === 'filter') return plan;
  return plan.kind === 'where' || plan.kind === 'slice' || plan.kind === 'minus' ? orderOf(plan.input) : undefined;
}

/** The tests that a condition is made of. */
export function leavesOf(condition: Condition): Condition[] {
  if ('parts' in condition) return condition.parts.flatMap(leavesOf);
  return condition.kind === 'not' ? leavesOf(condition.part) : [condition];
}

/** The metadata keys that one step of a plan tests or sorts by. */
export function keysNamedBy(step: FilePlan): string[] {
  if (step.kind === 'sort') return step.keys.flatMap(({ name, isAttribute }) => (isAttribute ? [] : name));
  return step.kind === 'where' ? leavesOf(step.condition).flatMap((leaf) => ('key' in leaf ? leaf.key : [])) : [];
}

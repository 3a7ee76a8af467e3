import { isDictionary, isList, type Json, type Metadata, member, type Scalar, typeOf } from '@cadastre/core/json';
import { compareText } from '@cadastre/core/text';
import { RE2JS } from 're2js';
import { checksumsText } from './attributes.ts';
import type { Pattern } from './patterns.ts';
import type { Comparison, Condition, Place, SortKey, Step, ValueTest } from './plan.ts';

/** A file, a dataset or a named query. Its other fields are its attributes. */
export interface Described {
  readonly metadata?: Metadata;
}

const compiled = new WeakMap<Pattern, RE2JS>();

export function matches(pattern: Pattern, text: string): boolean {
  const regex = compiled.get(pattern) ?? RE2JS.compile(pattern.re2);
  compiled.set(pattern, regex);
  return regex.test(text);
}

/** Of two scalars of one type. */
export function order(a: Scalar, b: Scalar): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  return a < b ? -1 : a > b ? 1 : 0;
}

const HOLDS: Record<Comparison, (order: number) => boolean> = {
  '=': (sign) => sign === 0,
  '!=': (sign) => sign !== 0,
  '<': (sign) => sign < 0,
  '<=': (sign) => sign <= 0,
  '>': (sign) => sign > 0,
  '>=': (sign) => sign >= 0,
};

function passes(value: Json, test: ValueTest): boolean {
  if ('parts' in test) return test.parts[test.kind === 'and' ? 'every' : 'some']((part) => passes(value, part));
  if (value === null) return test.kind === 'none' || (test.kind === 'compare' && test.op === '!=');
  if (typeof value === 'object') return false;
  if (test.kind === 'match') return typeof value === 'string' && matches(test.pattern, value) !== test.negated;
  if (test.kind === 'compare') return typeOf(value) === typeOf(test.value) && HOLDS[test.op](order(value, test.value));
  const alike = test.values.filter((other) => typeOf(other) === typeOf(value));
  return alike.length > 0 && alike.some((other) => order(value, other) === 0) === (test.kind === 'one');
}

const itemsOf = (value: Json): readonly Json[] => (isList(value) ? value : [value]);

function after(value: Json, step: Step): readonly Json[] {
  if (step === 'each') return isDictionary(value) ? Object.values(value) : itemsOf(value);
  if ('index' in step) return itemsOf(value).slice(step.index, step.index + 1);
  return itemsOf(value)
    .map((item) => (isDictionary(item) ? member(item, step.member) : undefined))
    .filter((item) => item !== undefined);
}

export function valuesAt({ metadata = {} }: Described, { key, steps }: Place): readonly Json[] {
  const value = member(metadata, key);
  const start: readonly Json[] = value === undefined ? [] : [value];
  return steps.reduce((values, step) => values.flatMap((one) => after(one, step)), start);
}

/** A dataset has several parents, so an attribute may be a list. */
function attributeOf(record: Described, name: string): Json {
  const value = (record as Metadata)[name] ?? null;
  return isDictionary(value) ? checksumsText(value) : value;
}

export function holds(condition: Condition, record: Described): boolean {
  switch (condition.kind) {
    case 'and':
      return condition.parts.every((part) => holds(part, record));
    case 'or':
      return condition.parts.some((part) => holds(part, record));
    case 'not':
      return !holds(condition.part, record);
    case 'attribute': {
      const { name, test } = condition;
      return itemsOf(attributeOf(record, name)).some((value) => value !== null && (!test || passes(value, test)));
    }
    case 'present':
      return valuesAt(record, condition).length > 0;
    case 'length':
      return valuesAt(record, condition).some((value) => isList(value) && passes(value.length, condition.test));
    case 'text':
      return valuesAt(record, condition).some((value) => passes(value, condition.test));
    case 'value':
      return valuesAt(record, condition).some((value) => itemsOf(value).some((item) => passes(item, condition.test)));
  }
}

/** Numbers and booleans come first, then text, then what is missing or not a scalar, in either direction. */
export function comparerOf(keys: readonly SortKey[]): (a: Described, b: Described) => number {
  const rankOf = (value: unknown): number => (typeof value === 'string' ? 1 : typeof value === 'object' ? 2 : 0);
  return (a, b) => {
    for (const { name, isAttribute, descending } of keys) {
      const [left, right] = [a, b].map((one) =>
        isAttribute ? attributeOf(one, name) : (member(one.metadata ?? {}, name) ?? null),
      );
      const apart = rankOf(left) - rankOf(right);
      const sign = apart || (rankOf(left) === 2 ? 0 : order(left as Scalar, right as Scalar) * (descending ? -1 : 1));
      if (sign) return sign;
    }
    return 0;
  };
}

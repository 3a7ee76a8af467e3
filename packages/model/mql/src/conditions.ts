import { type Scalar, typeOf } from '@cadastre/core/json';
import { type Attributes, type AttributeType, converted, EXPECTED } from './attributes.ts';
import { DAY } from './constants.ts';
import { QUERY_LIMITS } from './limits.ts';
import { regexPattern, substringPattern, wildcardPattern } from './patterns.ts';
import { type Comparison, type Condition, IS_NULL, type Place, type Step, type ValueTest } from './plan.ts';
import type { Scope } from './scope.ts';
import type { Constant, Expression, Key, Test } from './syntax.ts';

const SPELLINGS: Record<string, Comparison> = { '==': '=', '!==': '!=', '<>': '!=', has: '=' };
const OPPOSITES = { '=': '!=', '!=': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

const compare = (op: Comparison, value: Scalar): ValueTest => ({ kind: 'compare', op, value });
const not = (part: Condition): Condition => (part.kind === 'not' ? part.part : { kind: 'not', part });

function opposite(test: ValueTest): ValueTest {
  if (test.kind === 'compare') return compare(OPPOSITES[test.op], test.value);
  if (test.kind === 'match') return { ...test, negated: !test.negated };
  if ('values' in test) return { ...test, kind: test.kind === 'one' ? 'none' : 'one' };
  return { kind: test.kind === 'and' ? 'or' : 'and', parts: test.parts.map(opposite) };
}

const days = (first: number, last: number): ValueTest => ({
  kind: 'and',
  parts: [compare('>=', first), compare('<', last + DAY)],
});

function compareDay(op: Comparison, start: number): ValueTest {
  if (op === '=') return days(start, start);
  if (op === '!=') return opposite(days(start, start));
  return op === '<' || op === '>=' ? compare(op, start) : compare(op === '>' ? '>=' : '<', start + DAY);
}

export function attributeNamed({ name, isQuoted }: Key, attributes: Attributes): string | undefined {
  if (isQuoted || !Object.hasOwn(attributes, name)) return undefined;
  return name === 'id' ? 'fid' : name;
}

/** The test of one value, before any `not`. `type` is that of an attribute or a length. */
function valueTest(test: Exclude<Test, { op: 'present' | 'null' }>, scope: Scope, type?: AttributeType): ValueTest {
  const subject = test.subject.kind === 'length' ? 'A length' : test.subject.key.name;
  const read = (constant: Constant): Scalar => {
    if (!type) return scope.value(constant, 'metadata');
    const value = converted(scope.value(constant, 'attribute'), type, scope.now);
    return value ?? scope.fail(`${subject} is compared with ${EXPECTED[type]}.`, constant);
  };
  if (test.op === 'set') {
    const day = test.values.find(({ kind }) => kind === 'date');
    if (day) scope.fail('A set cannot hold a date. Join comparisons with "or", or use a range.', day);
    return { kind: 'one', values: test.values.map(read) };
  }
  if (test.op === 'range') {
    const [low, high] = [read(test.low), read(test.high)];
    if (typeOf(low) !== typeOf(high) || (test.low.kind === 'date') !== (test.high.kind === 'date')) {
      scope.fail('The ends of this range differ in kind. Give two numbers, two texts or two dates.', test);
    }
    if (test.low.kind === 'date') return days(Number(low), Number(high));
    return { kind: 'and', parts: [compare('>=', low), compare('<=', high)] };
  }
  const { op, value } = test;
  if (op === 'like' || op.includes('~') || (op === 'has' && type)) {
    if (type && type !== 'text') scope.fail(`${subject} is not text. Compare it with ${EXPECTED[type]}.`, test);
    const text = String(scope.value(value, type && value.kind === 'string' ? 'attribute' : 'pattern'));
    const pattern = scope.pattern(() => {
      if (op === 'has') return substringPattern(text);
      return op === 'like' ? wildcardPattern(text, 'like') : regexPattern(text, op.endsWith('*'));
    }, value);
    return { kind: 'match', pattern, negated: op.startsWith('!') };
  }
  const comparison = SPELLINGS[op] ?? (op as Comparison);
  return value.kind === 'date' ? compareDay(comparison, Number(read(value))) : compare(comparison, read(value));
}

function placeOf({ subject }: Test, scope: Scope): Place & { quantifier?: 'any' | 'all' } {
  if (subject.steps.length > QUERY_LIMITS.subscripts) {
    scope.fail(`A key may have ${QUERY_LIMITS.subscripts} subscripts.`, subject);
  }
  const quantifiers = new Set(subject.steps.flatMap((step) => ('quantifier' in step ? step.quantifier : [])));
  if (quantifiers.size > 1) scope.fail('One key cannot have both [any] and [all]. Use one of them.', subject);
  const steps = subject.steps.map((step): Step => {
    if ('quantifier' in step) return 'each';
    if ('member' in step) return { member: String(scope.value(step.member, 'metadata')) };
    // No list reaches either end, and both fit every store's integers.
    return { index: step.index < 0 ? 2 ** 30 : Math.min(step.index, 2 ** 30) };
  });
  return { key: subject.key.name, steps, quantifier: [...quantifiers][0] };
}

function attributeCondition(test: Test, name: string, type: AttributeType, scope: Scope): Condition {
  if (test.subject.steps.length || test.subject.kind === 'length') {
    scope.fail(`${name} is an attribute, and has no parts. Write \`${name}\` for a metadata key of that name.`, test);
  }
  const isSet: Condition = { kind: 'attribute', name };
  if (test.op === 'present') return test.negated ? not(isSet) : isSet;
  if (test.op === 'null') return test.negated ? isSet : not(isSet);
  const value = valueTest(test, scope, type);
  return { kind: 'attribute', name, test: test.negated ? opposite(value) : value };
}

function metadataCondition(test: Test, scope: Scope): Condition {
  const { quantifier, ...place } = placeOf(test, scope);
  const whole = (condition: Condition): Condition => (test.negated ? not(condition) : condition);
  const isLength = test.subject.kind === 'length';
  if (test.op === 'present' || test.op === 'null') {
    if (isLength) scope.fail('A length is compared with a number, as in len(key) > 0.', test);
    const present: Condition = { kind: 'present', ...place };
    if (test.op === 'present') return whole(present);
    if (quantifier) scope.fail(`"is null" tests one value. Leave out [${quantifier}].`, test);
    const isNull: Condition = { kind: 'text', ...place, test: IS_NULL };
    return test.negated ? { kind: 'and', parts: [present, not(isNull)] } : isNull;
  }
  const value = valueTest(test, scope, isLength ? 'number' : undefined);
  if (test.op === 'has') {
    const item: Condition = { kind: 'value', key: place.key, steps: [...place.steps, 'each'], test: value };
    const text = scope.value(test.value, 'metadata');
    if (typeof text !== 'string') return whole(item);
    const pattern = scope.pattern(() => substringPattern(text), test.value);
    const within: Condition = { kind: 'text', ...place, test: { kind: 'match', pattern, negated: false } };
    return whole({ kind: 'or', parts: [item, within] });
  }
  const some = (one: ValueTest): Condition => ({ kind: isLength ? 'length' : 'value', ...place, test: one });
  const each = test.negated ? opposite(value) : value;
  if (quantifier === 'all') return not(some(opposite(each)));
  const needsValue = quantifier || isLength || test.op === 'like' || (test.op === 'range' && test.low.kind === 'date');
  return needsValue ? some(each) : whole(some(value));
}

export function conditionOf(expression: Expression, attributes: Attributes, scope: Scope): Condition {
  if (expression.kind === 'not') return not(conditionOf(expression.test, attributes, scope));
  if (expression.kind !== 'test') {
    return { kind: expression.kind, parts: expression.parts.map((part) => conditionOf(part, attributes, scope)) };
  }
  const name = attributeNamed(expression.subject.key, attributes);
  const type = name && attributes[name];
  return type ? attributeCondition(expression, name, type, scope) : metadataCondition(expression, scope);
}

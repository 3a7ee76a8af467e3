import { type Constraints, type Field, RARE_PERCENT, type Rule } from '../contract.ts';
import { takesText } from '../logical-types.ts';
import type { Cursor } from './cursor.ts';

/** The metrics of 3.1, and the rules of 3.0 that say the same. */
const METRICS = new Map<string, Rule['metric']>([
  ['nullValues', 'nullValues'],
  ['nullCheck', 'nullValues'],
  ['missingValues', 'missingValues'],
  ['invalidValues', 'invalidValues'],
  ['validValues', 'invalidValues'],
  ['duplicateValues', 'duplicateValues'],
  ['duplicateCount', 'duplicateValues'],
]);

const OPERATORS = ['mustBe', 'mustBeLessOrEqualTo', 'mustBeLessThan', 'mustBeBetween'];

type Limit = Pick<Rule, 'max' | 'exclusive_max' | 'unit'>;

export const metricOf = (rule: Cursor): string | undefined => rule.key('metric').peek() ?? rule.key('rule').peek();

export const isSqlRule = (rule: Cursor): boolean => rule.key('type').peek()?.toLowerCase() === 'sql';

export const numberIn = (value: unknown): number =>
  typeof value === 'number' || (typeof value === 'string' && value.trim()) ? Number(value) : Number.NaN;

/** The most offending rows that a rule allows, if that is all that it says. */
export function limitOf(rule: Cursor): Limit | undefined {
  const operators = Object.keys(rule.value as object).filter((key) => key.startsWith('must'));
  // The rules of 3.0 need no operator.
  if (operators.length === 0) return rule.key('rule').exists ? { max: 0 } : undefined;
  const [operator = ''] = operators;
  const { value } = rule.key(operator);
  const [least, most] = operator === 'mustBeBetween' && Array.isArray(value) ? value : [0, value];
  const [max, unit] = [numberIn(most), rule.key('unit').peek()?.toLowerCase() ?? 'rows'];
  const isBelow = operator === 'mustBeLessThan';
  const isUpper = OPERATORS.includes(operator) && (operator !== 'mustBe' || max === 0) && numberIn(least) === 0;
  if (operators.length > 1 || !isUpper || !Number.isFinite(max) || (isBelow ? max <= 0 : max < 0)) return undefined;
  if (max === 0) return { max };
  if (/^(percent(age)?|%)$/.test(unit)) return { max, ...(isBelow && { exclusive_max: true }), unit: 'percent' };
  return /^rows?$/.test(unit) ? { max: isBelow ? Math.ceil(max) - 1 : Math.floor(max) } : undefined;
}

/** A quality rule in a contract's terms, or none if a contract cannot say the same. */
export function ruleOf(rule: Cursor, field: Field): Rule | undefined {
  const written = metricOf(rule);
  const metric = METRICS.get(written ?? '');
  const limit = metric && limitOf(rule);
  if (!metric || !limit) return undefined;
  const given = rule.key('arguments');
  const isMissing = metric === 'missingValues';
  const listed = isMissing ? given.key('missingValues') : (written === 'validValues' ? rule : given).key('validValues');
  const pattern = metric === 'invalidValues' ? given.key('pattern').text() : undefined;
  const values =
    listed.exists && (isMissing || metric === 'invalidValues')
      ? listed.items().map((item) => item.scalar(takesText(field)) ?? null)
      : undefined;
  if (metric === 'invalidValues' && !values && !pattern) return undefined;
  // Rows that break either of the two cannot be counted from two checks, unless none may.
  if (values && pattern && limit.max > 0) return undefined;
  if (given.key('properties').exists) return undefined;
  if (values) listed.take();
  for (const key of ['type', 'metric', 'rule', 'unit', ...OPERATORS]) rule.key(key).take();
  return { metric, values, pattern, ...limit };
}

/** Says a rule with a field's own keys if they are free and mean the same, and tells whether it did. */
function saidByKeys(field: Field, constraints: Constraints, rule: Rule): boolean {
  const { metric, values, pattern, max, exclusive_max, unit } = rule;
  if (metric === 'nullValues') {
    if (!field.is_nullable || field.null_expectation === 'never') return true;
    const isRare = max === RARE_PERCENT && unit === 'percent' && !exclusive_max;
    if (max === 0 || isRare) field.null_expectation = isRare ? 'rare' : 'never';
    return max === 0 || isRare;
  }
  if (max > 0 || metric === 'missingValues') return false;
  const valid = values?.filter((value) => value !== null);
  if (metric === 'duplicateValues') field.unique = true;
  else if (valid?.length && !constraints.enum) constraints.enum = valid;
  else if (pattern && (constraints.pattern ?? pattern) === pattern) constraints.pattern = pattern;
  else return false;
  return true;
}

/** Adds a rule to those that a field has. None replaces another. */
export function addRule(field: Field, constraints: Constraints, rule: Rule): void {
  const { values, pattern, ...rest } = rule;
  const parts =
    values && pattern
      ? [
          { ...rest, values },
          { ...rest, pattern },
        ]
      : [rule];
  for (const part of parts) {
    if (!saidByKeys(field, constraints, part)) constraints.rules = [...(constraints.rules ?? []), part];
  }
}

export function loseRule(rule: Cursor): void {
  const kind = metricOf(rule) ?? rule.key('type').peek() ?? 'library';
  rule.lose(`this ${kind} rule has no equal among the checks, and is not run`);
}

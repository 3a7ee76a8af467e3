import { isNumeric } from '../columns.ts';
import { type Constraints, type Field, FORMATS, RARE_PERCENT, SEVERITIES, type Severity } from '../contract.ts';
import { lengthIn } from '../type-names.ts';
import type { Cursor } from './cursor.ts';
import { typeOf } from './read-type.ts';

const PERSONAL = /pii|personal|restricted|sensitive|confidential/i;

export function severityOf(written: Cursor): Severity | undefined {
  const word = written.peek()?.toLowerCase().replace('error', 'critical');
  const severity = SEVERITIES.find((other) => other === word);
  if (severity) written.take();
  return severity;
}

function boundsOf(options: Cursor, asText: boolean): Constraints {
  const constraints: Constraints = {};
  for (const [side, word] of [
    ['min', 'Minimum'],
    ['max', 'Maximum'],
  ] as const) {
    const [plain, strict] = [options.key(word.toLowerCase()), options.key(`exclusive${word}`)];
    // In 3.0 the exclusive key is a flag on the plain one. In 3.1 it is a bound of its own.
    const isFlag = typeof strict.value === 'boolean';
    const bound = (strict.exists && !isFlag ? strict : plain).scalar(asText);
    if (bound === undefined) continue;
    constraints[side] = typeof bound === 'number' ? bound : String(bound);
    if (isFlag ? strict.flag() : strict.exists) constraints[`exclusive_${side}`] = true;
  }
  return constraints;
}

function constraintsOf(property: Cursor, asText: boolean): Constraints {
  const options = property.key('logicalTypeOptions');
  const length = (key: string): number | undefined => {
    const value = options.key(key).scalar(false);
    return value === undefined ? undefined : Number(value);
  };
  const format = FORMATS.find((name) => name === options.key('format').peek());
  if (format) options.key('format').take();
  return {
    ...boundsOf(options, asText),
    min_length: length('minLength'),
    max_length: length('maxLength') ?? lengthIn(property.key('physicalType').peek() ?? ''),
    pattern: options.key('pattern').text(),
    format,
  };
}

/** Puts a quality rule into a field if a contract can say exactly the same, and tells whether it did. */
function applyRule(rule: Cursor, field: Field, constraints: Constraints, asText: boolean): boolean {
  const metric = rule.key('metric').peek() ?? rule.key('rule').peek();
  const [exactly, atMost] = ['mustBe', 'mustBeLessOrEqualTo'].map((key) => {
    const { value } = rule.key(key);
    return typeof value === 'string' && value.trim() ? Number(value) : value;
  });
  // The rules of 3.0 need no operator.
  const isBare = rule.key('rule').exists && !Object.keys(rule.value as object).some((key) => key.startsWith('must'));
  const allowsNone = exactly === 0 || atMost === 0 || isBare;
  if (metric === 'nullValues' || metric === 'nullCheck') {
    const isRare = atMost === RARE_PERCENT && rule.key('unit').value === 'percent';
    if (field.is_nullable && (allowsNone || isRare)) field.null_expectation = allowsNone ? 'never' : 'rare';
    return allowsNone || isRare;
  }
  if (!allowsNone) return false;
  if (metric === 'duplicateValues' || metric === 'duplicateCount') {
    field.unique = true;
    return true;
  }
  if (metric !== 'invalidValues' && metric !== 'validValues') return false;
  const given = rule.key('arguments');
  const [values, pattern] = [(metric === 'validValues' ? rule : given).key('validValues'), given.key('pattern')];
  if ((values.exists && constraints.enum) || (pattern.exists && constraints.pattern)) return false;
  if (values.exists) constraints.enum = values.items().flatMap((item) => item.scalar(asText) ?? []);
  constraints.pattern ??= pattern.text();
  return values.exists || pattern.exists;
}

export function loseRule(rule: Cursor): void {
  const kind = rule.key('metric').peek() ?? rule.key('rule').peek() ?? rule.key('type').peek() ?? 'library';
  rule.lose(`this ${kind} rule has no equal among the checks, and is not run`);
}

function isPersonal(property: Cursor): boolean {
  const tags = property.key('tags').items();
  const tag = tags.find((one) => one.peek()?.toLowerCase() === 'pii');
  const classification = property.key('classification');
  const isGuarded = PERSONAL.test(classification.peek() ?? '');
  if (isGuarded) classification.lose('only is_pii: true is kept of it');
  return tag?.take() !== undefined || isGuarded;
}

/** A property as a field. `isOnlyKey` says that it is the whole primary key. */
export function fieldOf(property: Cursor, isOnlyKey: boolean): Field {
  const [name, physicalName] = [property.key('name').text(), property.key('physicalName').text()];
  if (name === undefined) property.key('name').refuse('This is required. Add it.');
  if (physicalName && physicalName !== name)
    property.key('name').lose(`the column goes by its physical name, ${physicalName}`);
  const type = typeOf(property);
  const asText = !isNumeric(type) && type !== 'BOOLEAN';
  const isKey = property.key('primaryKey').flag();
  if (isKey) property.key('primaryKeyPosition').take();
  if (isKey && !isOnlyKey) property.key('primaryKey').lose('a key of several columns is not checked for duplicates');
  const isNullable = !property.key('required').flag() && !isKey;
  const field: Field = {
    name: physicalName ?? name ?? '',
    data_type: type,
    description: property.key('description').text(),
    semantic_type: property.custom('semanticType').text(),
    is_nullable: isNullable,
    null_expectation: isNullable ? 'common' : undefined,
    is_pii: isPersonal(property) || undefined,
    unique: property.key('unique').flag() || isOnlyKey || undefined,
    timezone: property.key('logicalTypeOptions').key('defaultTimezone').text() ?? property.custom('timezone').text(),
    severity: severityOf(property.custom('severity')),
  };
  const constraints = constraintsOf(property, asText);
  for (const rule of property.key('quality').items()) {
    if (!applyRule(rule, field, constraints, asText)) {
      loseRule(rule);
      continue;
    }
    for (const key of ['type', 'metric', 'rule', 'mustBe', 'mustBeLessOrEqualTo', 'unit']) rule.key(key).take();
    const severity = rule.key('severity');
    const checkedAt = field.severity ?? 'critical';
    if (severityOf(severity) !== checkedAt) severity.lose(`the rule is checked at its column's severity, ${checkedAt}`);
  }
  return Object.values(constraints).some((value) => value !== undefined) ? { ...field, constraints } : field;
}

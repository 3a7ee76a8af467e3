import { type Constraints, type Field, FORMATS, SEVERITIES, type Severity } from '../contract.ts';
import { type Typing, takesText, valueType } from '../logical-types.ts';
import { compareLimits } from '../rules.ts';
import { pathOf } from '../table-rules.ts';
import { lengthIn } from '../type-names.ts';
import type { Cursor } from './cursor.ts';
import { addRule, isSqlRule, loseRule, ruleOf } from './read-rules.ts';
import { formatBounds, typingOf, type Version } from './read-type.ts';

/** A word for guarded data that is not negated, as it is in `unrestricted`, `non-PII` and `PII-free`. */
const PERSONAL =
  /(?<!\b(?:non|not|no|un) ?|\b(?:in|im|de))(?:pii|\bphi\b|personal|private|restricted|secret|sensitive|confidential)(?! ?free\b)/i;

export function severityOf(written: Cursor): Severity | undefined {
  const word = written.peek()?.toLowerCase().replace('error', 'critical');
  const severity = SEVERITIES.find((other) => other === word);
  if (severity) written.take();
  return severity;
}

/** Of all the bounds on each side, the one that lets least through. */
function boundsOf(property: Cursor, typing: Typing): Constraints {
  const [options, implied, constraints] = [
    property.key('logicalTypeOptions'),
    formatBounds(property),
    {} as Constraints,
  ];
  const valueAt = (bound: Cursor): string | number | undefined => {
    const value = bound.scalar(takesText(typing));
    return typeof value === 'boolean' ? String(value) : value;
  };
  for (const [side, word, inward] of [
    ['min', 'Minimum', 1],
    ['max', 'Maximum', -1],
  ] as const) {
    const [plain, strict] = [options.key(word.toLowerCase()), options.key(`exclusive${word}`)];
    // In 3.0 the exclusive key is a flag on the plain one. In 3.1 it is a bound of its own.
    const isFlag = typeof strict.value === 'boolean';
    const [tightest] = [
      { bound: isFlag ? undefined : valueAt(strict), isExclusive: true },
      { bound: valueAt(plain), isExclusive: isFlag && strict.flag() },
      { bound: takesText(typing) ? undefined : implied[side], isExclusive: false },
    ]
      .filter(({ bound }) => bound !== undefined)
      .sort((a, b) => inward * (compareLimits(valueType(typing), b.bound, a.bound) ?? 0));
    constraints[side] = tightest?.bound;
    if (tightest?.isExclusive) constraints[`exclusive_${side}`] = true;
  }
  return constraints;
}

function constraintsOf(property: Cursor, typing: Typing): Constraints {
  const [options, physical] = [property.key('logicalTypeOptions'), property.key('physicalType')];
  const length = (key: string): number | undefined => {
    const value = options.key(key).scalar(false);
    return value === undefined ? undefined : Number(value);
  };
  const format = FORMATS.find((name) => name === options.key('format').peek());
  if (format) options.key('format').take();
  const width = lengthIn(physical.peek() ?? '');
  if (width !== undefined && !options.key('maxLength').exists)
    physical.lose(`the source system's length is not checked. To check it, add maxLength: ${width}`);
  // Times that are kept in a spelling of the source system's cannot be ordered.
  const isOrdered =
    !/^(date|time)/i.test(property.key('logicalType').peek() ?? '') || /^(DATE|TIME)/.test(valueType(typing));
  return {
    ...(isOrdered && boundsOf(property, typing)),
    min_length: length('minLength'),
    max_length: length('maxLength'),
    pattern: options.key('pattern').text(),
    format,
  };
}

function isPersonal(property: Cursor): boolean {
  const tags = property.key('tags').items();
  const tag = tags.find((one) => one.peek()?.toLowerCase() === 'pii');
  const classification = property.key('classification');
  const isGuarded = PERSONAL.test((classification.peek() ?? '').replace(/[\s_-]+/g, ' '));
  if (isGuarded) classification.lose('only is_pii: true is kept of it');
  return tag?.take() !== undefined || isGuarded;
}

/** The required properties below a property, each as the names that lead to it. */
function requiredIn(property: Cursor): string[][] {
  if (property.key('items').exists) return requiredIn(property.key('items'));
  return property
    .key('properties')
    .items()
    .flatMap((member) => {
      const name = member.key('physicalName').peek() ?? member.key('name').peek() ?? '';
      const below = requiredIn(member).map((steps) => [name, ...steps]);
      return member.key('required').flag() ? [[name], ...below] : below;
    });
}

/** A property as a field. `isOnlyKey` says that it is the whole primary key. */
export function fieldOf(property: Cursor, isOnlyKey: boolean, version: Version): Field {
  const [name, physicalName] = [property.key('name').text(), property.key('physicalName').text()];
  if (name === undefined) property.key('name').refuse('This is required. Add it.');
  if (physicalName && physicalName !== name)
    property.key('name').lose(`the column goes by its physical name, ${physicalName}`);
  const typing = typingOf(property, version);
  const isKey = property.key('primaryKey').flag();
  if (isKey) property.key('primaryKeyPosition').take();
  const isNullable = !property.key('required').flag() && !isKey;
  const required = requiredIn(property).map(pathOf);
  const field: Field = {
    name: physicalName ?? name ?? '',
    ...typing,
    description: property.key('description').text(),
    semantic_type: property.custom('semanticType').text(),
    is_nullable: isNullable,
    null_expectation: isNullable ? 'common' : undefined,
    is_pii: isPersonal(property) || undefined,
    unique: property.key('unique').flag() || isOnlyKey || undefined,
    timezone: property.key('logicalTypeOptions').key('defaultTimezone').text() ?? property.custom('timezone').text(),
    severity: severityOf(property.custom('severity')),
    deprecated: (property.custom('deprecated').value ?? undefined) as Field['deprecated'],
    waiver: property.custom('waiver').text(),
    required_fields:
      (property.custom('requiredFields').value as Field['required_fields']) ?? (required.length ? required : undefined),
  };
  const constraints = constraintsOf(property, typing);
  for (const rule of property.key('quality').items()) {
    if (isSqlRule(rule)) continue;
    const read = ruleOf(rule, field);
    if (!read) {
      loseRule(rule);
      continue;
    }
    addRule(field, constraints, read);
    const severity = rule.key('severity');
    const checkedAt = field.severity ?? 'critical';
    if (severityOf(severity) !== checkedAt) severity.lose(`the rule is checked at its column's severity, ${checkedAt}`);
  }
  return Object.values(constraints).some((value) => value !== undefined) ? { ...field, constraints } : field;
}

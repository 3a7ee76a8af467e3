import { few, fold } from '@cadastre/core/text';
import { isNumeric, kindOf, TIMESTAMPTZ } from '../columns.ts';
import type { Field } from '../contract.ts';
import { deprecationOf } from '../deprecation.ts';
import { normalType } from '../type-names.ts';
import { compareScalars, parserOf } from '../values.ts';
import { type Change, deprecationChanges, fromTo, loosening, promise, wording } from './change.ts';

type Constraints = NonNullable<Field['constraints']>;

const typeOf = ({ data_type }: Field): string => normalType(data_type) ?? data_type;

/** How many nulls a field allows, from none to any number. */
function nullsAllowed({ is_nullable, null_expectation = 'common' }: Field): number {
  return is_nullable ? ['never', 'rare', 'common'].indexOf(null_expectation) : -1;
}

function nullChanges(before: Field, after: Field): Change[] {
  const growth = nullsAllowed(after) - nullsAllowed(before);
  if (growth === 0) return [];
  if (before.is_nullable === after.is_nullable) {
    return [
      promise('nullability', growth > 0, fromTo('null_expectation', before.null_expectation, after.null_expectation)),
    ];
  }
  return [promise('nullability', growth > 0, after.is_nullable ? 'it becomes nullable' : 'it is no longer nullable')];
}

/** Compared in the column's type, so that 9 is below 10 and 64-bit bounds stay apart. `undefined` if they cannot be. */
function compareBounds(type: string, a: unknown, b: unknown): number | undefined {
  const isTime = ['date', 'timestamp'].includes(kindOf(type));
  for (const as of isTime ? [TIMESTAMPTZ] : isNumeric(type) ? ['DECIMAL(38,18)', 'DOUBLE'] : ['VARCHAR']) {
    const [left, right] = [a, b].map((bound) => parserOf(as)(String(bound)));
    if (left !== undefined && right !== undefined) return compareScalars(left, right);
  }
  return a === b ? 0 : undefined;
}

function boundChanges(type: string, before: Constraints, after: Constraints): Change[] {
  const bounds = [
    ['min', -1, type, 'exclusive_min'],
    ['max', 1, type, 'exclusive_max'],
    ['min_length', -1, 'BIGINT'],
    ['max_length', 1, 'BIGINT'],
  ] as const;
  return bounds.flatMap(([key, outward, as, exclusive]) => {
    const [was, is] = [before[key], after[key]];
    const [wasOpen, isOpen] = [before, after].map((constraints) => Boolean(exclusive && constraints[exclusive]));
    const text = (bound: unknown, open?: boolean): unknown =>
      open && bound !== undefined ? `${bound} (exclusive)` : bound;
    const message = fromTo(key, text(was, wasOpen), text(is, isOpen));
    if (was === undefined || is === undefined)
      return was === is ? [] : promise('constraint', is === undefined, message);
    const widening = (compareBounds(as, is, was) ?? outward) * outward || Number(wasOpen) - Number(isOpen);
    return widening === 0 ? [] : promise('constraint', widening > 0, message);
  });
}

function enumChanges({ enum: before }: Constraints, { enum: after }: Constraints): Change[] {
  if (!before || !after) {
    return before === after
      ? []
      : [promise('enum', !after, after ? `it is limited to ${few(after.map(String))}` : 'its enum is removed')];
  }
  const only = (some: readonly unknown[], others: readonly unknown[]): string[] => {
    const known = new Set(others.map(String));
    return some.map(String).filter((value) => !known.has(value));
  };
  const [added, removed] = [only(after, before), only(before, after)];
  return [
    ...(added.length ? [promise('enum', true, `its enum gains ${few(added)}`)] : []),
    ...(removed.length ? [promise('enum', false, `its enum loses ${few(removed)}`)] : []),
  ];
}

function changesOf(before: Field, after: Field): Change[] {
  const [was, is] = [before.constraints ?? {}, after.constraints ?? {}];
  const changes = [...nullChanges(before, after), ...boundChanges(typeOf(after), was, is), ...enumChanges(was, is)];
  const add = (bump: Change['bump'], kind: string, what: string, old: unknown, now: unknown): void => {
    if (old !== now) changes.unshift({ bump, kind, message: fromTo(what, old, now) });
  };
  if (before.is_pii && !after.is_pii) changes.unshift(loosening('personal-data', 'is_pii is taken off'));
  else add('minor', 'personal-data', 'is_pii', Boolean(before.is_pii), Boolean(after.is_pii));
  if (after.waiver && !before.waiver && !before.is_pii)
    changes.push(loosening('waiver', `it is not personal, by a waiver: ${after.waiver}`));
  changes.push(...deprecationChanges(deprecationOf(before), deprecationOf(after)));
  add('major', 'timezone', 'the time zone', before.timezone ?? 'UTC', after.timezone ?? 'UTC');
  add('major', 'column-retyped', 'the type', typeOf(before), typeOf(after));
  add('major', 'column-retyped', 'the logical type', before.logical_type, after.logical_type);
  const [oldRules, newRules] = [was, is].map(({ rules = [] }) => rules.map((rule) => JSON.stringify(rule)));
  if (oldRules?.some((rule) => !newRules?.includes(rule)))
    changes.push(promise('constraint', true, 'a rule is removed or changed'));
  else if (newRules?.some((rule) => !oldRules?.includes(rule)))
    changes.push(promise('constraint', false, 'a rule is added'));
  // Whether one pattern lies within another cannot be told, so any change to one may let new values in.
  for (const key of ['pattern', 'format'] as const) {
    if (was[key] !== is[key])
      changes.push(promise('constraint', was[key] !== undefined, fromTo(`the ${key}`, was[key], is[key])));
  }
  if (Boolean(before.unique) !== Boolean(after.unique)) {
    changes.push(promise('constraint', !after.unique, after.unique ? 'it becomes unique' : 'it is no longer unique'));
  }
  return [...changes, ...wording(before, after, ['description', 'semantic_type', 'severity', 'not_carried'])];
}

export function fieldChanges(before: readonly Field[], after: readonly Field[]): Change[] {
  const added = after.filter(({ name }) => !before.some((field) => field.name === name));
  const about = (column: string, changes: readonly Change[]): Change[] =>
    changes.map((change) => ({ ...change, column, message: `column ${column}: ${change.message}` }));
  const changes = before.flatMap((field, position) => {
    const same = after.find(({ name }) => name === field.name);
    if (same) return about(field.name, changesOf(field, same));
    const renamed = added.find(
      (other) =>
        fold(other.name) === fold(field.name) || (other === after[position] && typeOf(other) === typeOf(field)),
    );
    if (!renamed) return about(field.name, [{ bump: 'major', kind: 'column-removed', message: 'it is removed' }]);
    added.splice(added.indexOf(renamed), 1);
    const message = `it is renamed to ${renamed.name}, or removed for it`;
    return about(field.name, [{ bump: 'major', kind: 'column-renamed', message }]);
  });
  for (const { name, is_nullable, waiver } of added) {
    if (waiver) changes.push(...about(name, [loosening('waiver', `it is not personal, by a waiver: ${waiver}`)]));
    changes.push(
      ...about(name, [{ bump: 'minor', kind: 'column-added', message: 'it is added', breaksWriters: !is_nullable }]),
    );
  }
  const order = (some: readonly Field[], others: readonly Field[]): string =>
    some.flatMap(({ name }) => (others.some((other) => other.name === name) ? name : [])).join('\0');
  if (order(before, after) !== order(after, before))
    changes.push({ bump: 'patch', kind: 'column-order', message: 'the columns change order' });
  return changes;
}

import {
  type Contract,
  type Field,
  RARE_PERCENT,
  type Relationship,
  type Rule,
  type Severity,
  type SqlRule,
  tableTypeOf,
} from '@cadastre/contract/contract';
import { columnsText, requiredFieldsOf, targetText, uniqueKeysOf } from '@cadastre/contract/table-rules';
import { distinct } from '@cadastre/core/collections';
import { type Check, type CheckKind, idOf } from './model.ts';
import { uncheckedRules } from './unchecked.ts';

export type ValueKind = Extract<CheckKind, 'null_rate' | 'unique' | 'range' | 'enum' | 'pattern'>;

export type FieldKind = ValueKind | 'schema' | 'freshness';

const VALUE_KINDS: readonly ValueKind[] = ['null_rate', 'unique', 'range', 'enum', 'pattern'];

/** A check, with the part of the contract that it comes from. */
export type Derived = { readonly check: Check } & (
  | { readonly on: 'files' | 'rows' }
  | { readonly on: 'field'; readonly kind: FieldKind; readonly field: Field }
  | { readonly on: 'required field'; readonly field: Field; readonly path: string }
  | { readonly on: 'key'; readonly columns: readonly string[] }
  | { readonly on: 'row count'; readonly limits: NonNullable<Contract['row_count']> }
  | { readonly on: 'sql'; readonly rule: SqlRule }
  | { readonly on: 'relationship'; readonly relationship: Relationship }
  | { readonly on: 'nothing'; readonly message: string }
);

/** The largest share of nulls that a field allows, in percent, if it has a limit. */
export function nullLimit({ is_nullable, null_expectation }: Field): number | undefined {
  return !is_nullable || null_expectation === 'never' ? 0 : null_expectation === 'rare' ? RARE_PERCENT : undefined;
}

/** Whether a field's own keys call for a check, apart from its further rules. */
export function hasOwnCheck(field: Field, kind: ValueKind): boolean {
  const { min, max, min_length, max_length, enum: values, pattern, format } = field.constraints ?? {};
  const stated = {
    null_rate: nullLimit(field),
    unique: field.unique || undefined,
    range: min ?? max ?? min_length ?? max_length,
    enum: values,
    pattern: pattern ?? format,
  };
  return stated[kind] !== undefined;
}

export function kindOfRule({ metric, values }: Rule): ValueKind {
  if (metric === 'invalidValues') return values ? 'enum' : 'pattern';
  return metric === 'duplicateValues' ? 'unique' : 'null_rate';
}

/** The threshold of each check that a field calls for. */
function thresholdsOf(field: Field): Partial<Record<FieldKind, number | string>> {
  const ruled = field.constraints?.rules?.map(kindOfRule) ?? [];
  const kinds = VALUE_KINDS.filter((kind) => hasOwnCheck(field, kind) || ruled.includes(kind));
  return {
    schema: field.logical_type ?? field.data_type,
    ...Object.fromEntries(kinds.map((kind) => [kind, kind === 'null_rate' ? (nullLimit(field) ?? 0) / 100 : 0])),
  };
}

/** Checks that would have one name get a number each, so that the history keeps them apart. */
function numbered(derived: readonly Derived[]): Derived[] {
  const seen = new Map<string, number>();
  return derived.map((one) => {
    const id = idOf(one.check);
    const times = (seen.get(id) ?? 0) + 1;
    seen.set(id, times);
    return times === 1 ? one : { ...one, check: { ...one.check, target: `${one.check.target} (${times})` } };
  });
}

/** Every check that follows from a contract. It depends on no data, so none can go missing when data does. */
export function deriveChecks(contract: Contract): Derived[] {
  const { entity, fields, freshness, relationships = [], row_count: limits, rules = [] } = contract;
  const check = (
    kind: CheckKind,
    column: string | null,
    threshold: Check['threshold'],
    severity?: Severity,
  ): Check => ({
    entity,
    column,
    kind,
    severity: severity ?? 'critical',
    threshold,
  });
  const derived = fields.flatMap((field) =>
    (Object.entries(thresholdsOf(field)) as [FieldKind, number | string][]).map(
      ([kind, threshold]): Derived => ({
        on: 'field',
        kind,
        field,
        check: check(kind, field.name, threshold, field.severity),
      }),
    ),
  );
  for (const field of fields) {
    for (const { path, severity } of distinct(requiredFieldsOf(field), ({ path }) => path))
      derived.push({
        on: 'required field',
        field,
        path,
        check: { ...check('null_rate', field.name, 0, severity), target: path },
      });
  }
  derived.push({ on: 'files', check: check('schema', null, 0) });
  const keyed = new Set(derived.map((one) => idOf(one.check)));
  for (const { columns, severity } of distinct(uniqueKeysOf(contract))) {
    const own = check('unique', columnsText(columns), 0, severity);
    derived.push({ on: 'key', columns, check: keyed.has(idOf(own)) ? { ...own, target: 'key' } : own });
    keyed.add(idOf(own));
  }
  for (const relationship of distinct(relationships)) {
    const { source_column, severity } = relationship;
    const target = targetText(relationship);
    derived.push({
      on: 'relationship',
      relationship,
      check: { ...check('relationship', columnsText(source_column), 0, severity), target },
    });
  }
  if (freshness) {
    const field = fields.find(({ freshness_indicator }) => freshness_indicator);
    const own = check('freshness', field?.name ?? null, freshness.sla_minutes, freshness.severity);
    // An older manifest may have no indicator.
    const missing: Field = { name: 'a freshness_indicator', data_type: 'TIMESTAMP', is_nullable: true };
    derived.push({ on: 'field', kind: 'freshness', field: field ?? missing, check: own });
  }
  if (tableTypeOf(contract) === 'event') derived.push({ on: 'rows', check: check('row_count_drop', null, null) });
  if (limits)
    derived.push({
      on: 'row count',
      limits,
      check: check('row_count', null, limits.min ?? limits.max ?? null, limits.severity),
    });
  for (const rule of rules)
    derived.push({ on: 'sql', rule, check: { ...check('sql', null, 0, rule.severity), target: rule.name } });
  for (const { rule, column, severity, message } of uncheckedRules(contract))
    derived.push({ on: 'nothing', message, check: { ...check('rule', column ?? null, null, severity), target: rule } });
  return numbered(derived);
}

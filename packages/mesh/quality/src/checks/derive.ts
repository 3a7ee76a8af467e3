import {
  type Contract,
  type Field,
  RARE_PERCENT,
  type Relationship,
  type Rule,
  type Severity,
  tableTypeOf,
} from '@cadastre/contract/contract';
import { columnsText, targetText } from '@cadastre/contract/table-rules';
import { distinct } from '@cadastre/core/collections';
import { type Check, type CheckKind, idOf } from './model.ts';
import { uncheckedRules } from './unchecked.ts';

export type FieldKind = Exclude<CheckKind, 'relationship' | 'row_count_drop' | 'deprecation' | 'rule'>;

export type ValueKind = Exclude<FieldKind, 'schema' | 'freshness'>;

const VALUE_KINDS: readonly ValueKind[] = ['null_rate', 'unique', 'range', 'enum', 'pattern'];

/** A check, with the part of the contract that it comes from. */
export type Derived = { readonly check: Check } & (
  | { readonly on: 'files' | 'rows' }
  | { readonly on: 'field'; readonly kind: FieldKind; readonly field: Field }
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
  const { entity, fields, freshness, relationships = [] } = contract;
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
  derived.push({ on: 'files', check: check('schema', null, 0) });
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
  for (const { rule, column, severity, message } of uncheckedRules(contract))
    derived.push({ on: 'nothing', message, check: { ...check('rule', column ?? null, null, severity), target: rule } });
  return numbered(derived);
}

import { few, grouped } from '@cadastre/core/text';
import type { Contract, Field, Relationship, Severity } from './contract.ts';

// A contract has a short and a long spelling for most rules. These functions give the long one.

export interface UniqueKey {
  readonly columns: readonly string[];
  readonly severity?: Severity;
}

export interface RequiredField {
  readonly path: string;
  readonly severity?: Severity;
}

export function uniqueKeysOf({ unique_keys = [] }: Pick<Contract, 'unique_keys'>): UniqueKey[] {
  return unique_keys.map((key) => (Array.isArray(key) ? { columns: key } : key));
}

/** One that names no severity has its column's. */
export function requiredFieldsOf(field: Pick<Field, 'required_fields' | 'severity'>): RequiredField[] {
  return (field.required_fields ?? []).map((one) => {
    const { path, severity = field.severity } = typeof one === 'string' ? { path: one } : one;
    return { path, severity };
  });
}

export const columnsIn = (end: string | readonly string[] = []): string[] => [end].flat();

/** `a` for one column, and `(a, b)` for several. */
export function columnsText(end: string | readonly string[]): string {
  const columns = columnsIn(end);
  return columns.length === 1 ? columns.join() : `(${columns.join(', ')})`;
}

/** The other end of a relationship, as `table.column` or `table.(a, b)`. */
export function targetText({ target_table, target_column }: Relationship): string {
  return `${target_table}.${columnsText(target_column)}`;
}

const STEP = /"((?:[^"]|"")+)"|([^."]+)/g;

/** The names in a path such as `address."zip.code"`, or `undefined` if it is no path. */
export function stepsOf(path: string): string[] | undefined {
  const steps = [...path.matchAll(STEP)];
  const isWhole = steps.map(([written]) => written).join('.') === path;
  return isWhole ? steps.map(([, quoted, bare = '']) => quoted?.replaceAll('""', '"') ?? bare) : undefined;
}

export const pathOf = (steps: readonly string[]): string =>
  steps.map((name) => (/[."]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)).join('.');

export function rowLimitsText({ min, max }: NonNullable<Contract['row_count']>): string {
  if (min === undefined || max === undefined)
    return min === undefined ? `up to ${grouped(max ?? 0)}` : `at least ${grouped(min)}`;
  return min === max ? `exactly ${grouped(min)}` : `${grouped(min)} to ${grouped(max)}`;
}

/** A table's own rules, a line each, for people. */
export function ruleLines(contract: Contract): string[] {
  const { fields, row_count: rowCount, rules = [] } = contract;
  const line = (text: string, severity: Severity = 'critical'): string => `${text} (${severity})`;
  return [
    ...uniqueKeysOf(contract).map(({ columns, severity }) => line(`${columnsText(columns)} is unique`, severity)),
    ...fields.flatMap((field) =>
      requiredFieldsOf(field).map(({ path, severity }) => line(`${field.name}.${path} is required`, severity)),
    ),
    ...(rowCount ? [line(`${rowLimitsText(rowCount)} rows`, rowCount.severity)] : []),
    ...rules.map(({ name, sql, severity }) => `${line(name, severity)}: ${sql.trim().replace(/\s+/g, ' ')}`),
  ];
}

/** What a field promises of its values, each in a few words. */
export function promisesOf({ is_nullable, null_expectation = 'common', unique, constraints = {} }: Field): string[] {
  const { min, max, exclusive_min, exclusive_max, min_length, max_length, pattern, format } = constraints;
  return [
    is_nullable && null_expectation !== 'never' ? `nulls ${null_expectation}` : 'required',
    unique && 'unique',
    min !== undefined && `${exclusive_min ? '>' : '≥'} ${min}`,
    max !== undefined && `${exclusive_max ? '<' : '≤'} ${max}`,
    min_length !== undefined && `length ≥ ${min_length}`,
    max_length !== undefined && `length ≤ ${max_length}`,
    constraints.enum && `one of ${few(constraints.enum.map(String), 6)}`,
    pattern && `matches ${pattern}`,
    format,
  ].filter((promise) => typeof promise === 'string');
}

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

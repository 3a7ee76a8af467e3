import { type Contract, type Field, MAX_RULES, type Severity, type Unchecked } from '@cadastre/contract/contract';
import { blankField, typingOf } from '@cadastre/contract/dbt/fields';
import type { DbtColumn, DbtProject, Loss } from '@cadastre/contract/dbt/manifest';
import { mentionsPersonal, personalMark, tagsOf, unknownMeta } from '@cadastre/contract/dbt/meta';
import type { DbtTable } from '@cadastre/contract/dbt/tables';
import { ruleProblems } from '@cadastre/contract/rules';
import { fold } from '@cadastre/core/text';
import { notCarried } from './not-carried.ts';

type Checks = Required<Pick<Contract, 'relationships' | 'unique_keys' | 'rules' | 'unchecked'>> &
  Pick<Contract, 'freshness' | 'row_count'>;

/** A critical check is the default, so it is not written. */
export const stated = (severity: Severity): { severity?: Severity } => (severity === 'critical' ? {} : { severity });

/** An entity's fields and checks while they are gathered from a table's nodes and tests. */
export class EntityDraft {
  readonly checks: Checks = { relationships: [], unique_keys: [], rules: [], unchecked: [] };
  readonly review: string[] = [];
  private readonly byName = new Map<string, Field>();
  /** A field has one severity for all its checks. */
  private readonly severities = new Map<Field, Severity>();
  private readonly ruleNames = new Set<string>();

  /** `critical` has the folded names of columns whose own checks, written by people, have to stay critical. */
  constructor(
    readonly name: string,
    readonly table: DbtTable,
    private readonly project: DbtProject,
    losses: Loss[],
    private readonly critical: ReadonlySet<string>,
  ) {
    for (const { id, columns, config } of table.members) {
      const lose = (column: string, reasons: readonly string[]): void => {
        for (const reason of reasons) losses.push({ node: `${id}.${column}`, reason });
      };
      for (const [key, column] of Object.entries(columns)) lose(key, this.addColumn(column.name ?? key, column));
      for (const [key, type] of Object.entries(config.column_types))
        lose(key, this.addType(this.field(key), String(type)));
    }
  }

  get fields(): Field[] {
    return [...this.byName.values()];
  }

  knownField(name: string): Field | undefined {
    return this.byName.get(fold(name));
  }

  /** Whether a null in a column fails a check that is at least so severe. */
  isNeverNull(column: string, severity: Severity): boolean {
    const field = this.field(column);
    return !field.is_nullable && (field.severity === undefined || field.severity === severity);
  }

  field(name: string): Field {
    const field = this.knownField(name) ?? blankField(name);
    this.byName.set(fold(name), field);
    return field;
  }

  /** Adds checks to a column, unless they would take another severity or another meaning there. */
  constrain(column: string, keys: Partial<Field>, severity: Severity): boolean {
    const field = this.field(column);
    const own = this.severities.get(field) ?? (this.critical.has(fold(column)) ? 'critical' : severity);
    const added = Object.entries(keys.constraints ?? {}).filter(([, value]) => value !== undefined);
    const isTaken = added.some(([key]) => Object.hasOwn(field.constraints ?? {}, key));
    // A column with no type may be text, where 9 would be above 10.
    const isUnordered = field.logical_type === 'any' && added.some(([key]) => key === 'min' || key === 'max');
    const next: Field = { ...field, ...keys, ...stated(severity) };
    if (added.length > 0) next.constraints = { ...field.constraints, ...Object.fromEntries(added) };
    if (!next.is_nullable) next.null_expectation = undefined;
    if (own !== severity || isTaken || isUnordered || ruleProblems({ fields: [next] }).length > 0) return false;
    this.severities.set(Object.assign(field, next), severity);
    return true;
  }

  setFreshness(column: string, minutes: number, severity: Severity): boolean {
    const field = this.field(column);
    if (this.checks.freshness || ruleProblems({ fields: [{ ...field, freshness_indicator: true }] }).length > 0)
      return false;
    field.freshness_indicator = true;
    this.checks.freshness = { sla_minutes: minutes, ...stated(severity) };
    return true;
  }

  addRule(name: string, sql: string, severity: Severity, description?: string): void {
    if (this.checks.rules.length >= MAX_RULES) notCarried(`its table has ${MAX_RULES} rules already`);
    this.checks.rules.push({ name: this.freeName(name), description, sql, ...stated(severity) });
  }

  addUnchecked({ rule, column, definition }: Unchecked, severity: Severity): void {
    this.checks.unchecked.push({ rule: this.freeName(rule), column, definition, ...stated(severity) });
  }

  private freeName(wanted: string): string {
    let name = wanted;
    for (let copy = 2; this.ruleNames.has(fold(name)); copy++) name = `${wanted}_${copy}`;
    this.ruleNames.add(fold(name));
    return name;
  }

  private addType(field: Field, written: string): string[] {
    const typing = typingOf(written, this.project.adapter);
    if (typing && field.logical_type === 'any') Object.assign(field, typing);
    return typing ? [] : [`the type ${written} is not known, so any type fits`];
  }

  /** It gives the reasons for what it leaves out. */
  private addColumn(written: string, column: DbtColumn): string[] {
    const name = written.replace(/^(["`])(.+)\1$/s, '$2');
    const isExact = column.quote === true || name !== written;
    // Projects list an expression among the columns in order to test it.
    if (!name.trim() || (!isExact && /\|\||\w\(.*\)$/s.test(name))) return ['it is an expression, and not a column'];
    const [top = name, member] = isExact ? [name] : name.split(/(?<=.)\./s, 2);
    const field = this.field(top);
    const mark = personalMark(column);
    const hint =
      column.policy_tags.length > 0
        ? 'it has a policy tag'
        : mentionsPersonal(column.description) && 'its description says PII';
    if (mark === undefined && hint) this.review.push(`${top}.is_pii: set because ${hint}`);
    if (mark ?? hint) field.is_pii = true;
    if (member !== undefined) return ['contracts do not describe the fields inside a column'];
    if (mark === false) field.is_pii ??= false;
    field.description ??= column.description;
    return [
      ...(column.data_type ? this.addType(field, column.data_type) : []),
      ...unknownMeta(column),
      ...(!mark && tagsOf(column).length > 0 ? ['columns have no tags'] : []),
    ];
  }
}

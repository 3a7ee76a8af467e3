import type { Severity } from '@cadastre/contract/contract';
import type { DbtConstraint, DbtNode, DbtTest } from '@cadastre/contract/dbt/manifest';
import type { Metadata } from '@cadastre/core/json';
import { identifier } from '@cadastre/lake/query/quote';
import { notCarried } from './not-carried.ts';
import { refuseLong } from './portable-sql.ts';

/** A dbt test or a constraint, apart from where the manifest keeps it. */
export interface Test {
  /** For the list of what was not carried over. */
  readonly id: string;
  /** For its rule. */
  readonly name: string;
  /** The test itself, or the model that has the constraint. */
  readonly node: DbtNode;
  /** With its package. Left out for a singular test. */
  readonly macro?: string;
  readonly given: Metadata;
  readonly settings: DbtTest['settings'];
  readonly description?: string;
}

export function testOf(node: DbtTest): Test {
  const { id, name, settings, test_metadata: generic, description } = node;
  if (!generic) return { id, name, node, given: {}, settings, description };
  // A project may put a macro of its own in the place of a built-in test.
  const macro = node.depends_on.macros.find((one) => one.endsWith(`.test_${generic.name}`));
  const scope = generic.namespace ?? macro?.split('.')[1] ?? 'dbt';
  const given = { ...(node.column_name && { column_name: node.column_name }), ...generic.kwargs };
  // dbt's own names list the arguments, which may be personal values, and the names of rules are shown to everyone.
  const isGenerated = [generic.name, `source_${generic.name}`].some((start) =>
    name.startsWith(`${generic.namespace ? `${generic.namespace}_` : ''}${start}_`),
  );
  const column = /^[\p{L}\p{N}_.]+$/u.exec(String(given.column_name ?? '').replace(/["`]/g, ''));
  const plain = [generic.name, ...(column ?? []), /\.([\da-f]{6})[\da-f]{4}$/.exec(id)?.[1] ?? []].flat().join('_');
  return {
    id,
    name: isGenerated ? plain : name,
    node,
    macro: `${scope}.${generic.name}`,
    given,
    settings,
    description,
  };
}

function testsOfConstraint(node: DbtNode, constraint: DbtConstraint, columns: readonly string[]): Test[] {
  const { type, expression } = constraint;
  const name = constraint.name ?? [type, ...columns].join('_');
  const test = (kind: string, given: Metadata): Test => ({
    ...{ id: `${node.id}.${name}`, name, node, settings: {} },
    macro: `a constraint.${kind}`,
    given,
  });
  const notNull = columns.map((column) => test('not_null', { column_name: identifier(column) }));
  if (type === 'not_null') return notNull;
  if (type === 'primary_key') return [...notNull, test('unique', { columns })];
  if (type === 'unique') return [test(type, { columns })];
  if (type !== 'foreign_key') return [test(type, { expression: expression ?? null })];
  // Before dbt 1.9 the other end is only written as SQL: schema.table (a, b).
  const [, to = null, inside = ''] = /^(.*)\(([^()]*)\)$/s.exec(expression ?? '') ?? [];
  const to_columns = constraint.to ? constraint.to_columns : inside.split(',');
  return [test(type, { columns, to: constraint.to ?? to, to_columns })];
}

export function constraintsOf(node: DbtNode): Test[] {
  return [
    ...Object.entries(node.columns).flatMap(([key, { name = key, constraints }]) =>
      constraints.flatMap((one) => testsOfConstraint(node, one, [name])),
    ),
    ...node.constraints.flatMap((one) => testsOfConstraint(node, one, one.columns)),
  ];
}

export const severityOf = ({ settings }: Test): Severity =>
  /^warn$/i.test(settings.severity ?? '') ? 'warning' : 'critical';

/** A test fails at this severity if it finds more than `allowed` rows. */
export interface Level {
  readonly severity: Severity;
  readonly allowed: number;
}

/** These count the difference in rows, which is above zero just when a query for it gives a row. */
const DIFFERENCES = /^dbt_utils\.(equal_rowcount|fewer_rows_than)$/;

/** What `severity`, `error_if` and `warn_if` come to, the graver first. */
export function levelsOf(test: Test): Level[] {
  const { error_if, warn_if, limit = Infinity, fail_calc = 'count(*)' } = test.settings;
  const isDifference = DIFFERENCES.test(test.macro ?? '');
  if (!isDifference && fail_calc.replace(/\s/g, '').toLowerCase() !== 'count(*)')
    notCarried('it has a fail_calc of its own');
  const allowedBy = (condition = '!= 0'): number => {
    const [, sign, number] = /^(!=|<>|>=|>)\s*(\d{1,15})$/.exec(condition) ?? [];
    const allowed = Number(number) - Number(sign === '>=');
    const isLimit = sign?.startsWith('>') ? allowed >= 0 : allowed === 0;
    if (!isLimit || allowed >= limit || (isDifference && allowed > 0))
      notCarried('its warn_if or error_if is no upper limit on the rows that it finds');
    return allowed;
  };
  const warning: Level = { severity: 'warning', allowed: allowedBy(warn_if) };
  if (severityOf(test) === 'warning') return [warning];
  const error: Level = { severity: 'critical', allowed: allowedBy(error_if) };
  return warning.allowed < error.allowed ? [error, warning] : [error];
}

export function queryAt({ allowed }: Level, sql: string): string {
  const query = allowed === 0 ? sql : `SELECT * FROM (${sql}) QUALIFY count(*) OVER () > ${allowed}`;
  refuseLong(query);
  return query;
}

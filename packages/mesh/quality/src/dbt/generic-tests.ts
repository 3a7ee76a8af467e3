import type { Constraints, Field } from '@cadastre/contract/contract';
import { minutesIn } from '@cadastre/contract/dbt/freshness';
import { identifier, literal } from '@cadastre/lake/query/quote';
import type { Arguments, Constant, Operand } from './arguments.ts';
import { notCarried } from './not-carried.ts';
import { keepsBackslashes, portable } from './portable-sql.ts';

/** A test in a contract's own keys. */
export type Native =
  | { readonly kind: 'field'; readonly column: string; readonly keys: Partial<Field> }
  | { readonly kind: 'key'; readonly columns: readonly string[]; readonly withNulls?: string }
  | { readonly kind: 'rows'; readonly min?: number; readonly max?: number }
  | { readonly kind: 'link'; readonly columns: string[]; readonly to: string; readonly targets: string[] }
  | { readonly kind: 'age'; readonly column: string; readonly minutes: number };

/** What a test demands. `sql` gives the rows that dbt would count as failures, and serves wherever `native` cannot. */
export interface Demand {
  readonly sql?: string;
  readonly native?: Native | false;
}

export interface Subject {
  /** SQL for the rows that are tested. */
  readonly rows: string;
  /** The name that rules have for the table of a `ref(…)`. */
  entityOf(reference: string): string;
}

type Translator = (given: Arguments, subject: Subject) => Demand;

const listed = (parts: readonly { readonly sql: string }[]): string => parts.map(({ sql }) => sql).join(', ');

function namesOf(operands: readonly Operand[]): string[] | undefined {
  const names = operands.flatMap(({ name }) => name ?? []);
  return names.length === operands.length ? names : undefined;
}

function onColumn({ name, sql }: Operand, rows: string, offence: string, keys?: Partial<Field>): Demand {
  return {
    sql: `SELECT ${sql} FROM ${rows} WHERE ${offence}`,
    native: name !== undefined && keys !== undefined && { kind: 'field', column: name, keys },
  };
}

function enumOf(constants: readonly Constant[]): Partial<Field> | undefined {
  const values = constants.flatMap(({ value }) => value ?? []);
  return values.length === constants.length ? { constraints: { enum: values } } : undefined;
}

interface Bounds {
  readonly min?: Constant;
  readonly max?: Constant;
  readonly isStrict: boolean;
}

function boundsOf(given: Arguments, isStrict = given.flag('strictly', false)): Bounds {
  const [min, max] = [given.constant('min_value'), given.constant('max_value')];
  return min || max ? { min, max, isStrict } : notCarried('it has neither min_value nor max_value');
}

function exactly(given: Arguments): Bounds {
  const value = given.constant('value') ?? notCarried('it lacks the argument value');
  return { min: value, max: value, isStrict: false };
}

function outside(value: string, { min, max, isStrict }: Bounds): string {
  const equal = isStrict ? '' : '=';
  const sides = [min && `${value} >${equal} ${min.sql}`, max && `${value} <${equal} ${max.sql}`];
  return `NOT (${sides.filter(Boolean).join(' AND ')})`;
}

/** Bounds on a count, with both ends included. */
function countsIn({ min, max, isStrict }: Bounds): { min?: number; max?: number } | undefined {
  const [low, high] = [min && Number(min.value) + Number(isStrict), max && Number(max.value) - Number(isStrict)];
  const areCounts = [low, high].every((end) => end === undefined || (Number.isSafeInteger(end) && end >= 0));
  return areCounts && (low ?? 0) <= (high ?? Infinity) ? { min: low, max: high } : undefined;
}

function range(column: Operand, rows: string, bounds: Bounds): Demand {
  const { min, max, isStrict } = bounds;
  const constraints: Constraints = {};
  for (const [side, end] of [['min', min] as const, ['max', max] as const]) {
    if (!end) continue;
    if (end.value === undefined || typeof end.value === 'boolean')
      return onColumn(column, rows, outside(column.sql, bounds));
    constraints[side] = end.value;
    if (isStrict) constraints[`exclusive_${side}`] = true;
  }
  return onColumn(column, rows, outside(column.sql, bounds), { constraints });
}

function lengths(column: Operand, rows: string, bounds: Bounds): Demand {
  const counts = countsIn(bounds);
  const keys = counts && { constraints: { min_length: counts.min, max_length: counts.max } };
  return onColumn(column, rows, outside(`length(${column.sql})`, bounds), keys);
}

const overAll = (value: string, rows: string, offence: string): string =>
  `SELECT ${value} FROM ${rows} HAVING ${offence}`;

function rowCount(rows: string, bounds: Bounds): Demand {
  const counts = countsIn(bounds);
  return { sql: overAll('count(*)', rows, outside('count(*)', bounds)), native: counts && { kind: 'rows', ...counts } };
}

function repeats(columns: readonly Operand[], rows: string, condition?: string): string {
  const key = listed(columns);
  return `SELECT ${key} FROM ${rows}${condition ? ` WHERE ${condition}` : ''} GROUP BY ${key} HAVING count(*) > 1`;
}

const nullIn = (columns: readonly Operand[], joint: 'AND' | 'OR'): string =>
  columns.map(({ sql }) => `${sql} IS NULL`).join(` ${joint} `);

/** A contract's key passes over rows with a null in it. Where dbt compares those too, `withNulls` is the query that does. */
function uniqueKey(columns: readonly Operand[], rows: string, ignored: 'none' | 'any' | 'all'): Demand {
  const [some, all] = [nullIn(columns, 'OR'), nullIn(columns, 'AND')];
  const counted = { none: undefined, any: `NOT (${some})`, all: `NOT (${all})` }[ignored];
  const isSame = ignored === 'any' || (ignored === 'all' && columns.length === 1);
  const withNulls = isSame ? undefined : repeats(columns, rows, counted ? `(${some}) AND ${counted}` : some);
  const names = namesOf(columns);
  return { sql: repeats(columns, rows, counted), native: names && { kind: 'key', columns: names, withNulls } };
}

function link(
  columns: readonly Operand[],
  rows: string,
  to: string,
  targets: readonly Operand[],
  parents = identifier(to),
): Demand {
  if (columns.length !== targets.length) notCarried('its two ends have different numbers of columns');
  const keys = (end: readonly Operand[]): string => end.map(({ sql }, i) => `${sql} AS key_${i + 1}`).join(', ');
  const children = `SELECT ${keys(columns)} FROM ${rows} WHERE NOT (${nullIn(columns, 'OR')})`;
  const using = columns.map((_, i) => `key_${i + 1}`).join(', ');
  const [own, theirs] = [namesOf(columns), namesOf(targets)];
  return {
    sql: `SELECT * FROM (${children}) ANTI JOIN (SELECT ${keys(targets)} FROM ${parents}) USING (${using})`,
    native: own && theirs && parents === identifier(to) && { kind: 'link', columns: own, to, targets: theirs },
  };
}

const filtered = (rows: string, given: Arguments, key: string): string =>
  given.has(key) && given.text(key).trim() ? `(SELECT * FROM ${rows} WHERE ${given.sql(key)})` : rows;

const notNull: Translator = (given, { rows }) => {
  const column = given.column();
  return onColumn(column, rows, `${column.sql} IS NULL`, { is_nullable: false });
};

const unique: Translator = (given, { rows }) => uniqueKey([given.column()], rows, 'any');

const noneOf =
  (values: string, quote: string): Translator =>
  (given, { rows }) => {
    const column = given.column();
    return onColumn(column, rows, `${column.sql} IN (${listed(given.constants(values, given.flag(quote, true)))})`);
  };

const rowCountAgainst =
  (offence: string): Translator =>
  (given, { rows, entityOf }) => {
    const other = identifier(entityOf(given.reference('compare_model')));
    return { sql: overAll('count(*)', rows, `count(*) ${offence} (SELECT count(*) FROM ${other})`) };
  };

const BUILT_IN: Record<string, Translator> = {
  not_null: notNull,
  unique,
  accepted_values: (given, { rows }) => {
    const [column, values] = [given.column(), given.constants('values', given.flag('quote', true))];
    const { native } = onColumn(column, rows, '', enumOf(values));
    return { sql: `SELECT DISTINCT ${column.sql} FROM ${rows} WHERE ${column.sql} NOT IN (${listed(values)})`, native };
  },
  relationships: (given, { rows, entityOf }) =>
    link([given.column()], rows, entityOf(given.reference('to')), [given.column('field')]),
};

const UTILS: Record<string, Translator> = {
  accepted_range: (given, { rows }) => range(given.column(), rows, boundsOf(given, !given.flag('inclusive', true))),
  unique_combination_of_columns: (given, { rows }) =>
    uniqueKey(given.columns('combination_of_columns', given.flag('quote_columns', false)), rows, 'none'),
  expression_is_true: (given, { rows }) => {
    const start = given.has('column_name') ? `${given.column().sql} ` : '';
    return {
      sql: `SELECT * FROM ${filtered(rows, given, 'condition')} WHERE NOT (${start}${given.sql('expression')})`,
    };
  },
  not_accepted_values: (given, subject) => ({
    sql: noneOf('values', 'quote')(given, subject).sql?.replace('SELECT', 'SELECT DISTINCT'),
  }),
  not_empty_string: (given, { rows }) => {
    const column = given.column();
    // DuckDB's trim takes other spaces too, unless it is told which.
    return onColumn(
      column,
      rows,
      `${given.flag('trim_whitespace', true) ? `trim(${column.sql}, ' ')` : column.sql} = ''`,
    );
  },
  at_least_one: (given, { rows }) => ({ sql: overAll('count(*)', rows, `count(${given.column().sql}) = 0`) }),
  not_constant: (given, { rows }) => ({ sql: overAll('count(*)', rows, `count(DISTINCT ${given.column().sql}) = 1`) }),
  not_null_proportion: (given, { rows }) => {
    const share = `count(${given.column().sql}) / nullif(count(*), 0)`;
    const min = given.constant('at_least') ?? notCarried('it lacks the argument at_least');
    return { sql: overAll(share, rows, outside(share, { min, max: given.constant('at_most'), isStrict: false })) };
  },
  relationships_where: (given, { rows, entityOf }) => {
    const to = entityOf(given.reference('to'));
    const [children, parents] = [
      filtered(rows, given, 'from_condition'),
      filtered(identifier(to), given, 'to_condition'),
    ];
    const demand = link([given.column()], children, to, [given.column('field')], parents);
    return children === rows ? demand : { sql: demand.sql };
  },
  equal_rowcount: rowCountAgainst('<>'),
  fewer_rows_than: rowCountAgainst('>='),
  recency: (given) => {
    const [{ name }, minutes] = [given.column('field'), minutesIn(given.text('interval'), given.text('datepart'))];
    const isExact = !given.flag('ignore_time_component', false);
    return { native: isExact && name !== undefined && minutes !== undefined && { kind: 'age', column: name, minutes } };
  },
};

/** What POSIX, RE2, Java and JavaScript read alike. */
function commonPattern(given: Arguments): string {
  const isRaw = given.flag('is_raw', false) && /^(snowflake|bigquery)$/.test(given.adapter ?? '');
  const written = given.text('regex');
  const pattern = isRaw || keepsBackslashes(given.adapter) ? written : given.quoted(written).value;
  const flags = given.has('flags') ? given.text('flags') : '';
  const plain = pattern.replace(/\\[dws]|\\[^\w\s<>]/g, 'x');
  if (/\\|\[[:=.]|\(\?(?!:)|[*+?}]\+|&&|'/.test(plain) || !/^i?$/.test(flags))
    notCarried('its regular expression has syntax or flags that engines read differently');
  return flags ? `(?i)${pattern}` : pattern;
}

const aggregate =
  (call: string): Translator =>
  (given, { rows }) => {
    // Only the function is in doubt here. The column has been read already.
    portable(`${call}(x)`, given.adapter);
    const value = `${call}(${given.column().sql})`;
    return { sql: overAll(value, rows, outside(value, boundsOf(given))) };
  };

const pair =
  (operatorOf: (given: Arguments) => string): Translator =>
  (given, { rows }) => {
    const [a, b] = [given.column('column_A'), given.column('column_B')];
    return { sql: `SELECT ${listed([a, b])} FROM ${rows} WHERE NOT (${a.sql} ${operatorOf(given)} ${b.sql})` };
  };

const IGNORED = new Map(Object.entries({ all_values_are_missing: 'all', any_value_is_missing: 'any' } as const));

const EXPECTATIONS: Record<string, Translator> = {
  expect_column_values_to_not_be_null: notNull,
  expect_column_values_to_be_null: (given, { rows }) =>
    onColumn(given.column(), rows, `${given.column().sql} IS NOT NULL`),
  expect_column_values_to_be_unique: unique,
  expect_compound_columns_to_be_unique: (given, { rows }) => {
    const ignored = given.has('ignore_row_if') ? IGNORED.get(given.text('ignore_row_if')) : 'all';
    const columns = given.columns('column_list', given.flag('quote_columns', false));
    return uniqueKey(columns, rows, ignored ?? notCarried('its argument ignore_row_if is not known'));
  },
  expect_column_values_to_be_between: (given, { rows }) => range(given.column(), rows, boundsOf(given)),
  expect_column_values_to_be_in_set: (given, { rows }) => {
    const [column, values] = [given.column(), given.constants('value_set', given.flag('quote_values', true))];
    // Unlike accepted_values, it fails a null.
    const [offence, keys] = [`${column.sql} IS NULL OR ${column.sql} NOT IN (${listed(values)})`, enumOf(values)];
    return onColumn(column, rows, offence, keys && { ...keys, is_nullable: false });
  },
  expect_column_values_to_not_be_in_set: noneOf('value_set', 'quote_values'),
  expect_column_values_to_match_regex: (given, { rows }) => {
    const [column, pattern] = [given.column(), commonPattern(given)];
    return onColumn(column, rows, `NOT regexp_matches(${column.sql}, ${literal(pattern)})`, {
      constraints: { pattern },
    });
  },
  expect_column_values_to_not_match_regex: (given, { rows }) =>
    onColumn(given.column(), rows, `regexp_matches(${given.column().sql}, ${literal(commonPattern(given))})`),
  expect_column_value_lengths_to_be_between: (given, { rows }) => lengths(given.column(), rows, boundsOf(given)),
  expect_column_value_lengths_to_equal: (given, { rows }) => lengths(given.column(), rows, exactly(given)),
  expect_table_row_count_to_be_between: (given, { rows }) => rowCount(rows, boundsOf(given)),
  expect_table_row_count_to_equal: (given, { rows }) => rowCount(rows, exactly(given)),
  expect_column_min_to_be_between: aggregate('min'),
  expect_column_max_to_be_between: aggregate('max'),
  expect_column_sum_to_be_between: aggregate('sum'),
  expect_column_mean_to_be_between: aggregate('avg'),
  expect_column_pair_values_to_be_equal: pair(() => '='),
  expect_column_pair_values_A_to_be_greater_than_B: pair((given) => (given.flag('or_equal', false) ? '>=' : '>')),
};

/** Every test of dbt_expectations takes a `row_condition`. */
const withRowCondition =
  (translate: Translator): Translator =>
  (given, subject) => {
    const rows = filtered(subject.rows, given, 'row_condition');
    const demand = translate(given, { ...subject, rows });
    return rows === subject.rows ? demand : { sql: demand.sql };
  };

/** A model contract's constraints, by their types. */
const CONSTRAINTS: Record<string, Translator> = {
  not_null: notNull,
  unique: (given, { rows }) => uniqueKey(given.columns('columns', true), rows, 'any'),
  check: (given, { rows }) => ({ sql: `SELECT * FROM ${rows} WHERE NOT (${given.sql('expression')})` }),
  foreign_key: (given, { rows, entityOf }) =>
    link(given.columns('columns', true), rows, entityOf(given.reference('to')), given.columns('to_columns')),
};

const under = (
  scope: string,
  tests: Record<string, Translator>,
  wrap = (one: Translator) => one,
): [string, Translator][] => Object.entries(tests).map(([name, translate]) => [`${scope}.${name}`, wrap(translate)]);

/** By package and name, as in `dbt_utils.accepted_range`. */
export const GENERIC_TESTS: ReadonlyMap<string, Translator> = new Map([
  ...under('dbt', BUILT_IN),
  ...under('dbt_utils', UTILS),
  ...under('dbt_expectations', EXPECTATIONS, withRowCondition),
  ...under('a constraint', CONSTRAINTS),
]);

import { type Scalar, typeOf } from '@cadastre/core/json';
import { holds } from '@cadastre/mql/evaluate';
import type { Comparison, ValueTest } from '@cadastre/mql/plan';
import type { ColumnType, KeyColumn } from '../definitions.ts';
import { allOf, anyOf, type MetadataCondition, type Statement } from '../dialect.ts';
import { BIGINTS, columnName, TYPES } from './columns.ts';
import { KIND } from './pairs.ts';

const BOUND_AS = { BIGINT: 'BIGINT', DOUBLE: 'DOUBLE PRECISION', TEXT: 'TEXT', BOOLEAN: 'BOOLEAN' } as const;

const isComparable = (type: ColumnType, value: Scalar): boolean => KIND[typeOf(value)] === TYPES[type].kind;

/** A value of the type, such that no other lies between it and the constant. */
function nearest(type: ColumnType, value: Scalar): Scalar {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (type === 'DOUBLE') return Number(value);
  if (value < BIGINTS.min) return BIGINTS.min;
  return value > BIGINTS.max ? BIGINTS.max : BigInt(typeof value === 'number' ? Math.floor(value) : value);
}

const differ = (a: Scalar, b: Scalar): boolean => a < b || a > b;

/** The constant is brought to the column's type, since a cast of the column would lose digits. */
function comparison(column: string, type: ColumnType, op: Comparison, value: Scalar, s: Statement): string {
  if (!isComparable(type, value)) return 'false';
  const near = nearest(type, value);
  if (!differ(near, value)) return `${column} ${op} ${s.bind(near, BOUND_AS[type])}`;
  if (op === '=' || op === '!=') return op === '=' ? 'false' : `${column} IS NOT NULL`;
  const nearPasses = op[0] === '<' ? near < value : near > value;
  return `${column} ${op[0]}${nearPasses ? '=' : ''} ${s.bind(near, BOUND_AS[type])}`;
}

function valueTest(column: string, type: ColumnType, test: ValueTest, s: Statement): string {
  if ('parts' in test)
    return (test.kind === 'and' ? allOf : anyOf)(test.parts.map((part) => valueTest(column, type, part, s)));
  if (test.kind === 'compare') return comparison(column, type, test.op, test.value, s);
  if (test.kind === 'match')
    return type === 'TEXT' ? `${test.negated ? 'NOT ' : ''}${s.dialect.matches(column, test.pattern, s)}` : 'false';
  const alike = test.values.filter((value) => isComparable(type, value));
  if (alike.length === 0) return 'false';
  const held = alike.filter((value) => !differ(nearest(type, value), value)).map((value) => nearest(type, value));
  const listed = s.among(column, held, BOUND_AS[type]);
  return test.kind === 'one' ? listed : `(${column} IS NOT NULL AND NOT (${listed}))`;
}

/** A test of the row `f` of `files`, which is true only if the key's value is in its column and meets the condition. */
export function columnTest(
  id: number,
  { type, isList }: KeyColumn,
  condition: MetadataCondition,
  s: Statement,
): string {
  const column = `f.${columnName({ id })}`;
  // All of a column's values have one shape, so the evaluator can tell from an example where a condition's steps lead.
  const example = { metadata: { [condition.key]: isList ? [0] : 0 } };
  if (condition.kind === 'present' || condition.kind === 'length')
    return holds(condition, example) ? `${column} IS NOT NULL` : 'false';
  const isReached = holds({ ...condition, test: { kind: 'compare', op: '=', value: 0 } }, example);
  return isReached ? valueTest(column, type, condition.test, s) : 'false';
}

/** A query for a column's values as the rows that `pairs` would have for them. */
export function columnPairs(id: number, { type, isList }: KeyColumn): string {
  const column = columnName({ id });
  const rest = type === 'BIGINT' ? `(${column}::HUGEINT - ${column}::DOUBLE::HUGEINT)::DOUBLE` : '0';
  const value = type === 'TEXT' ? `NULL, 0, ${column}` : `${column}::DOUBLE, ${rest}, NULL`;
  const rows = [
    `${TYPES[type].kind}, ${value}, '${isList ? 'i0;' : ''}'`,
    ...(isList ? [`${KIND.list}, 1, 0, NULL, ''`] : []),
  ];
  return rows.map((row) => `SELECT ${id}, ${row}, no FROM files WHERE ${column} IS NOT NULL`).join(' UNION ALL ');
}

import type { Column } from '@cadastre/contract/columns';
import { canonical } from '@cadastre/contract/values';
import { derivedColumn, isTime, type KeyColumn } from '@cadastre/cost/key';
import { ANYTHING, type Comparison, OPPOSITE, type Predicate } from '@cadastre/cost/predicate';
import { literalFor } from './literals.ts';
import type { Expression } from './syntax.ts';

/** One table's view of a condition. */
export interface Scope {
  /** The table's column that a name means, if it surely does. */
  columnOf(names: readonly string[]): Column | undefined;
  /** An outer join may fill the table's columns with nulls, so `IS NULL` can hold without any row of it. */
  readonly padded: boolean;
}

const COMPARISONS: Record<string, Comparison> = {
  COMPARE_EQUAL: '=',
  COMPARE_NOTEQUAL: '!=',
  COMPARE_LESSTHAN: '<',
  COMPARE_LESSTHANOREQUALTO: '<=',
  COMPARE_GREATERTHAN: '>',
  COMPARE_GREATERTHANOREQUALTO: '>=',
};
const MIRRORED = { '=': '=', '!=': '!=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;

function columnIn(scope: Scope, expression: Expression | undefined): Column | undefined {
  return expression?.class === 'COLUMN_REF' ? scope.columnOf(expression.column_names ?? []) : undefined;
}

/** A column, or the year or the day of a time: `year(ts)`, `ts::DATE`. */
function operandIn(scope: Scope, node: Expression | undefined): KeyColumn | undefined {
  const isYear = node?.function_name === 'year' && node.children?.length === 1;
  if (!isYear && node?.cast_type?.id !== 'DATE') return columnIn(scope, node);
  const source = columnIn(scope, isYear ? node?.children?.[0] : node?.child);
  // The engine rounds nanoseconds before it takes their day.
  return source && isTime(source) && source.type !== 'TIMESTAMP_NS'
    ? derivedColumn(source, isYear ? 'year' : 'day')
    : undefined;
}

/** A comparison of a time's year or day, as bounds on the time itself. */
function periodRange(
  { source, transform }: NonNullable<KeyColumn['derived']>,
  op: Comparison,
  value: string,
): Predicate {
  const isYear = transform === 'year';
  const first = isYear ? `${value}-01-01` : value;
  if (op === '!=' || canonical('DATE', first) === undefined) return ANYTHING;
  const next = isYear
    ? `${Number(value) + 1}-01-01`
    : new Date(Date.parse(first) + 86_400_000).toISOString().slice(0, 10);
  const bounds = { '=': [first, next], '>=': [first], '>': [next], '<': [undefined, first], '<=': [undefined, next] }[
    op
  ];
  const of = bounds.flatMap((bound, i): Predicate[] =>
    bound === undefined ? [] : [{ kind: 'compare', column: source.name, op: i ? '<' : '>=', value: bound }],
  );
  return { kind: 'and', of };
}

/** Comparisons of one column. One constant of another type changes the type that all are compared in. */
function comparisons(
  column: KeyColumn | undefined,
  kind: 'and' | 'or',
  tests: readonly (readonly [Comparison, Expression | undefined])[],
  negated: boolean,
): Predicate {
  const of: Predicate[] = [];
  for (const [written, constant] of tests) {
    const value = column && literalFor(constant, column.type);
    if (!column || value === undefined) return ANYTHING;
    const op = negated ? OPPOSITE[written] : written;
    of.push(
      column.derived ? periodRange(column.derived, op, value) : { kind: 'compare', column: column.name, op, value },
    );
  }
  return { kind: (kind === 'and') !== negated ? 'and' : 'or', of };
}

/** Text that begins with a pattern's fixed start lies between that start and the next one up. */
function prefixRange(column: Column | undefined, pattern: Expression | undefined): Predicate {
  const prefix = column?.type === 'VARCHAR' ? literalFor(pattern, column.type)?.split(/[%_\\]/)[0] : undefined;
  const last = prefix?.charCodeAt(prefix.length - 1) ?? Number.NaN;
  if (!column || !prefix || !(last < 0xd7ff)) return ANYTHING;
  const above = prefix.slice(0, -1) + String.fromCharCode(last + 1);
  return {
    kind: 'and',
    of: [
      { kind: 'compare', column: column.name, op: '>=', value: prefix },
      { kind: 'compare', column: column.name, op: '<', value: above },
    ],
  };
}

/**
 * A predicate on one table that holds for each of its rows that can make a condition true (or, if `negated`, false).
 * Whatever is not understood becomes `ANYTHING`.
 */
export function predicateIn(scope: Scope, node: Expression, negated = false): Predicate {
  const { children = [] } = node;
  const [first, ...rest] = children;
  switch (node.type) {
    case 'CONJUNCTION_AND':
    case 'CONJUNCTION_OR': {
      const kind = (node.type === 'CONJUNCTION_AND') !== negated ? 'and' : 'or';
      return { kind, of: children.map((child) => predicateIn(scope, child, negated)) };
    }
    case 'OPERATOR_NOT':
      return first ? predicateIn(scope, first, !negated) : ANYTHING;
    case 'OPERATOR_IS_NULL':
    case 'OPERATOR_IS_NOT_NULL': {
      const column = columnIn(scope, first);
      const isNull = (node.type === 'OPERATOR_IS_NULL') !== negated;
      return !column || (isNull && scope.padded)
        ? ANYTHING
        : { kind: isNull ? 'null' : 'not-null', column: column.name };
    }
    case 'COMPARE_IN':
    case 'COMPARE_NOT_IN': {
      // A NULL in the list makes the condition neither true nor false for any row.
      const tests = rest.filter(({ value }) => value?.type.id !== 'NULL').map((value) => ['=', value] as const);
      return comparisons(operandIn(scope, first), 'or', tests, (node.type === 'COMPARE_NOT_IN') !== negated);
    }
    case 'COMPARE_BETWEEN':
      return comparisons(
        operandIn(scope, node.input),
        'and',
        [
          ['>=', node.lower],
          ['<=', node.upper],
        ],
        negated,
      );
    case 'FUNCTION':
      return node.function_name === '~~' && !negated ? prefixRange(columnIn(scope, first), rest[0]) : ANYTHING;
    case 'COLUMN_REF': {
      const column = columnIn(scope, node);
      return column?.type === 'BOOLEAN'
        ? { kind: 'compare', column: column.name, op: '=', value: String(!negated) }
        : ANYTHING;
    }
    default: {
      const op = node.class === 'COMPARISON' ? COMPARISONS[node.type] : undefined;
      if (!op) return ANYTHING;
      const left = operandIn(scope, node.left);
      return left
        ? comparisons(left, 'and', [[op, node.right]], negated)
        : comparisons(operandIn(scope, node.right), 'and', [[MIRRORED[op], node.left]], negated);
    }
  }
}

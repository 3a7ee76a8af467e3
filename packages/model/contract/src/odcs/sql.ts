// A SQL rule of the standard gives one number, which an operator limits. A contract's gives the offending rows.

const [OPENING, CLOSING] = ['SELECT count(*) FROM (\n', '\n) AS offending_rows'];

const COMPARISONS: Readonly<Record<string, string>> = {
  mustBe: '=',
  mustNotBe: '<>',
  mustBeGreaterThan: '>',
  mustBeGreaterOrEqualTo: '>=',
  mustBeLessThan: '<',
  mustBeLessOrEqualTo: '<=',
  mustBeBetween: 'BETWEEN',
  mustNotBeBetween: 'NOT BETWEEN',
};

const PLACEHOLDER = /\$?\{(?:(object|table|model)|property|column|field)\}/g;
const COUNT_OF_ROWS = /^SELECT\s+COUNT\s*\(\s*[*1]\s*\)(?:\s+AS\s+\w+)?\s+(FROM\s.*)$/is;
/** With one of these, the count may not be that of the rows after `FROM`. */
const RESHAPING = /\b(GROUP|HAVING|UNION|INTERSECT|EXCEPT|LIMIT|OFFSET|FETCH|ORDER|QUALIFY)\b/i;

/** A semicolon may be followed by comments. */
const withoutEnd = (sql: string): string => sql.trim().replace(/;(\s*--[^\n']*)*$/, '');

export const countingQuery = (sql: string): string => `${OPENING}${withoutEnd(sql)}${CLOSING}`;

function conditionOf([operator, limit]: readonly [string, unknown]): string | undefined {
  const limits = [limit].flat().map(String);
  const comparison = COMPARISONS[operator];
  const isSound =
    limits.length === (operator.endsWith('Between') ? 2 : 1) &&
    limits.every((one) => /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(one));
  return comparison && isSound ? `value ${comparison} ${limits.join(' AND ')}` : undefined;
}

/** A query that gives rows exactly when a rule of the standard fails, or `undefined` if that rule is not understood. */
export function offendersIn(
  query: string,
  operators: readonly (readonly [string, unknown])[],
  names: { readonly object: string; readonly property?: string },
): string | undefined {
  const conditions = operators.map(conditionOf);
  if (!query.trim() || conditions.length === 0 || conditions.includes(undefined)) return undefined;
  const allowsNone = /^value (= 0|<= 0|< 1)$/.test(conditions.join());
  if (allowsNone && query.startsWith(OPENING) && query.endsWith(CLOSING))
    return query.slice(OPENING.length, -CLOSING.length);
  let isComplete = true;
  const sql = withoutEnd(query).replace(PLACEHOLDER, (_, isObject) => {
    const name = isObject ? names.object : names.property;
    isComplete &&= name !== undefined;
    return `"${name?.replaceAll('"', '""')}"`;
  });
  if (!isComplete) return undefined;
  const rows = allowsNone && !RESHAPING.test(sql) ? COUNT_OF_ROWS.exec(sql)?.[1] : undefined;
  return rows
    ? `SELECT * ${rows}`
    : `SELECT value FROM (SELECT (\n${sql}\n) AS value) WHERE (${conditions.join(' AND ')}) IS NOT TRUE`;
}

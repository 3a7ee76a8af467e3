import { groupBy } from '@cadastre/core/collections';
import { jsonText, type Scalar, typeOf } from '@cadastre/core/json';
import { literal } from '@cadastre/lake/query/quote';
import { holds } from '@cadastre/mql/evaluate';
import { type Comparison, type Condition, leavesOf, type ValueTest } from '@cadastre/mql/plan';
import type { Dialect, FileSet, MetadataCondition, Term } from '../dialect.ts';
import { allOf, anyOf, type Statement } from '../dialect.ts';
import { type Move, shapesOf } from '../shapes.ts';
import { columnPairs, columnTest } from './column-tests.ts';
import { columnName } from './columns.ts';
import { KIND, memberPath, split } from './pairs.ts';

/** A short list is looked up in an index, and a long one joined. */
const MOST_LISTED = 64;
/** Past this many tests, a join for each takes longer to plan than grouping takes to run. */
const MOST_JOINED = 12;
/** Past 2,048 matches DuckDB gives up its index and scans. */
const MOST_BY_INDEX = 2000;
const DOUBLE = 'DOUBLE PRECISION';

const isLarge = (value: Scalar): boolean =>
  typeof value !== 'string' && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;

function comparison(op: Comparison, value: Scalar, s: Statement): string {
  if (typeof value === 'string') return `txt ${op} ${s.bind(value)}`;
  if (typeof value === 'boolean' || !isLarge(value)) return `num ${op} ${s.bind(Number(value), DOUBLE)}`;
  const [num, rest] = split(value).map((part) => s.bind(part, DOUBLE));
  const tie = `num = ${num} AND rest ${op} ${rest}`;
  return op === '=' ? tie : `(num ${op === '!=' ? op : op[0]} ${num} OR ${tie})`;
}

function listed(values: readonly Scalar[], s: Statement): string {
  if (typeof values[0] === 'string') return s.among('txt', values);
  const small = values.filter((value) => !isLarge(value)).map(Number);
  const large = values.filter(isLarge).map((value) => comparison('=', value, s));
  return anyOf([s.among('num', small, DOUBLE), ...large]);
}

/** `numbers` is the kind of row whose `num` a number is compared with. */
function valueTest(test: ValueTest, s: Statement, numbers: number): string {
  const kindOf = (value: Scalar): string => `kind = ${typeOf(value) === 'number' ? numbers : KIND[typeOf(value)]}`;
  const orNull = numbers === KIND.number ? [`kind = ${KIND.null}`] : [];
  switch (test.kind) {
    case 'and':
    case 'or':
      return (test.kind === 'and' ? allOf : anyOf)(test.parts.map((part) => valueTest(part, s, numbers)));
    case 'compare':
      return anyOf([
        allOf([kindOf(test.value), comparison(test.op, test.value, s)]),
        ...(test.op === '!=' ? orNull : []),
      ]);
    case 'match':
      return `kind = ${KIND.string} AND ${test.negated ? 'NOT ' : ''}${s.dialect.matches('txt', test.pattern, s)}`;
    default: {
      const not = test.kind === 'none' ? 'NOT ' : '';
      const alike = [...groupBy(test.values, typeOf).values()];
      return anyOf([
        ...alike.map((values) => `${kindOf(values[0])} AND ${not}(${listed(values, s)})`),
        ...(not ? orNull : []),
      ]);
    }
  }
}

function movePattern(move: Move): string {
  if (move.into === 'list') return `i${move.index ?? '[0-9]+'};`;
  return move.member === undefined ? 'm[0-9a-f]*;' : memberPath(move.member);
}

const idOf = (key: string, s: Statement): number => s.key(key)?.id ?? -1;
const keyId = (key: string, s: Statement): string => s.bind(idOf(key, s), 'INTEGER');
const isNested = (key: string, s: Statement): boolean => s.key(key)?.isNested ?? false;
const isAllInColumn = (key: string, s: Statement): boolean => s.key(key)?.hasPairs === false;

function rowTest(condition: MetadataCondition, s: Statement, isAlone = false): string {
  const { key } = condition;
  const possible = shapesOf(condition).filter(({ moves }) => moves.length === 0 || isNested(key, s));
  const places = [...groupBy(possible, ({ known }) => known)].map(([known, shapes]) => {
    const paths = shapes.map(({ moves }) => moves.map(movePattern).join('')).join('|');
    const path = paths ? `regexp_full_match(path, ${s.bind(paths)})` : "path = ''";
    return known === 'nothing' ? path : `${path} AND kind ${known === 'scalar' ? '<' : '!='} ${KIND.list}`;
  });
  if (condition.kind === 'present') return anyOf(places);
  const test = valueTest(condition.test, s, condition.kind === 'length' ? KIND.list : KIND.number);
  if (!isAlone || condition.test.kind !== 'match' || !s.definitions.key.get(key)?.hasFewTexts)
    return allOf([test, anyOf(places)]);
  // The pattern runs once for each text. OFFSET keeps DuckDB from moving it back to each row.
  const texts = `SELECT DISTINCT kind, txt FROM pairs WHERE key = ${keyId(key, s)} OFFSET 0`;
  return allOf([`txt IN (SELECT txt FROM (${texts}) ${s.alias()} WHERE ${test})`, anyOf(places)]);
}

/** A table of the keys' values as pairs, wherever they are kept. */
function pairsOf(keys: readonly string[], s: Statement): string {
  const ids = keys.filter((key) => !isAllInColumn(key, s)).map((key) => idOf(key, s));
  const own = `SELECT key, kind, num, rest, txt, path, file FROM pairs WHERE ${s.among('key', ids, 'INTEGER')}`;
  const others = keys.flatMap((key) => {
    const column = s.key(key)?.column;
    return column ? columnPairs(idOf(key, s), column) : [];
  });
  return `(${[own, ...others].join(' UNION ALL ')})`;
}

/** The files with a value that passes any, or all, of some conditions on one key. */
function keySet(key: string, conditions: readonly MetadataCondition[], s: Statement, join = anyOf): FileSet {
  const sets: string[] = [];
  if (s.key(key)?.column) {
    const test = join(conditions.map((condition) => inColumn(condition, s)));
    sets.push(`SELECT f.no, CASE WHEN NOT f.retired THEN f.size END AS size FROM files f WHERE ${test}`);
  }
  if (!isAllInColumn(key, s)) {
    const test = join(conditions.map((condition) => rowTest(condition, s, conditions.length === 1)));
    sets.push(`SELECT file AS no, size FROM pairs WHERE key = ${keyId(key, s)} AND ${test}`);
  }
  return { set: sets.join(' UNION ALL '), sized: isNested(key, s) ? 'repeated' : 'once' };
}

function inColumn(condition: MetadataCondition, s: Statement): string {
  const { id, column } = s.key(condition.key) ?? {};
  return id === undefined || !column ? 'false' : columnTest(id, column, condition, s);
}

const hasPattern = (test: ValueTest): boolean =>
  'parts' in test ? test.parts.some(hasPattern) : test.kind === 'match';

/** DuckDB runs a pattern once for each distinct text only where it is a scan's one test, so a pattern makes a set. */
const isRowTest = (condition: MetadataCondition, s: Statement): boolean =>
  isAllInColumn(condition.key, s) && !('test' in condition && hasPattern(condition.test));

function metadataTerm(condition: MetadataCondition, s: Statement): Term {
  if (isRowTest(condition, s)) return { sql: inColumn(condition, s) };
  return keySet(condition.key, [condition], s);
}

/** Any number of tests in one pass over their keys. */
function grouped(whole: Condition, leaves: readonly MetadataCondition[], s: Statement): FileSet {
  const sqlOf = (condition: Condition): string => {
    if ('parts' in condition) return (condition.kind === 'and' ? allOf : anyOf)(condition.parts.map(sqlOf));
    if (condition.kind === 'not') return `NOT ${sqlOf(condition.part)}`;
    const test = condition as MetadataCondition;
    return `bool_or((key = ${keyId(test.key, s)} AND ${rowTest(test, s)}) IS TRUE)`;
  };
  // A file with none of the keys has no group, so if it passes, the set must be of those that fail.
  const negated = holds(whole, {});
  const rows = `SELECT file AS no FROM ${pairsOf([...new Set(leaves.map(({ key }) => key))], s)}`;
  return { set: `${rows} GROUP BY file HAVING ${negated ? 'NOT ' : ''}${sqlOf(whole)}`, negated };
}

export const dialect: Dialect = {
  did: 'f.did',
  // A filter on one column would be pushed into the scan, which then uses no index.
  besideIndex: (test) => `(${test} OR f.no < 0)`,

  among(value, values, type, s) {
    if (values.length <= MOST_LISTED) return `${value} IN (${values.map((one) => s.bind(one, type)).join(', ')})`;
    return `${value} IN (SELECT unnest(from_json(${s.bind(jsonText(values))}, '["${type}"]')))`;
  },
  // Written out, because binding a thousand values takes longer than finding them.
  byIndex: (column, values) => (values.length <= MOST_BY_INDEX ? `${column} IN (${values.map(literal)})` : undefined),
  outside: (value, set) => `${value} NOT IN (SELECT no FROM (${set}))`,
  matches: (text, { re2 }, s) => `regexp_matches(${text}, ${s.bind(re2)})`,
  json: (value) => `to_json(${value})::TEXT`,

  metadataTerm,

  combinedTerms(kind, conditions, s) {
    const whole: Condition = { kind, parts: conditions };
    const leaves = leavesOf(whole);
    if (!leaves.every((leaf) => 'key' in leaf)) return undefined;
    const joined = leaves.filter((leaf) => !isRowTest(leaf, s));
    if (joined.length === 0) return undefined;
    const tests = conditions.filter((condition) => 'key' in condition);
    const byKey = [...groupBy(tests, ({ key }) => key)];
    if (tests.length === conditions.length && kind === 'or') {
      const sets = byKey.map(([key, same]) => keySet(key, same, s));
      return sets.length === 1 ? sets : [{ set: sets.map(({ set }) => set).join(' UNION ALL '), sized: 'repeated' }];
    }
    if (joined.length > MOST_JOINED) return [grouped(whole, leaves, s)];
    if (tests.length < conditions.length) return undefined;
    // Where a file has one row for a key, that row passes all of the key's tests, as for the two ends of a range.
    return byKey.flatMap(([key, same]) =>
      isNested(key, s) || isAllInColumn(key, s)
        ? same.map((test) => metadataTerm(test, s))
        : keySet(key, same, s, allOf),
    );
  },

  sortValues(key, s) {
    if (isAllInColumn(key, s) && !s.key(key)?.column?.isList)
      return { join: '', values: [`f.${columnName({ id: idOf(key, s) })}`] };
    const alias = s.alias();
    const scalars = `path = '' AND kind BETWEEN ${KIND.boolean} AND ${KIND.string}`;
    return {
      join: `LEFT JOIN (SELECT file, num, rest, txt FROM ${pairsOf([key], s)} WHERE ${scalars}) ${alias} ON ${alias}.file = f.no`,
      values: ['num', 'rest', 'txt'].map((column) => `${alias}.${column}`),
    };
  },

  members: (datasets) => ({ set: `SELECT file AS no, size FROM members WHERE ${datasets}`, sized: 'once' }),
  keysOf: (files) => `SELECT DISTINCT unnest(json_keys(metadata)) FROM (${files})`,

  valuesOf(key, s) {
    const pointer = `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    const own = `FROM ${pairsOf([key], s)} WHERE path = ''`;
    // Text and small numbers are whole in their pairs, which saves reading every file's JSON.
    const isWhole = `(kind = ${KIND.string} OR kind = ${KIND.number} AND abs(num) < 1e15)`;
    return `SELECT CASE WHEN kind = ${KIND.string} THEN to_json(txt)::TEXT ELSE num::TEXT END AS value, file AS no ${own} AND ${isWhole}
      UNION ALL SELECT json_extract(metadata, ${s.bind(pointer)})::TEXT, no FROM files WHERE no IN (SELECT file ${own} AND NOT ${isWhole})`;
  },
};

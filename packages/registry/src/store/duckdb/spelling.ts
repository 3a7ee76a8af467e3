import { groupBy } from '@cadastre/core/collections';
import { jsonText, type Scalar, typeOf } from '@cadastre/mql/json';
import type { Comparison, ValueTest } from '@cadastre/mql/plan';
import type { FileSet, MetadataCondition, Spelling } from '../dialect.ts';
import { type Move, shapesOf } from '../shapes.ts';
import { allOf, anyOf, type Statement } from '../statement.ts';
import { KIND, memberPath, split } from './pairs.ts';

/** A short list is looked up in an index, and a long one joined. */
const MOST_LISTED = 64;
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

function rowTest(condition: MetadataCondition, s: Statement): string {
  const byKnown = groupBy(shapesOf(condition), ({ known }) => known);
  const places = [...byKnown].map(([known, shapes]) => {
    const paths = shapes.map(({ moves }) => moves.map(movePattern).join('')).join('|');
    const path = paths ? `regexp_full_match(path, ${s.bind(paths)})` : "path = ''";
    return known === 'nothing' ? path : `${path} AND kind ${known === 'scalar' ? '<' : '!='} ${KIND.list}`;
  });
  if (condition.kind === 'present') return anyOf(places);
  return allOf([valueTest(condition.test, s, condition.kind === 'length' ? KIND.list : KIND.number), anyOf(places)]);
}

const keyId = (key: string, s: Statement): string => s.bind(s.definitions.key.get(key)?.id ?? -1, 'INTEGER');

/** The files that pass any of some conditions on one key. */
function pairsWhere(key: string, conditions: readonly MetadataCondition[], s: Statement): FileSet {
  const test = anyOf(conditions.map((condition) => rowTest(condition, s)));
  const set = `SELECT file AS no, size FROM pairs WHERE key = ${keyId(key, s)} AND ${test}`;
  return { set, sized: s.definitions.key.get(key)?.isNested ? 'repeated' : 'once' };
}

export const spelling: Spelling = {
  did: 'f.did',
  // A filter on one column would be pushed into the scan, which then uses no index.
  live: '(NOT f.retired OR f.no < 0)',

  among(value, values, type, s) {
    if (values.length <= MOST_LISTED) return `${value} IN (${values.map((one) => s.bind(one, type)).join(', ')})`;
    return `${value} IN (SELECT unnest(from_json(${s.bind(jsonText(values))}, '["${type}"]')))`;
  },
  outside: (value, set) => `${value} NOT IN (SELECT no FROM (${set}))`,
  matches: (text, { re2 }, s) => `regexp_matches(${text}, ${s.bind(re2)})`,
  json: (value) => `to_json(${value})::TEXT`,

  metadataTerm: (condition, s) => pairsWhere(condition.key, [condition], s),

  either(conditions, s) {
    const tests = conditions.filter((condition) => 'key' in condition);
    if (tests.length < conditions.length) return undefined;
    const sets = [...groupBy(tests, ({ key }) => key)].map(([key, same]) => pairsWhere(key, same, s));
    return sets.length === 1 ? sets[0] : { set: sets.map(({ set }) => set).join(' UNION ALL '), sized: 'repeated' };
  },

  sortValues(key, s) {
    const alias = s.alias();
    const scalars = `key = ${keyId(key, s)} AND path = '' AND kind BETWEEN ${KIND.boolean} AND ${KIND.string}`;
    return {
      join: `LEFT JOIN (SELECT file, num, rest, txt FROM pairs WHERE ${scalars}) ${alias} ON ${alias}.file = f.no`,
      values: ['num', 'rest', 'txt'].map((column) => `${alias}.${column}`),
    };
  },

  members: (datasets) => ({ set: `SELECT file AS no, size FROM members WHERE ${datasets}`, sized: 'once' }),
  keysOf: (files) => `SELECT DISTINCT unnest(json_keys(metadata)) FROM (${files})`,

  valuesOf(key, s) {
    const pointer = `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    const own = `FROM pairs WHERE key = ${keyId(key, s)} AND path = ''`;
    // Text and small numbers are whole in their pairs, which saves reading every file's JSON.
    const isWhole = `(kind = ${KIND.string} OR kind = ${KIND.number} AND abs(num) < 1e15)`;
    return `SELECT CASE WHEN kind = ${KIND.string} THEN to_json(txt)::TEXT ELSE num::TEXT END AS value ${own} AND ${isWhole}
      UNION ALL SELECT json_extract(metadata, ${s.bind(pointer)})::TEXT FROM files WHERE no IN (SELECT file ${own} AND NOT ${isWhole})`;
  },
};

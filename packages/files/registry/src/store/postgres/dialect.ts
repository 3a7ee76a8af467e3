import { groupBy } from '@cadastre/core/collections';
import { jsonText, typeOf } from '@cadastre/core/json';
import type { Step, ValueTest } from '@cadastre/mql/plan';
import { indexedKeys } from '../definitions.ts';
import type { Dialect, MetadataCondition, Term } from '../dialect.ts';
import { allOf, anyOf, joined, type Statement } from '../dialect.ts';
import { type Move, type Shape, shapesOf } from '../shapes.ts';

// A test of metadata is an SQL/JSON path, bound as one parameter, which the GIN indexes can serve.

const NO_LIST = '@.type() != "array"';

function predicate(test: ValueTest, value = '@'): string {
  switch (test.kind) {
    case 'and':
    case 'or':
      return joined(
        test.parts.map((part) => predicate(part, value)),
        test.kind === 'and' ? '&&' : '||',
        '',
      );
    case 'compare':
      return `${value} ${test.op === '=' ? '==' : test.op} ${jsonText(test.value)}`;
    case 'match':
      return `${test.negated ? '!' : ''}(${value} like_regex ${jsonText(test.pattern.postgres)} flag "s")`;
    case 'one':
      return joined(
        test.values.map((one) => `${value} == ${jsonText(one)}`),
        '||',
        '',
      );
    case 'none': {
      const alike = [...groupBy(test.values, typeOf).values()];
      return joined(
        alike.map((values) =>
          joined(
            values.map((one) => `${value} != ${jsonText(one)}`),
            '&&',
            '',
          ),
        ),
        '||',
        '',
      );
    }
  }
}

function laxStep(step: Step): string {
  if (step === 'each') return '[*]';
  return 'index' in step ? `[${step.index}]` : `.${jsonText(step.member)}`;
}

/** A strict path fails as a whole on a value of the wrong form, so each move first leaves those out. */
function strictMove(move: Move): string {
  const sign =
    move.into === 'list' ? `[${move.index ?? '*'}]` : `.${move.member === undefined ? '*' : jsonText(move.member)}`;
  return ` ? (exists(@${sign}))${sign}`;
}

function strictPath(condition: MetadataCondition, { moves, known }: Shape): string {
  const path = `strict $.${jsonText(condition.key)}${moves.map(strictMove).join('')}`;
  if (condition.kind === 'length') return `${path} ? (@.type() == "array" && ${predicate(condition.test, '@.size()')})`;
  // Null differs from a list or a dictionary too, but a constant is never null.
  if (condition.kind !== 'present') return `${path} ? (${predicate(condition.test)})`;
  return known === 'nothing' ? path : `${path} ? (${NO_LIST}${known === 'scalar' ? ' && @.type() != "object"' : ''})`;
}

/** Lax paths mean what MQL does, except that `[*]` stops at a dictionary. They are shorter, and faster. */
function pathsOf(condition: MetadataCondition): string[] {
  const shapes = shapesOf(condition);
  const each = condition.steps.indexOf('each');
  // A lax `[*]` passes a dictionary on whole, where a later member would be found in it.
  const isLax = each < 0 || condition.steps.slice(each).every((step) => step === 'each' || 'index' in step);
  if (condition.kind !== 'value' || !isLax) return shapes.map((shape) => strictPath(condition, shape));
  const lax = `$.${jsonText(condition.key)}${condition.steps.map(laxStep).join('')} ? (${predicate(condition.test)} && ${NO_LIST})`;
  const others = shapes.filter(({ moves }) =>
    moves.some((move) => move.into === 'dictionary' && move.member === undefined),
  );
  return [lax, ...others.map((shape) => strictPath(condition, shape))];
}

/** What an index on a key holds: its number, or NaN, which sorts last, for a list that has to be looked into. */
export function indexedNumber(metadata: string, key: string): string {
  return `(CASE jsonb_typeof(${metadata} -> ${key}) WHEN 'number' THEN (${metadata} -> ${key})::numeric WHEN 'array' THEN 'NaN'::numeric END)`;
}

type Bound = Extract<ValueTest, { kind: 'compare' }>;

/** The numbers that a condition puts its key's value between, if that is all that it does. */
function boundsOf(condition: MetadataCondition): Bound[] {
  if (condition.kind !== 'value' || condition.steps.length) return [];
  const parts = condition.test.kind === 'and' ? condition.test.parts : [condition.test];
  const bounds = parts
    .filter((part) => part.kind === 'compare')
    .filter(({ op, value }) => op !== '!=' && typeOf(value) === 'number');
  return bounds.length === parts.length ? bounds : [];
}

/** One comparison of a key's own value needs no filter, and several such can share a path. */
function plainPredicate(condition: MetadataCondition): string | undefined {
  if (condition.kind !== 'value' || condition.steps.length) return undefined;
  const { kind } = condition.test;
  return kind === 'compare' || kind === 'one' ? predicate(condition.test, `$.${jsonText(condition.key)}`) : undefined;
}

function pathsSql(conditions: readonly MetadataCondition[], s: Statement): string {
  const [plain, others]: [string[], string[]] = [[], []];
  for (const condition of conditions) {
    const test = plainPredicate(condition);
    if (test) plain.push(test);
    else if (condition.kind === 'present' && condition.steps.length === 0)
      others.push(`f.metadata ? ${s.bind(condition.key)}`);
    else others.push(anyOf(pathsOf(condition).map((path) => `f.metadata @? ${s.bind(path, 'JSONPATH')}`)));
  }
  return allOf([...(plain.length ? [`f.metadata @@ ${s.bind(joined(plain, '&&', ''), 'JSONPATH')}`] : []), ...others]);
}

/** All the bounds on one key stand together, so that the planner sees a range. */
function indexedSql(key: string, conditions: readonly MetadataCondition[], s: Statement): string {
  const [number, bounds] = [indexedNumber('f.metadata', s.bind(key)), conditions.flatMap(boundsOf)];
  const within = bounds.map(({ op, value }) => `${number} ${op} ${s.bind(String(value), 'NUMERIC')}`);
  if (bounds.every(({ op }) => op[0] === '>')) within.push(`${number} < 'NaN'`);
  return `(${allOf(within)} OR ${number} = 'NaN' AND ${pathsSql(conditions, s)})`;
}

function allOfThese(conditions: readonly MetadataCondition[], s: Statement): Term {
  const indexed = indexedKeys(s.definitions);
  const groups = groupBy(conditions, (one) =>
    indexed.includes(one.key) && boundsOf(one).length ? one.key : undefined,
  );
  return {
    sql: allOf([...groups].map(([key, same]) => (key === undefined ? pathsSql(same, s) : indexedSql(key, same, s)))),
  };
}

export const dialect: Dialect = {
  did: "(f.namespace || ':' || f.name)",

  among(value, values, type, s) {
    const items = values.map((one) => (typeof one === 'string' ? `"${one.replace(/["\\]/g, '\\$&')}"` : one));
    return `${value} = ANY (${s.bind(`{${items.join(',')}}`, type)}[])`;
  },
  outside: (value, set) => `NOT EXISTS (SELECT FROM (${set}) other WHERE other.no = ${value})`,
  matches: (text, { postgres }, s) => `${text} ~ ${s.bind(postgres)}`,
  json: (value) => `to_json(${value})::TEXT`,

  metadataTerm: (condition, s) => allOfThese([condition], s),
  combinedTerms: (kind, conditions, s) =>
    kind === 'and' && conditions.every((condition) => 'key' in condition) ? [allOfThese(conditions, s)] : undefined,

  sortValues(key, s) {
    const value = `(f.metadata -> ${s.bind(key)})`;
    const byType = `CASE jsonb_typeof(${value})`;
    return {
      join: '',
      values: [
        `${byType} WHEN 'number' THEN ${value}::numeric WHEN 'boolean' THEN ${value}::boolean::int END`,
        `${byType} WHEN 'string' THEN ${value} #>> '{}' END COLLATE "C"`,
      ],
    };
  },

  members: (datasets) => ({ set: `SELECT file AS no FROM members WHERE ${datasets}` }),
  keysOf: (files) => `SELECT DISTINCT jsonb_object_keys(metadata) FROM (${files}) found`,

  valuesOf(key, s) {
    const name = s.bind(key);
    return `SELECT (metadata -> ${name})::TEXT AS value, no FROM files WHERE metadata ? ${name}`;
  },
};

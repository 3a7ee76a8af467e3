import type { Scalar } from '@cadastre/core/json';
import { ATTRIBUTES, type Attributes } from '@cadastre/mql/attributes';
import type { Condition, ValueTest } from '@cadastre/mql/plan';
import type { Term } from '../store/dialect.ts';
import { allOf, anyOf, type Statement } from '../store/dialect.ts';

const LARGEST_SIZE = 2n ** 63n - 1n;

/** A size is a 64-bit integer. Any other number is replaced by a double that compares alike with all of them. */
function sizeOf(value: Scalar): bigint | number {
  if (typeof value === 'number' && !Number.isInteger(value)) return value;
  const whole = BigInt(value);
  return whole < 0n ? -0.5 : whole > LARGEST_SIZE ? 1e20 : whole;
}

function attributeTest(name: string, test: ValueTest, s: Statement): string {
  const column = `f.${name}`;
  const type = (ATTRIBUTES.files as Attributes)[name];
  if ('parts' in test)
    return (test.kind === 'and' ? allOf : anyOf)(test.parts.map((part) => attributeTest(name, part, s)));
  if (test.kind === 'match') return `${test.negated ? 'NOT ' : ''}(${s.dialect.matches(column, test.pattern, s)})`;
  const bound = (value: Scalar): string => {
    if (typeof value === 'string' || typeof value === 'boolean')
      return s.bind(value, type === 'boolean' ? 'BOOLEAN' : 'TEXT');
    const number = type === 'time' ? Number(value) : sizeOf(value);
    return s.bind(number, typeof number === 'bigint' ? 'BIGINT' : 'DOUBLE PRECISION');
  };
  if (test.kind === 'compare') return `${column} ${test.op} ${bound(test.value)}`;
  const { values } = test;
  let listed: string;
  if (type === 'boolean') listed = `${column} IN (${[...new Set(values)].map(bound)})`;
  else if (type === 'time') listed = s.among(column, values.map(Number), 'DOUBLE PRECISION');
  else if (type === 'number')
    listed = s.among(
      column,
      values.map(sizeOf).filter((size) => typeof size === 'bigint'),
      'BIGINT',
    );
  else listed = s.among(column, values);
  return test.kind === 'one' ? listed : `NOT (${listed})`;
}

/** A term as a test of the row `f` of `files`. */
export function testOf(term: Term, s: Statement): string {
  if (term === 'live') return 'NOT f.retired';
  if ('sql' in term) return term.sql;
  s.countJoin();
  return term.negated ? s.dialect.outside('f.no', term.set) : `f.no IN (SELECT no FROM (${term.set}) ${s.alias()})`;
}

/** What a file must satisfy, all of it, for a condition to hold. */
export function conditionTerms(condition: Condition, s: Statement): Term[] {
  const whole = (terms: readonly Term[]): string => allOf(terms.map((term) => testOf(term, s)));
  switch (condition.kind) {
    case 'and': {
      const all = s.dialect.combinedTerms?.('and', condition.parts, s);
      if (all) return all;
      const plain = condition.parts.filter((part) => 'key' in part);
      const some = plain.length > 1 ? s.dialect.combinedTerms?.('and', plain, s) : undefined;
      return [
        ...(some ?? []),
        ...condition.parts.flatMap((part) => (some && 'key' in part ? [] : conditionTerms(part, s))),
      ];
    }
    case 'or':
      return (
        s.dialect.combinedTerms?.('or', condition.parts, s) ?? [
          { sql: anyOf(condition.parts.map((part) => whole(conditionTerms(part, s)))) },
        ]
      );
    case 'not': {
      const terms = conditionTerms(condition.part, s);
      const [only] = terms;
      if (terms.length === 1 && typeof only === 'object' && 'set' in only) return [{ ...only, negated: !only.negated }];
      return [{ sql: `(${whole(terms)}) IS NOT TRUE` }];
    }
    case 'attribute':
      return [
        { sql: condition.test ? attributeTest(condition.name, condition.test, s) : `f.${condition.name} IS NOT NULL` },
      ];
    default:
      return [s.dialect.metadataTerm(condition, s)];
  }
}

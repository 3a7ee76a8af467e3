import { isNested } from '@cadastre/contract/columns';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { Dice } from '@cadastre/testing/dice';
import { expect, test } from 'vitest';
import { z } from '../define.ts';
import { planOf } from '../plan.ts';
import { compileColumn } from './compile.ts';
import { takesJson } from './convert.ts';
import { RowChecker } from './row-checker.ts';
import { stageRows } from './stage.ts';

const as = (schema, data_type) => schema.meta({ data_type });
const words = (text) => text.split('|');

const TEXTS = words(
  '|a|ab|abc|Ab|é|😀|😀😀|a\n| a |a@b.co|A@B.CO|é@b.co|a..b@c.de|1.2.3.4|256.1.1.1|12:30:00|x_1|K|ſ|http://a.b| http://a.b|123e4567-e89b-42d3-a456-426614174000',
);
const NUMBERS = words(
  '0|-0|1|-1|5|10|007|+3|1.5|1.50|1.505|.5|5.|1e2|1e-7|0.0000001|1e400|nan|inf|-0.0|2147483647|2147483648|4294967296|9007199254740991|9007199254740993|9223372036854775807|9223372036854775808|18446744073709551615|1.0000000000000001|99999999.99|100000000|0x10|1_0| 1|abc|',
);
const TIMES = words(
  '2024-02-29|2023-02-29|2024-1-5|0001-01-01|0000-01-01|9999-12-31|1582-10-10|1969-12-31 23:59:59.9995|2024-01-01 00:00:00|2024-01-01T00:00:00.0005Z|2024-01-01T00:00:00.001Z|2024-01-01 10:00|2024-01-01 24:00:00|2024-01-01 10:00:60|2024-01-01 10:00:00+02|2024-01-01T10:00:00-03:30|2024-01-01 10:00:00.1234567|9999-12-31 23:00:00-05|infinity|epoch|',
);
const FLAGS = words('true|FALSE|t|F|1|0|yes|2|');
const LISTS = words('[]|[1]|[1,2,3]|[1,null]|[-1]|[9007199254740993]');
const EDGE = new Date('2024-01-01T00:00:00Z');

/** Schemas, the texts to try them on, and the types that a source may have those in. */
const FAMILIES = [
  {
    texts: TEXTS,
    types: ['VARCHAR'],
    compiled: [
      z.string(),
      z.string().min(1).max(2),
      z.string().length(1),
      z.string().regex(/^[a-z]+$/),
      z.string().regex(/^.$/),
      z.string().regex(/k|s/i),
      z.string().startsWith('a').endsWith('b'),
      z.string().includes('@').lowercase(),
      z.email(),
      z.uuid(),
      z.ipv4(),
      z.iso.time(),
      z.enum(['a', 'é', '']),
      z.literal('ab'),
      as(z.string(), 'UUID'),
    ],
    scripted: [
      z.url(),
      z.string().trim().min(1),
      z.string().refine((text) => text !== 'a', 'Not a'),
      z
        .string()
        .transform((text) => text.length)
        .pipe(z.int()),
      z.string().regex(/^(?!a)/),
    ],
  },
  {
    texts: NUMBERS,
    types: ['VARCHAR', 'VARCHAR', 'DOUBLE', 'FLOAT', 'BIGINT', 'HUGEINT', 'DECIMAL(20,3)'],
    compiled: [
      z.number(),
      z.number().gt(0).lte(5),
      z.int(),
      z.int().min(1).lt(10),
      z.int32(),
      z.uint32(),
      z.coerce.number(),
      z.literal([1, 5]),
      as(z.number(), 'DECIMAL(10,2)'),
      as(z.number(), 'DECIMAL(30,9)'),
      as(z.number(), 'FLOAT'),
      as(z.number(), 'TINYINT'),
      as(z.int(), 'DOUBLE'),
      z.bigint(),
      z.bigint().positive(),
      z.uint64(),
      z.string().max(3),
      as(z.string(), 'DECIMAL(10,2)'),
      as(z.string(), 'BIGINT'),
    ],
    scripted: [
      z.number().multipleOf(0.5),
      z.int().refine((n) => n % 2 === 1),
      z
        .number()
        .transform((n) => n * 2)
        .pipe(z.number()),
      as(z.number(), 'VARCHAR'),
    ],
  },
  {
    texts: TIMES,
    types: ['VARCHAR', 'VARCHAR', 'DATE', 'TIMESTAMP', 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMP_NS'],
    compiled: [
      z.iso.date(),
      z.iso.datetime(),
      z.iso.datetime({ local: true }),
      z.date(),
      z.date().min(EDGE),
      z.date().max(EDGE),
      as(z.date(), 'TIMESTAMP'),
      as(z.date(), 'DATE'),
    ],
    scripted: [z.iso.datetime({ precision: 0 }), z.date().refine((date) => date.getUTCFullYear() > 2000)],
  },
  { texts: FLAGS, types: ['VARCHAR', 'BOOLEAN', 'INTEGER'], compiled: [z.boolean(), z.literal(true)], scripted: [] },
  {
    texts: LISTS,
    types: ['BIGINT[]', 'VARCHAR'],
    compiled: [z.array(z.int().min(0)).max(2)],
    scripted: [z.array(z.int().nullable()).refine((list) => list.length > 0)],
  },
];

const WRAPPERS = [(schema) => schema, (schema) => schema, (schema) => schema.nullable(), (schema) => schema.optional()];

const planFor = (schema) => planOf({ name: 'p', owner: 'o', schema, rows: [] }, () => 'p');
const outcomeOf = (rows) =>
  rows.then(
    (value) => value,
    (error) => error.message,
  );

/** The rows, or the message, from checking in the engine and from giving every row to zod. */
async function bothWays(engine, schema, types, rows) {
  const plan = planFor(schema);
  const names = plan.rowColumns.map(({ name }) => name);
  const tuples = rows.map((row) => `(${row.map((text, i) => `TRY_CAST(${literal(text)} AS ${types[i]})`)})`);
  const relation = `FROM (VALUES ${tuples}) t(${names})`;
  const inEngine = async () => {
    const source = { relation, values: names.map((sql, i) => ({ sql, type: types[i] })), isOrdered: true };
    const { table, order } = await stageRows({ engine, plan, where: 'p' }, source);
    return engine.texts(
      `SELECT ${names.map((name) => `${name}::VARCHAR`)} FROM ${table} ORDER BY ${order[0] ?? 'rowid'}`,
    );
  };
  const inZod = async () => {
    const texts = plan.rowColumns.map(
      (column, i) => `${takesJson(column) && isNested(types[i]) ? `to_json(${column.name})` : column.name}::VARCHAR`,
    );
    const checker = new RowChecker(plan, 'p');
    const written = [];
    for (const row of await engine.texts(`SELECT ${texts} ${relation}`))
      if (!checker.hasSeenEnough) written.push(checker.checkTexts(written.length + 1, row));
    checker.refuseFaults();
    const typed = (text, { type }) => `${literal(text)}${isNested(type) ? '::JSON' : ''}::${type}::VARCHAR`;
    return engine.texts(`VALUES ${written.map((row) => `(${row.map((text, i) => typed(text, plan.rowColumns[i]))})`)}`);
  };
  return [await outcomeOf(inEngine()), await outcomeOf(inZod())];
}

test('no value that the SQL calls valid is refused or written otherwise by zod', () =>
  withEngine(async (engine) => {
    let sure = 0;
    for (const { texts, types, compiled } of FAMILIES) {
      for (const [schema, type] of compiled.flatMap((one) => [...new Set(types)].map((type) => [one, type]))) {
        const plan = planFor(z.object({ v: schema }));
        const [column] = plan.rowColumns;
        const { script, value, isSure } = await compileColumn(engine, column, schema, { sql: 's', type });
        if (type === types[0]) expect(script, JSON.stringify(column)).toBe('none');
        if (script !== 'none') continue;
        const source = `SELECT TRY_CAST(unnest([${texts.map(literal)}]) AS ${type}) AS s`;
        const text = isNested(type) ? 'to_json(s)' : 's';
        const passed = await engine.texts(
          `SELECT ${text}::VARCHAR, ${value}::VARCHAR FROM (${source}) WHERE ${isSure}`,
        );
        const fromZod = passed.map(([seen]) => literal(new RowChecker(plan, 'p').checkTexts(1, [seen])?.[0] ?? null));
        const [expected] = passed.length
          ? await engine.texts(`SELECT ${fromZod.map((one) => `${one}::${column.type}::VARCHAR`)}`)
          : [[]];
        expect(passed, `${type} as ${JSON.stringify(column)}`).toEqual(passed.map(([seen], i) => [seen, expected[i]]));
        sure += passed.length;
      }
    }
    expect(sure).toBeGreaterThan(1500);
  }));

test('generated tables get the same rows or the same message from the engine as from zod alone', () =>
  withEngine(async (engine) => {
    const seen = { rows: 0, messages: 0 };
    for (let seed = 1; seed <= 250; seed++) {
      const dice = new Dice(seed);
      const columns = Array.from({ length: 1 + dice.below(3) }, () => {
        const { texts, types, compiled, scripted } = dice.pick(FAMILIES);
        const schema = dice.pick([...compiled.filter((one) => one.meta()?.data_type !== 'UUID'), ...scripted]);
        const good = texts.map((text) => schema.safeParse(text)).find(({ success }) => success);
        const wrapped =
          good && dice.oneIn(4)
            ? dice.pick([schema.default(good.data), schema.catch(good.data)])
            : dice.pick(WRAPPERS)(schema);
        return { schema: wrapped, type: dice.pick(types), texts: [...texts, null] };
      });
      const object = z.object(Object.fromEntries(columns.map(({ schema }, i) => [`v${i}`, schema])));
      const schema = dice.oneIn(4) ? object.refine((row) => String(row.v0).length % 5 !== 3, { path: ['v0'] }) : object;
      const types = columns.map(({ type }) => type);
      const rows = Array.from({ length: 14 }, () => columns.map(({ texts }) => dice.pick(texts)));
      // Most random rows are bad, so those that are named go, until the rest pass.
      for (let left = rows; left.length > 0; ) {
        const [ours, theirs] = await bothWays(engine, schema, types, left);
        expect(ours, `seed ${seed}`).toEqual(theirs);
        seen[Array.isArray(theirs) ? 'rows' : 'messages']++;
        const bad = [...String(theirs).matchAll(/^p: row (\d+)/gm)].map(([, number]) => Number(number) - 1);
        expect(Array.isArray(theirs) || bad.length > 0, `seed ${seed}: ${theirs}`).toBe(true);
        left = bad.length ? left.filter((_, i) => !bad.includes(i)) : [];
      }
    }
    expect(Math.min(seen.rows, seen.messages)).toBeGreaterThan(100);
  }));

test('JavaScript is given only the columns that a refinement needs, and each row once', () =>
  withEngine(async (engine) => {
    const [ids, converted] = [[], []];
    const watched = z.string();
    const { parse } = watched;
    Object.defineProperty(watched, 'parse', { value: (text) => converted.push(text) && parse(text) });
    const schema = z
      .object({ id: z.int().refine((id) => ids.push(id)), low: z.int(), note: watched })
      .refine(({ id, low }) => low <= id);
    const [rows] = await bothWays(
      engine,
      schema,
      ['BIGINT', 'BIGINT', 'VARCHAR'],
      [
        ['1', '0', 'a'],
        ['2', '2', 'b'],
      ],
    );
    expect([rows.length, ids, converted]).toEqual([2, [1, 2, 1, 2], []]);
  }));

test('digits that a number would lose are refused', () =>
  withEngine(async (engine) => {
    const [message] = await bothWays(
      engine,
      z.object({ v: as(z.number(), 'BIGINT') }),
      ['VARCHAR'],
      [['9007199254740993']],
    );
    expect(message).toContain('found "9007199254740993". It cannot be kept exactly as BIGINT');
  }));

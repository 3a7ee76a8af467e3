import { expect, test } from 'vitest';
import { statementsIn } from './statements.ts';

test('a script is split at semicolons outside quotes and comments, and each statement has its line', () => {
  const script = [
    "-- it's a comment; really",
    `SELECT ';', "a;b", 'it''s;' FROM t;;`,
    '/* one /* nested; */ comment; */',
    "SELECT E'\\';', $$;$$, $x$ $$; $x$,",
    '  a$b$ FROM t -- no; end',
    ";SELECT date'2024-01-01', $1",
  ].join('\r\n');
  expect(statementsIn(script, 'q.sql')).toEqual([
    { place: 'q.sql:2', sql: `SELECT ';', "a;b", 'it''s;' FROM t` },
    { place: 'q.sql:4', sql: "SELECT E'\\';', $$;$$, $x$ $$; $x$,\n  a$b$ FROM t -- no; end" },
    { place: 'q.sql:6', sql: "SELECT date'2024-01-01', $1" },
  ]);
});

test('a quote that is never closed is refused, because it would swallow every later statement', () => {
  expect(() => statementsIn("FROM t;\nFROM t WHERE a = 'x;\nFROM t;", 'q.sql')).toThrow("q.sql:2: the ' here is never");
});

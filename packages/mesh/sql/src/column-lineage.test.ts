import { withEngine } from '@cadastre/lake/query/engine';
import { expect, test } from 'vitest';
import { ColumnTrace } from './column-lineage.ts';
import { withoutValues } from './redact.ts';
import { parseQuery } from './syntax.ts';

const TABLES = { o: ['id', 'email', 'total', 'note'], c: ['id', 'city'] };
const known = Object.entries(TABLES).map(([name, columns]) => ({
  name,
  columns: columns.map((one) => ({ name: one, type: 'VARCHAR' })),
}));
const text = (sources) =>
  sources
    .map(({ input, column, isIndirect }) => `${isIndirect ? '~' : ''}${input}.${column}`)
    .sort()
    .join(' ');

/** Each value is its column's name, so a result shows where it came from. */
async function createTables(engine, without) {
  for (const [name, columns] of Object.entries(TABLES)) {
    const kept = columns.filter((one) => `${name}.${one}` !== without);
    await engine.run(
      `CREATE OR REPLACE TABLE ${name} AS SELECT ${kept.map((one) => `'${one === 'id' ? '1' : `<${name}.${one}>`}' AS ${one}`)}`,
    );
  }
}

test.each([
  ['SELECT lower(email) AS x FROM o WHERE total IS NOT NULL', 'o.email', 'o.email o.total'],
  ['WITH t AS (SELECT * FROM o) SELECT t.total AS x FROM t', 'o.total', 'o.total'],
  ['SELECT * RENAME (email AS x) FROM o', 'o.email', 'o.email'],
  ['SELECT * EXCLUDE (note) REPLACE (email AS x) FROM (SELECT *, id AS x FROM o)', 'o.email', 'o.email o.id o.note'],
  ['SELECT email AS e, e || city AS x FROM o JOIN c USING (id)', 'c.city o.email', 'c.city c.id o.email o.id'],
  ['SELECT count(DISTINCT email) AS x FROM o GROUP BY note', '~o.email', 'o.email o.note'],
  ['SELECT max(total) OVER (PARTITION BY email) AS x FROM o', 'o.total ~o.email', 'o.email o.total'],
  ['SELECT (SELECT max(email) FROM o WHERE o.id = c.id) AS x FROM c', 'o.email', 'c.id o.email o.id'],
  ['SELECT city AS x FROM c WHERE EXISTS (SELECT * FROM o WHERE o.id = c.id)', 'c.city', 'c.city c.id o.id'],
  ['SELECT city AS x FROM c UNION ALL SELECT email FROM o', 'c.city o.email', 'c.city o.email'],
  [
    'SELECT city AS x FROM c UNION ALL BY NAME SELECT note AS y, email AS x FROM o',
    'c.city o.email',
    'c.city o.email o.note',
  ],
  ['SELECT x FROM (SELECT note, email FROM o) t(y, x)', 'o.email', 'o.email o.note'],
  ['SELECT x FROM o, unnest([email]) u(x)', 'o.email', 'o.email'],
  ['SELECT s.e AS x FROM (SELECT {e: email} AS s FROM o)', 'o.email', 'o.email'],
  ['WITH o AS (SELECT city AS email FROM c) SELECT email AS x FROM o', 'c.city', 'c.city'],
  ['SELECT id_1 AS x FROM (SELECT note AS id, email AS id FROM o)', 'o.email o.note', 'o.email o.note'],
  [
    'WITH RECURSIVE r(x, n) AS (SELECT city, 1 FROM c UNION ALL SELECT email, 2 FROM r, o WHERE n = 1) FROM r',
    'c.city o.email',
    'c.city o.email',
  ],
  ['SELECT to_json(c) AS x FROM c', 'c.city c.id', undefined],
  ["SELECT COLUMNS('mail') AS x FROM o", 'o.email o.id o.note o.total', undefined],
  ['SELECT #2 AS x FROM o', 'o.email o.id o.note o.total', undefined],
  ["SELECT x FROM query('SELECT email AS x FROM o')", 'c.city c.id o.email o.id o.note o.total', undefined],
  ['SELECT x FROM (UNPIVOT c ON city INTO NAME n VALUE x)', 'c.city c.id', undefined],
])('%s', (sql, sources, needed) =>
  withEngine(async (engine) => {
    const trace = new ColumnTrace(await parseQuery(engine, sql), known);
    expect(text(trace.sourcesOf('x'))).toBe(sources);
    await createTables(engine);
    const shown = String(await engine.texts(`SELECT x::VARCHAR FROM (${sql})`)).match(/(?<=<)[\w.]+(?=>)/g) ?? [];
    expect(sources.split(' ')).toEqual(expect.arrayContaining(shown));
    if (needed === undefined) return;
    // A column is needed exactly if the engine refuses the statement without it.
    const refused = [];
    for (const column of Object.entries(TABLES).flatMap(([name, columns]) => columns.map((one) => `${name}.${one}`))) {
      await createTables(engine, column);
      await engine.run(`SELECT x FROM (${sql})`).catch(() => refused.push(column));
    }
    const used = new Set([...trace.referred, ...trace.sourcesOf('x')].map(({ input, column }) => `${input}.${column}`));
    expect([...used].sort().join(' ')).toBe(needed);
    expect([...used]).toEqual(expect.arrayContaining(refused));
  }),
);

test.each([
  "SELECT 1 FROM o WHERE email = 'secret' AND total > 17 LIMIT 3",
  "FROM o WHERE lower(email) IN ('secret', $$secret$$) AND total BETWEEN 17 AND 18 -- secret",
  "FROM o JOIN (VALUES ('secret')) v(e) ON email = e WHERE total = 17",
  "SELECT email AS note FROM o WHERE note = 'secret' AND total = 17",
])('a logged statement keeps no value but those of harmless columns: %s', (sql) =>
  withEngine(async (engine) => {
    const logged = await withoutValues(engine, sql, new Set(['total', 'note']));
    expect(logged).not.toContain('secret');
    expect(logged).toContain('17');
    await expect(parseQuery(engine, logged)).resolves.toBeTruthy();
  }),
);

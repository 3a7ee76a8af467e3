import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keyNamed } from '@cadastre/cost/key';
import { fileLayoutOf } from '@cadastre/cost/layout';
import { tempFolder } from '@cadastre/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contentOf } from '../query/content.ts';
import { withEngine } from '../query/engine.ts';
import { relationOf } from '../query/relation.ts';
import { columnsOf } from '../query/result-types.ts';
import { surveyPath } from '../survey/survey-path.ts';
import { writeTable } from './write.ts';

const GRID =
  'SELECT (hash(hash(i, 1)) % 1000)::INT AS a, (hash(hash(i, 2)) % 1000)::INT AS b, i AS id FROM range(65536) r(i)';

async function write(engine, relation, { key: names = [], ...spec }, more = {}) {
  const columns = (await columnsOf(engine, relation)).map(({ name, type }) => ({ name, type: String(type) }));
  const [key, folder] = [keyNamed(columns, names), tempFolder()];
  const plan = { ...fileLayoutOf(columns, key, spec), key, columns, relation, dimensions: [], keepsOrder: true };
  await writeTable(engine, { ...plan, ...more }, folder);
  return { folder, columns, files: `'${folder}/**/*.parquet'` };
}

/** The mean share of a column's range that a row group spans. */
async function spansOf(engine, files) {
  const span = 'avg(stats_max_value::INT - stats_min_value::INT) / 1000';
  const rows = await engine.texts(
    `SELECT ${span} FROM parquet_metadata(${files}) WHERE column_id < 2 GROUP BY column_id ORDER BY column_id`,
  );
  return rows.map(Number);
}

test('any layout keeps every row, in files of no more rows than were asked for', () =>
  withEngine(async (engine) => {
    const odd = `SELECT i AS rowid, CASE WHEN i % 7 > 0 THEN ['it''s', '', 'Ü', 'z'][i % 4 + 1] END AS "t ""x",
      [NULL, 'nan', '-0.0', 'inf', i::VARCHAR][i % 5 + 1]::DOUBLE AS f, TIMESTAMPTZ '1969-12-01' + to_hours(i) AS ts,
      (i % 3)::INT AS k, md5(i::VARCHAR)::UUID AS u, [i] AS list FROM range(9000) r(i)`;
    const terms = [
      't "x',
      'f',
      'month(ts)',
      'u',
      'bands3(f)',
      'bands50(t "x)',
      'bands4(ts)',
      'zorder(f, t "x, u)',
      'bands2(rowid)',
    ];
    const layouts = fc.record({
      key: fc.constantFrom([], ['k']),
      orderBy: fc.shuffledSubarray(terms, { maxLength: 3 }),
      fileRows: fc.constantFrom(undefined, 2500),
      bloomFilters: fc.constantFrom([], ['u']),
    });
    const check = async (layout) => {
      const { folder, columns } = await write(engine, odd, { ...layout, rowGroupRows: 2048 });
      const written = await surveyPath(engine, folder);
      expect(await contentOf(engine, await relationOf(engine, written), columns)).toEqual(
        await contentOf(engine, odd, columns),
      );
      const sizes = layout.fileRows
        ? layout.key.length
          ? [2500, 500, 2500, 500, 2500, 500]
          : [2500, 2500, 2500, 1500]
        : undefined;
      expect(written.survey.files.map(({ rows }) => rows)).toEqual(
        sizes ?? (layout.key.length ? [3000, 3000, 3000] : [9000]),
      );
    };
    await fc.assert(fc.asyncProperty(layouts, check), { seed: 21, numRuns: 20 });
  }));

test('files in the order of their names have the rows in order, and equal rows as they came', () =>
  withEngine(async (engine) => {
    const { files } = await write(engine, GRID, { orderBy: ['a'], fileRows: 5000 });
    expect(await engine.texts(`SELECT id FROM ${files}`)).toEqual(
      await engine.texts(`SELECT id FROM (${GRID}) ORDER BY a, id`),
    );
  }));

test('bands and a Z-order keep both columns narrow in a row group, where a plain order keeps one', () =>
  withEngine(async (engine) => {
    const spans = async (...orderBy) =>
      spansOf(engine, (await write(engine, GRID, { orderBy, rowGroupRows: 2048 })).files);
    const [plain, banded, zorder] = [await spans('a', 'b'), await spans('bands5(a)', 'b'), await spans('zorder(a, b)')];
    expect([plain[0] < 0.04, plain[1] > 0.99]).toEqual([true, true]);
    // 32 row groups in five bands would span 5/32 of b. Were every band in rising order, four would span all of it.
    expect([banded[0] < 0.24, banded[1] < 0.17]).toEqual([true, true]);
    expect(Math.max(...zorder)).toBeLessThan(0.35);
  }));

test('the bands, and so the bytes, do not depend on the order in which the rows came', () =>
  withEngine(
    async (engine) => {
      const bytesOf = async (relation) => {
        const layout = { orderBy: ['bands7(a)', 'b', 'id'], rowGroupRows: 2048 };
        return readFileSync(join((await write(engine, relation, layout)).folder, 'part-0.parquet'));
      };
      const large = GRID.replace('65536', '250000');
      expect((await bytesOf(large)).equals(await bytesOf(`${large} ORDER BY hash(i)`))).toBe(true);
    },
    { threads: 1 },
  ));

test('a column of unique values has a Bloom filter only if it is asked for', () =>
  withEngine(async (engine) => {
    const excluded = async (bloomFilters) => {
      const { files } = await write(engine, `SELECT hash(i) AS id FROM range(20480) r(i)`, {
        bloomFilters,
        rowGroupRows: 2048,
      });
      const [[value]] = await engine.texts('SELECT hash(5::BIGINT)');
      return engine.texts(
        `SELECT count(*) FILTER (bloom_filter_excludes) FROM parquet_bloom_probe(${files}, 'id', ${value})`,
      );
    };
    expect([await excluded([]), await excluded(['id'])]).toEqual([[['0']], [['9']]]);
  }));

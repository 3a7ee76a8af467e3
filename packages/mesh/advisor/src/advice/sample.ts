import { type Column, namesOf } from '@cadastre/contract/columns';
import { canonical, type Value } from '@cadastre/contract/values';
import { at, sum } from '@cadastre/core/collections';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Slice, Term } from '@cadastre/cost/key-search';
import type { RankedColumn } from '@cadastre/cost/layouts/ranks';
import type { Engine } from '@cadastre/lake/query/engine';
import { keySql } from '@cadastre/lake/query/key-sql';
import { cast, identifier, literal, typeName } from '@cadastre/lake/query/quote';
import type { Case } from './case.ts';

/** Every key is tried on these many rows, which the stores share equally. */
const SAMPLE_ROWS = 150_000;
const LEAST_PER_STORE = 1_000;

const [STORE, ROW] = ['"cadastre store"', '"cadastre row"'];

/** All of each small store and a random part of each large one, in a table of the engine. */
export class Sample {
  private constructor(
    readonly engine: Engine,
    readonly table: string,
    /** One for each store. */
    readonly slices: readonly Slice[],
  ) {}

  static async draw({ rows, splitBy, stores }: Case, columns: readonly Column[], size = SAMPLE_ROWS): Promise<Sample> {
    const { engine } = rows;
    const groups = (await rows.groups(splitBy ? [splitBy] : [])) ?? [];
    const totals = stores.map(({ value }) => groups.find(({ values }) => (values[0] ?? null) === value)?.rows ?? 0);
    const quota = rows.count <= size ? size : Math.max(Math.min(size, LEAST_PER_STORE), size / stores.length);
    const weights = totals.map((total) => Math.max(1, total / quota));
    const rates = stores.map(
      ({ value }, i) =>
        `(${i}, ${cast(literal(value), splitBy?.type ?? 'VARCHAR')}, ${cast(String(weights[i]), 'DOUBLE')})`,
    );
    const names = columns.map(({ name }) => `t.${identifier(name)}`);
    const isOwn = splitBy ? `t.${identifier(splitBy.name)} IS NOT DISTINCT FROM s.value` : 'true';
    // Hashing the row's number picks the same rows every time, where DuckDB's own sampling does not.
    const lot = `hash(${ROW}) >> 32`;
    const mayBeDrawn = `${lot} <= ${Math.ceil(2 ** 32 / Math.min(...weights))}`;
    const relation = await rows.relation(namesOf(splitBy ? [splitBy, ...columns] : columns));
    const table = engine.freshName();
    await engine.run(
      `CREATE TABLE ${table} AS SELECT ${[`s.store AS ${STORE}`, ROW, ...names]} ` +
        `FROM (FROM (SELECT *, row_number() OVER () AS ${ROW} FROM (${relation})) WHERE ${mayBeDrawn}) t ` +
        `JOIN (VALUES ${rates}) s(store, value, weight) ON ${isOwn} WHERE (${lot}) * s.weight < 4294967296`,
    );
    const counts = await engine.texts(`SELECT ${STORE}, count(*) FROM ${table} GROUP BY ALL`);
    const drawn = new Map(counts.map(([store, count]) => [Number(store), Number(count)]));
    let end = 0;
    const slices = stores.map(({ value }, i): Slice => {
      const start = end;
      end += drawn.get(i) ?? 0;
      return { value, start, end, weight: end > start ? at(totals, i) / (end - start) : 1 };
    });
    return new Sample(engine, table, slices);
  }

  get rows(): number {
    return sum(this.slices, ({ start, end }) => end - start);
  }

  get isWhole(): boolean {
    return this.slices.every(({ weight }) => weight === 1);
  }

  async countValues(column: KeyColumn): Promise<number> {
    const [[count] = []] = await this.engine.texts(
      `SELECT count(*) FROM (SELECT DISTINCT ${keySql(column)} FROM ${this.table})`,
    );
    return Number(count);
  }

  /** A key column's values, numbered, by store and in row order. They cross from the engine as JSON, which is far quicker than row by row. */
  async termOf(column: KeyColumn): Promise<Term> {
    const [[texts, codes] = []] = await this.engine.texts(
      `WITH cell AS MATERIALIZED (SELECT ${STORE} AS store, ${ROW} AS place, ${keySql(column)} AS value FROM ${this.table}), ` +
        'known AS MATERIALIZED (SELECT value, row_number() OVER (ORDER BY value) - 1 AS code FROM (SELECT DISTINCT value FROM cell)) ' +
        'SELECT (SELECT to_json(list(CAST(value AS VARCHAR) ORDER BY code)) FROM known), ' +
        '(SELECT to_json(list(code ORDER BY store, place)) FROM cell JOIN known ON cell.value IS NOT DISTINCT FROM known.value)',
    );
    const values = (JSON.parse(texts ?? '[]') as Value[]).map((text) => canonicalValue(column, text));
    return { column, values, codes: Int32Array.from(JSON.parse(codes ?? '[]')) };
  }

  /** A column's values and some constants, ranked together. The rows are in the order that `termOf` gives them. */
  async ranksOf(column: Column, constants: readonly string[]): Promise<RankedColumn> {
    const given = `unnest(CAST(CAST($1 AS JSON) AS VARCHAR[])) WITH ORDINALITY AS given(text, place)`;
    const [[json] = []] = await this.engine.texts(
      'SELECT to_json(list(rank ORDER BY store, place)) FROM (SELECT store, place, ' +
        'CASE WHEN value IS NULL THEN -1 ELSE dense_rank() OVER (ORDER BY value NULLS LAST) - 1 END AS rank ' +
        `FROM (SELECT ${STORE} AS store, ${ROW} AS place, ${identifier(column.name)} AS value FROM ${this.table} ` +
        `UNION ALL SELECT -1, place, TRY_CAST(text AS ${typeName(column.type)}) FROM ${given}))`,
      [JSON.stringify(constants)],
    );
    const all = Int32Array.from(JSON.parse(json ?? '[]') as number[]);
    const size = all.reduce((most, rank) => Math.max(most, rank), -1) + 1;
    const ranks = all.subarray(constants.length).map((rank) => (rank < 0 ? size : rank));
    const known = constants.flatMap((text, i) => (at(all, i) < 0 ? [] : [[text, at(all, i)] as const]));
    return { column, ranks, size, constants: new Map(known) };
  }
}

/** The engine's text for a value, as manifests spell it. */
function canonicalValue({ type }: Column, text: Value): Value {
  return text === null ? null : (canonical(type, text) ?? text);
}

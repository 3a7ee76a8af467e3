import type { Column } from '@cadastre/contract/columns';
import { canonical, type Value } from '@cadastre/contract/values';
import { at, sum } from '@cadastre/core/collections';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Slice, Term } from '@cadastre/cost/key-search';
import type { Engine } from '@cadastre/lake/query/engine';
import { keySql } from '@cadastre/lake/query/key-sql';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import type { Case } from './case.ts';

/** Every key is tried on these many rows, which the stores share equally. */
export const SAMPLE_ROWS = 150_000;
const LEAST_PER_STORE = 1_000;

export const [STORE, ROW, WEIGHT] = ['"cadastre store"', '"cadastre row"', '"cadastre weight"'];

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
    const rates = stores.map(({ value }, i) => {
      const weight = Math.max(1, at(totals, i) / quota);
      return `(${i}, ${cast(literal(value), splitBy?.type ?? 'VARCHAR')}, ${cast(String(weight), 'DOUBLE')})`;
    });
    const names = columns.map(({ name }) => `t.${identifier(name)}`);
    const isOwn = splitBy ? `t.${identifier(splitBy.name)} IS NOT DISTINCT FROM s.value` : 'true';
    const table = engine.freshName();
    // Hashing the row's number picks the same rows every time, where DuckDB's own sampling does not.
    await engine.run(
      `CREATE TABLE ${table} AS SELECT ${[`s.store AS ${STORE}`, ROW, `s.weight AS ${WEIGHT}`, ...names]} ` +
        `FROM (SELECT *, row_number() OVER () AS ${ROW} FROM (${await rows.relation()})) t ` +
        `JOIN (VALUES ${rates}) s(store, value, weight) ON ${isOwn} ` +
        `WHERE (hash(${ROW}) >> 32) * s.weight < 4294967296`,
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
}

/** The engine's text for a value, as manifests spell it. */
export function canonicalValue({ type }: Column, text: Value): Value {
  return text === null ? null : (canonical(type, text) ?? text);
}

import { type Column, namesOf } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import { uniqueNames } from '@cadastre/core/members';
import { assertComplete } from '@cadastre/database/duckdb-driver';
import { Engine } from '@cadastre/lake/query/engine';
import { typedColumns } from '@cadastre/lake/query/result-types';
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { withPipesRead } from './pipes.ts';
import { vectorReader } from './vector-values.ts';

export interface QueryResult {
  readonly columns: readonly Column[];
  /** Rows in batches, as the engine makes them. */
  readonly batches: AsyncIterable<unknown[][]>;
}

const GEOMETRY_TEXTS = "SELECT CAST(ST_GeomFromWKB(unhex(unnest(string_split($1, ',')))) AS VARCHAR)";

/** The driver gives a geometry as bytes. A first reading gathers those, and a second has the texts that `speller` gave. */
async function rowsOf(chunk: DuckDBDataChunk, speller: Engine): Promise<unknown[][]> {
  const geometries: string[] = [];
  let geometryText = (bytes: Uint8Array): string => String(geometries.push(Buffer.from(bytes).toString('hex')));
  const readers = Array.from({ length: chunk.columnCount }, (_, i) =>
    vectorReader(chunk.getColumnVector(i), (bytes) => geometryText(bytes)),
  );
  const read = (): unknown[][] =>
    Array.from({ length: chunk.rowCount }, (_, row) => readers.map((reader) => reader(row)));
  const rows = read();
  if (geometries.length === 0) return rows;
  const texts = (await speller.texts(GEOMETRY_TEXTS, [geometries.join()])).values();
  geometryText = () => texts.next().value?.[0] as string;
  return read();
}

/** Runs a query, and gives its rows as plain data. */
export async function plainRows(engine: Engine, query: string): Promise<QueryResult> {
  const sql = await withPipesRead(engine, query);
  const result = await (await engine.connection()).stream(sql);
  const typed = typedColumns(result);
  const columns = uniqueNames(namesOf(typed)).map((name, i) => ({ name, type: String(at(typed, i).type) }));
  async function* batches(): AsyncGenerator<unknown[][]> {
    // Another statement on the query's own connection would end its stream.
    const speller = new Engine();
    try {
      for await (const chunk of result) yield await rowsOf(chunk, speller);
      // Without streaming, the same failure is thrown with its message.
      await assertComplete(result, () => engine.run(`EXPLAIN ANALYZE ${sql}`));
    } finally {
      await speller.close();
    }
  }
  return { columns, batches: batches() };
}

/** The same result, in which a failure part of the way through is thrown by `fail`. */
export function explainingFailures(
  { columns, batches }: QueryResult,
  fail: (error: unknown) => Promise<never>,
): QueryResult {
  async function* explained(): AsyncGenerator<unknown[][]> {
    try {
      yield* batches;
    } catch (error) {
      await fail(error);
    }
  }
  return { columns, batches: explained() };
}

import { rmSync, statSync } from 'node:fs';
import type { FileSchema } from '@cadastre/contract/survey';
import { leavesOf, parseType } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { anyLeaf } from '@cadastre/lake/query/any-leaf';
import { hasNanoseconds } from '@cadastre/lake/query/decode';
import type { Engine } from '@cadastre/lake/query/engine';
import { pathsLiteral } from '@cadastre/lake/query/quote';
import type { FileMetaData, SchemaElement } from 'hyparquet';
import { parquetSchema } from 'hyparquet/src/metadata.js';
import type { Wanted } from '../format.ts';
import { isWideDecimal, NANOSECOND_TIMES } from '../physical.ts';
import { type RawCopy, writeRawCopy } from './raw-copy.ts';
import { treeOf } from './types.ts';

/** The files to give DuckDB, and the columns that it will find in them as bare integers and bytes. */
export interface ExactPaths {
  readonly paths: readonly string[];
  readonly raw: ReadonlySet<number>;
}

const isMisread = (type: string): boolean => NANOSECOND_TIMES.has(type) || isWideDecimal(type);

/** The column chunks of some columns that DuckDB would misread, or with `all` every one of theirs. */
function chunksOf(schema: FileSchema, columns: readonly number[], all = false): RawCopy['leavesIn'] {
  const types = columns.map((column) => leavesOf(parseType(at(schema.columns, column).physical ?? '')));
  return (metadata: FileMetaData) => {
    const numbers = new Map<SchemaElement, number>();
    for (const element of metadata.schema.slice(1)) if (!element.num_children) numbers.set(element, numbers.size);
    const fields = parquetSchema(metadata).children;
    return new Set(
      columns.flatMap((column, i) =>
        leavesOf(treeOf(at(fields, column))).flatMap(({ node }, leaf) =>
          all || isMisread(at(at(types, i), leaf).type) ? (numbers.get(node.element) ?? []) : [],
        ),
      ),
    );
  };
}

/** Few enough that their scratch copies take little room at once. */
const CHECKED_AT_ONCE = 64;

/** Whether a column has nanoseconds in any of the files. Footers cannot rule that out, so its values are read. */
async function holdsNanoseconds(
  engine: Engine,
  paths: readonly string[],
  schema: FileSchema,
  column: number,
): Promise<boolean> {
  const test = anyLeaf('checked', parseType(at(schema.columns, column).physical ?? ''), (leaf, type) =>
    NANOSECOND_TIMES.has(type) ? hasNanoseconds(leaf, type) : undefined,
  );
  const how = { leavesIn: chunksOf(schema, [column]), copied: chunksOf(schema, [column], true) };
  for (let start = 0; start < paths.length; start += CHECKED_AT_ONCE) {
    const copies: string[] = [];
    try {
      for (const path of paths.slice(start, start + CHECKED_AT_ONCE)) {
        copies.push(engine.scratchPath());
        await writeRawCopy(path, at(copies, copies.length - 1), how);
      }
      const rows = `SELECT #${column + 1} AS checked FROM read_parquet(${pathsLiteral(copies)}, hive_partitioning = false)`;
      if ((await engine.texts(`SELECT 1 FROM (${rows}) WHERE ${test} LIMIT 1`)).length > 0) return true;
    } finally {
      for (const copy of copies) rmSync(copy, { force: true });
    }
  }
  return false;
}

/** What each engine has worked out, so that a second query of the same files repeats none of it. */
const done = new WeakMap<object, Map<string, unknown>>();

async function once<T>(engine: Engine, what: unknown, paths: readonly string[], work: () => Promise<T>): Promise<T> {
  // The connection ends when the engine's scratch folder does.
  const connection = await engine.connection();
  const known = done.get(connection) ?? new Map<string, unknown>();
  done.set(connection, known);
  const stamps = paths
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stat) => [stat?.size, stat?.mtimeMs]);
  const key = JSON.stringify([what, paths, stamps]);
  if (!known.has(key)) known.set(key, await work());
  return known.get(key) as T;
}

/** The files themselves, unless a wanted column has values that DuckDB would change in reading them. */
export async function exactPaths(
  engine: Engine,
  paths: readonly string[],
  schema: FileSchema,
  wanted: readonly Wanted[],
): Promise<ExactPaths> {
  const raw: number[] = [];
  for (const { index, type, isChosen } of wanted) {
    const { physical, type: plain } = at(schema.columns, index);
    const leaves = physical ? leavesOf(parseType(physical)).map((leaf) => leaf.type) : [];
    const mayBeCut = isChosen && (type === plain || /^(TIMESTAMP( WITH TIME ZONE)?|DATE)$/.test(type));
    const isRaw =
      leaves.some(isWideDecimal) ||
      (leaves.some(isMisread) &&
        !mayBeCut &&
        (await once(engine, index, paths, () => holdsNanoseconds(engine, paths, schema, index))));
    if (isRaw) raw.push(index);
  }
  if (raw.length === 0) return { paths, raw: new Set() };
  const how = { leavesIn: chunksOf(schema, raw) };
  const copies: string[] = [];
  for (const path of paths) {
    const copy = async (): Promise<string> => {
      const target = engine.scratchPath();
      await writeRawCopy(path, target, how);
      return target;
    };
    copies.push(await once(engine, raw, [path], copy));
  }
  return { paths: copies, raw: new Set(raw) };
}

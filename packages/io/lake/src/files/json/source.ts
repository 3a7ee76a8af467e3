import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Column } from '@cadastre/contract/columns';
import type { JsonLayout } from '@cadastre/contract/dialects';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier, literal, pathsLiteral } from '@cadastre/lake/query/quote';
import { contentOf, textOf } from '../text/content.ts';
import { fieldName } from '../text/typed-value.ts';
import type { Place } from './place.ts';
import { Structure } from './structure.ts';
import { MAX_RECORD_BYTES, tokenize } from './tokens.ts';

/** Reads a whole file for its structure. `isUtf8` is false if its text is not its bytes as they are. */
export async function structureOf(path: string, encoding?: string): Promise<{ structure: Structure; isUtf8: boolean }> {
  let difference = 0;
  async function* measured<T extends string | Uint8Array>(pieces: AsyncIterable<T>, sign: number): AsyncGenerator<T> {
    for await (const piece of pieces) {
      difference += sign * Buffer.byteLength(piece);
      yield piece;
    }
  }
  const structure = new Structure();
  const text = measured(textOf(measured(await contentOf(path), 1), path, encoding), -1);
  for await (const _ of tokenize(text, structure));
  structure.end();
  return { structure, isUtf8: difference === 0 && !encoding };
}

/** Copies a file as UTF-8, with one spelling for each key, and with quotes round the numbers that a double would round. */
export async function rewrite(path: string, root: Place, target: string, encoding?: string): Promise<string> {
  let written = '';
  const structure = new Structure(root, (text) => {
    written += text;
  });
  async function* text(): AsyncGenerator<string> {
    for await (const _ of tokenize(textOf(await contentOf(path), path, encoding), structure)) {
      yield written;
      written = '';
    }
  }
  await pipeline(text, createWriteStream(target));
  return target;
}

/** The `FROM` clause that reads some keys as some types. Nothing is left to DuckDB's own guesses. */
export function jsonSource(paths: readonly string[], layout: JsonLayout, keys: readonly Column[]): string {
  const columns = keys.map(({ name, type }) => `${identifier(name)}: ${literal(type)}`);
  const options = [
    `format = '${layout.format}', records = true, hive_partitioning = false`,
    `compression = '${layout.compressed && !layout.rewrite ? 'gzip' : 'uncompressed'}'`,
    `maximum_object_size = ${MAX_RECORD_BYTES}`,
    // DuckDB needs a column even to count records that have none.
    `columns = {${columns.length ? columns : `"no key": 'JSON'`}}`,
  ];
  const alias = keys.length ? `AS records(${keys.map((_, i) => fieldName(i))})` : '';
  return `FROM read_json(${pathsLiteral(paths)}, ${options.join(', ')}) ${alias}`;
}

/** The files themselves, or copies that DuckDB reads rightly. */
export async function readablePaths(
  engine: Engine,
  paths: readonly string[],
  layout: JsonLayout,
): Promise<readonly string[]> {
  if (!layout.rewrite) return paths;
  const copies: string[] = [];
  for (const path of paths) {
    const { structure } = await structureOf(path, layout.encoding);
    copies.push(await rewrite(path, structure.root, engine.scratchPath(), layout.encoding));
  }
  return copies;
}

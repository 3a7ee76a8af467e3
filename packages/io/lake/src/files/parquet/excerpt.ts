import { statSync } from 'node:fs';
import type { Column } from '@cadastre/contract/columns';
import type { FileSchema } from '@cadastre/contract/survey';
import type { Child } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { ANYTHING, type Predicate } from '@cadastre/cost/predicate';
import { pruner } from '@cadastre/cost/prune';
import type { Excerpt, Excerpter } from '@cadastre/storage/cache/excerpt';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import type { FileMetaData } from 'hyparquet';
import { type ChunkRange, chunkRanges } from './chunk-ranges.ts';
import { EXCERPT_HEAD, excerptFooter, isLacking, type Pages } from './excerpt-footer.ts';
import { parseWholeFooter } from './footer.ts';
import { footerOf, knownShape } from './parquet.ts';
import type { Shape } from './shape.ts';

/** What a query reads of a file. Its columns go by their places in the file. */
export interface Selection {
  readonly read: readonly number[];
  /** The table's columns whose bounds in the file may rule row groups out. */
  readonly tested: ReadonlyMap<number, Column>;
}

/** With none, the file is fetched whole. */
export type Selector = (file: { schema: FileSchema; fields: readonly Child[] }) => Selection | undefined;

/** Row groups are pruned as files are. */
function matchingGroups(metadata: FileMetaData, shape: Shape, { tested }: Selection, predicate: Predicate): number[] {
  const columns = [...tested].map(([index, { name }]) => ({ name, type: at(shape.columns, index).type }));
  const files = metadata.row_groups.map((group, i) => ({
    path: String(i),
    bytes: 0,
    rows: Number(group.num_rows),
    schema: 0,
    partition: [],
    stats: [...tested.keys()].map((index) => at(shape.readers, index)([group])),
  }));
  const table = { partitionKey: [], columns: [...tested.values()], schemas: [{ columns }] };
  return pruner(table, predicate, 'statistics')(files).map(({ path }) => Number(path));
}

function pagesOf({ start, data }: ChunkRange, places: ReadonlyMap<number, number>): Pages | undefined {
  const place = places.get(start);
  return place === undefined ? undefined : { data: place + data - start, dictionary: data > start ? place : undefined };
}

/** A function of its own, so that an excerpt keeps no footer in memory. */
function tailFor(groups: readonly number[], bytes: number): Excerpt['tail'] {
  return (footer, places) => {
    const metadata = parseWholeFooter(footer);
    const ranges = chunkRanges(metadata, bytes - footer.length);
    const kept = groups.map((index) => ({
      index,
      rows: Number(at(metadata.row_groups, index).num_rows),
      chunks: at(ranges, index).map((chunk) => pagesOf(chunk, places)),
    }));
    return excerptFooter(footer, kept);
  };
}

function excerptOf(footer: Buffer, bytes: number, select: Selector, predicate: Predicate): Excerpt | undefined {
  const metadata = parseWholeFooter(footer);
  const { schema, shape } = knownShape(metadata);
  const selection = select({ schema, fields: shape.fields });
  if (!selection || metadata.row_groups.some(({ columns }) => columns.length !== shape.chunks.length)) return undefined;
  const [read, all] = [new Set(selection.read), chunkRanges(metadata, bytes - footer.length)];
  const groups = matchingGroups(metadata, shape, selection, predicate);
  const ranges = groups.flatMap((group) => at(all, group).filter((_, i) => read.has(at(shape.chunks, i).column)));
  return {
    ranges: ranges.sort((a, b) => a.start - b.start),
    variant: `row groups ${groups}`,
    head: EXCERPT_HEAD,
    tail: tailFor(groups, bytes),
  };
}

/**
 * Cuts Parquet files down to some columns, and to the row groups that can match a predicate. An excerpt has its file's
 * schema, so that it is read by the same SQL. Its rows keep their numbers only if there is no predicate.
 */
export function parquetExcerpter(select: Selector, predicate: Predicate = ANYTHING): Excerpter {
  return {
    footerOf: (reader, bytes) => footerOf(reader, { path: '', bytes }),
    excerptOf(footer, bytes) {
      try {
        return excerptOf(footer, bytes, select, predicate);
      } catch {
        // DuckDB may still read a file whose footer is odd, and otherwise says what is wrong with it.
        return undefined;
      }
    },
  };
}

/** The places of the columns whose chunks an excerpt, or a whole file, has. */
export async function columnsHeldBy(path: string): Promise<number[]> {
  const metadata = parseWholeFooter(await footerOf(new DiskStorage(''), { path, bytes: statSync(path).size }));
  const { chunks } = knownShape(metadata).shape;
  const own = metadata.row_groups[0]?.columns ?? [];
  return [...new Set(own.flatMap((chunk, i) => (isLacking(chunk) ? [] : at(chunks, i).column)))];
}

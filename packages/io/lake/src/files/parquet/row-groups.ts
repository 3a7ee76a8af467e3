import type { ColumnStats, FileSchema } from '@cadastre/contract/survey';
import type { Child } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { messageOf, StorageError } from '@cadastre/core/errors';
import type { FileLayoutSpec } from '@cadastre/cost/layout';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { joinPath, shortPath } from '@cadastre/system/paths';
import { z } from 'zod';
import { LAYOUT_KEY } from '../reading.ts';
import { parseWholeFooter } from './footer.ts';
import { footerOf, knownShape, noted } from './parquet.ts';

/** A column within a row group. A nested column's chunks are added up. */
export interface ColumnChunks {
  readonly stats: ColumnStats | null;
  /** Encoded, and before compression. */
  bytes: number;
  /** With those of lists, there may be more than there are rows. */
  values: number;
  hasBloomFilter: boolean;
}

export interface RowGroupFacts {
  readonly rows: number;
  readonly columns: readonly ColumnChunks[];
}

/** What a footer says of how its file is laid out, which a survey does not keep. */
export interface FileStructure {
  readonly schema: FileSchema;
  readonly fields: readonly Child[];
  readonly groups: readonly RowGroupFacts[];
  readonly hasInt96: boolean;
  /** What Cadastre wrote it with. */
  readonly layout?: FileLayoutSpec;
}

const [names, rows] = [z.array(z.string()).optional(), z.int().optional()];
const layoutSchema = z.object({ orderBy: names, rowGroupRows: rows, fileRows: rows, bloomFilters: names });

/** For a file that a survey has just read, so that any failure is storage's. */
export async function readStructure(storage: Storage, file: StoredFile): Promise<FileStructure> {
  try {
    const metadata = parseWholeFooter(await footerOf(storage, file));
    const { schema, shape } = knownShape(metadata);
    const groups = metadata.row_groups.map((group) => {
      const empty = { bytes: 0, values: 0, hasBloomFilter: false };
      const columns = shape.readers.map((read): ColumnChunks => ({ stats: read([group]), ...empty }));
      for (const [i, { meta_data: chunk }] of group.columns.entries()) {
        const column = at(columns, at(shape.chunks, i).column);
        column.bytes += Number(chunk?.total_uncompressed_size ?? 0);
        column.values += Number(chunk?.num_values ?? 0);
        column.hasBloomFilter ||= Boolean(chunk?.bloom_filter_offset);
      }
      return { rows: Number(group.num_rows), columns };
    });
    const layout = layoutSchema.safeParse(JSON.parse(noted(metadata, LAYOUT_KEY) ?? 'null')).data;
    const hasInt96 = metadata.schema.some(({ type }) => type === 'INT96');
    return { schema, fields: shape.fields, groups, hasInt96, layout };
  } catch (error) {
    if (error instanceof StorageError) throw error;
    throw new StorageError(`${shortPath(joinPath(storage.location, file.path))} cannot be read: ${messageOf(error)}.`);
  }
}

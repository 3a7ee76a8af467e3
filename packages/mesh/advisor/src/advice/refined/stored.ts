import { type Column, findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { ColumnStats, FileRecord, Survey } from '@cadastre/contract/survey';
import { leavesOf, parseType } from '@cadastre/contract/type-tree';
import { at, distinct, sum } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { FileLayoutSpec } from '@cadastre/cost/layout';
import { CELLS, type Reading, type ReadQuery, readingOf } from '@cadastre/cost/layouts/reading';
import { keepsOrder, pruner } from '@cadastre/cost/prune';
import { located } from '@cadastre/lake/files/locate';
import { type ColumnChunks, type FileStructure, readStructure } from '@cadastre/lake/files/parquet/row-groups';
import { finderIn, identified } from '@cadastre/lake/query/mapped/fields';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { formatsOf } from '@cadastre/lake/tables/formats';
import pMap from 'p-map';

/** A compressed text file is taken to have at least this many bytes for each value. */
const LEAST_TEXT_BYTES = 5;

/** What decoding a column of a row group costs. */
const cellsIn = ({ bytes, values }: ColumnChunks): number => bytes * CELLS.byte + values * CELLS.value;

export const chunksOf = (columns: readonly Column[]): number =>
  sum(columns, ({ type }) => leavesOf(parseType(type)).length);

/** A row group in the form that `prune` takes. Its lists follow the columns that were asked for. */
interface RowGroup extends FileRecord {
  /** `undefined` for a column that the file does not hold. */
  readonly cells: readonly (number | undefined)[];
  readonly bloomFilters: readonly boolean[];
}

interface StoredFile {
  readonly groups: readonly RowGroup[];
  readonly footerChunks: number;
  readonly layout?: FileLayoutSpec;
}

function placesIn({ schema, fields }: FileStructure, { mapping, partitionKey }: Survey, columns: readonly Column[]) {
  const find = mapping && finderIn(identified(fields, mapping), mapping.by);
  return columns.map(({ name }): number => {
    if (partitionKey.includes(name)) return -1;
    const field = mapping && findColumn(mapping.fields, name);
    return find && field ? find(field) : indexOfColumn(schema.columns, name);
  });
}

function storedFile(
  file: FileRecord,
  structure: FileStructure,
  survey: Survey,
  columns: readonly Column[],
): StoredFile {
  const { schema, layout } = structure;
  const places = placesIn(structure, survey, columns);
  const groups = structure.groups.map(({ rows, columns: own }): RowGroup => {
    const chunks = places.map((place) => own[place]);
    const stats = chunks.map((chunk, i): ColumnStats | null =>
      chunk && keepsOrder(at(schema.columns, at(places, i)).type, at(columns, i).type) ? chunk.stats : null,
    );
    const [cells, bloomFilters] = [
      chunks.map((one) => one && cellsIn(one)),
      chunks.map((one) => Boolean(one?.hasBloomFilter)),
    ];
    return { path: file.path, bytes: 0, schema: 0, partition: [], rows, stats, cells, bloomFilters };
  });
  return { groups, footerChunks: groups.length * chunksOf(schema.columns), layout };
}

/** A table's real files and row groups, as their footers have them. */
export class StoredLayout {
  private constructor(
    private readonly survey: Survey,
    private readonly columns: readonly Column[],
    /** Empty for a table of text files. */
    private readonly files: ReadonlyMap<string, StoredFile>,
  ) {}

  /** `columns` are those that the queries read. */
  static async read({ storage, survey }: Surveyed, columns: readonly Column[]): Promise<StoredLayout> {
    const files = formatsOf(survey).file.isText ? [] : await fileIndexOf(survey).all();
    const readOne = async (file: FileRecord): Promise<[string, StoredFile]> => {
      const structure = await readStructure(...(await located(storage, file)));
      return [file.path, storedFile(file, structure, survey, columns)];
    };
    return new StoredLayout(survey, columns, new Map(await pMap(files, readOne, { concurrency: storage.concurrency })));
  }

  /** What Cadastre wrote the files with, as far as it wrote any and they agree. */
  get layout(): FileLayoutSpec | undefined {
    const noted = distinct([...this.files.values()].flatMap(({ layout }) => layout ?? []));
    return noted.length === 1 ? noted[0] : undefined;
  }

  async reading(query: ReadQuery): Promise<Reading> {
    const { survey, columns } = this;
    const index = fileIndexOf(survey);
    const opened = await index.matching(query.predicate, 'statistics');
    const footers = opened.flatMap(({ path }) => this.files.get(path) ?? []);
    const all = footers.flatMap((file) => file.groups);
    const groups = pruner({ partitionKey: [], columns, schemas: [{ columns }] }, query.predicate, 'statistics')(all);
    const reading = readingOf(query, {
      tableFiles: index.count,
      files: opened.length,
      footerGroups: all.length,
      footerChunks: sum(footers, ({ footerChunks }) => footerChunks),
      rowGroups: groups.length,
      rows: sum(groups, ({ rows }) => rows),
      cellsOf: (name) => {
        const place = indexOfColumn(columns, name);
        return sum(groups, ({ cells }) => (cells[place] === undefined ? 0 : cells[place] + CELLS.readChunk));
      },
      bloomFiltersOf: (name) => {
        const place = indexOfColumn(columns, name);
        return sum(groups, ({ bloomFilters }) => Number(bloomFilters[place] ?? 0));
      },
    });
    if (!formatsOf(survey).file.isText) return reading;
    const text = sum(opened, ({ bytes, rows }) => Math.max(bytes, rows * survey.columns.length * LEAST_TEXT_BYTES));
    return { ...reading, cells: reading.cells + text * CELLS.textByte, rows: sum(opened, ({ rows }) => rows) };
  }
}

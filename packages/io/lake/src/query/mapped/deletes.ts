import { appendFileSync } from 'node:fs';
import type { FileRecord } from '@cadastre/contract/survey';
import type { ColumnMapping, DeleteFile, NamedFile, TableField } from '@cadastre/contract/table-metadata';
import { at, groupBy } from '@cadastre/core/collections';
import type { Storage } from '@cadastre/storage/storage';
import pMap from 'p-map';
import type { Engine } from '../engine.ts';
import { literal, pathLiteral } from '../quote.ts';
import { FILE_INDEX, perFile, type Select, unionAll } from '../select.ts';
import { groupBySchema, reading, scanFields } from './scan.ts';

/** What the deletes of a table's files are read with. */
export interface DeleteSource {
  readonly storage: Storage;
  readonly mapping: ColumnMapping;
  readonly deleteFiles: readonly DeleteFile[];
}

export type WithDeletes = NamedFile & Pick<FileRecord, 'deletes'>;

const POSITION_FIELDS: readonly TableField[] = [
  { name: 'file_path', type: 'VARCHAR' },
  { name: 'pos', type: 'BIGINT' },
];

/** Few enough that their text stays far below the longest string. */
const POSITIONS_AT_ONCE = 1_000_000;

/** A `SELECT` of `file_path` and `pos` in files of position deletes, with `source` for the place of each row's file. */
export async function positionDeletes(
  engine: Engine,
  source: DeleteSource,
  places: readonly number[],
): Promise<string> {
  const files = places.map((place) => ({ ...at(source.deleteFiles, place), place }));
  const selects: Select[] = [];
  for (const group of await groupBySchema(engine, source.storage, { by: 'name', fields: POSITION_FIELDS }, files)) {
    const { from, values } = await scanFields(engine, group, 'name', POSITION_FIELDS);
    selects.push({
      from,
      values: [
        ...values,
        perFile(
          group.files.map(({ place }) => String(place)),
          'INTEGER',
        ),
      ],
    });
  }
  return unionAll([...POSITION_FIELDS, { name: 'source', type: 'INTEGER' }], selects);
}

async function vectorRows(engine: Engine, source: DeleteSource, files: readonly WithDeletes[]): Promise<string[]> {
  const vectors = files.flatMap((file, i) => (file.deletes?.vector ? { file, i, vector: file.deletes.vector } : []));
  if (vectors.length === 0) return [];
  const { deletedPositions } = await import('./deletion-vector.ts');
  const path = engine.queryFile();
  appendFileSync(path, 'file,position\n');
  const write = async ({ file, i, vector }: (typeof vectors)[number]): Promise<void> => {
    const positions = await reading(file, () => deletedPositions(source.storage, vector, source.deleteFiles));
    for (let start = 0; start < positions.length; start += POSITIONS_AT_ONCE)
      appendFileSync(path, `${i},${positions.subarray(start, start + POSITIONS_AT_ONCE).join(`\n${i},`)}\n`);
  };
  await pMap(vectors, write, { concurrency: source.storage.concurrency });
  const options = `header = true, auto_detect = false, hive_partitioning = false, columns = {file: 'BIGINT', position: 'BIGINT'}`;
  return [`FROM read_csv(${pathLiteral(path)}, ${options})`];
}

async function positionRows(engine: Engine, source: DeleteSource, files: readonly WithDeletes[]): Promise<string[]> {
  const named = files.flatMap(({ deletes }, i) => (deletes?.positions ? { ...deletes.positions, i } : []));
  if (named.length === 0) return [];
  const rows = await positionDeletes(engine, source, [...new Set(named.flatMap((one) => one.files))]);
  const pairs = named.flatMap(({ uri, i, files: places }) =>
    places.map((place) => `(${literal(uri)}, ${place}, ${i})`),
  );
  return [
    `SELECT CAST(file AS BIGINT), pos FROM (${rows}) JOIN (VALUES ${pairs}) named(file_path, source, file) USING (file_path, source)`,
  ];
}

/** A `SELECT` of the deleted rows of some files, each as its file's place among them and its position there. */
export async function deletedRows(
  engine: Engine,
  source: DeleteSource,
  files: readonly WithDeletes[],
): Promise<string | undefined> {
  const parts = [...(await vectorRows(engine, source, files)), ...(await positionRows(engine, source, files))];
  return parts.length ? parts.map((part) => `(${part})`).join(' UNION ALL ') : undefined;
}

/** A field that equality deletes compare is a leaf, perhaps inside structs that have only it. */
const leafSql = ({ children }: TableField, value: string): string =>
  children?.[0] ? leafSql(children[0], `struct_extract_at(${value}, 1)`) : value;

/** Equality deletes that compare the same fields, and that all hold in one partition each or in every one. */
export interface EqualityDeletes {
  readonly fields: readonly TableField[];
  /** The join that leaves out the rows that they match, given SQL for the fields and an alias of its own. */
  join(values: readonly string[], alias: string): string;
}

/** The equality deletes that may match rows of some files. */
export async function equalityDeletes(
  engine: Engine,
  source: DeleteSource,
  files: readonly WithDeletes[],
): Promise<EqualityDeletes[]> {
  const scopes = files.flatMap(({ deletes }) => deletes?.equality ?? []);
  if (scopes.length === 0) return [];
  const oldest = new Map<number | undefined, number>();
  for (const { partition, sequence } of scopes)
    for (const key of [partition, undefined]) oldest.set(key, Math.min(sequence, oldest.get(key) ?? Infinity));
  const later = source.deleteFiles.flatMap(({ equality, ...file }) =>
    equality && equality.sequence > (oldest.get(equality.partition) ?? Infinity) ? { ...file, ...equality } : [],
  );
  const numbers = (some: readonly ({ sequence: number; partition?: number } | undefined)[]): string[] =>
    (['sequence', 'partition'] as const).map((key) =>
      perFile(
        some.map((one) => String(one?.[key] ?? -1)),
        'BIGINT',
      ),
    );
  const [sequence, partition] = numbers(files.map(({ deletes }) => deletes?.equality));

  const all: EqualityDeletes[] = [];
  for (const same of groupBy(later, (one) => JSON.stringify([one.fields, one.partition === undefined])).values()) {
    const [{ fields, partition: own }] = same;
    const selects: Select[] = [];
    for (const group of await groupBySchema(engine, source.storage, source.mapping, same)) {
      const { from, values } = await scanFields(engine, group, 'id', fields);
      selects.push({
        from,
        values: [...numbers(group.files), ...values.map((value, i) => leafSql(at(fields, i), value))],
      });
    }
    const keys = fields.map((_, i) => `key_${i}`);
    const rows = unionAll(
      ['sequence', 'part', ...keys].map((name) => ({ name, type: '' })),
      selects,
    );
    // One row for each key keeps a key that was deleted many times from being compared as often.
    const latest = `SELECT max(sequence) AS sequence, part, ${keys} FROM (${rows}) GROUP BY ALL`;
    const join: EqualityDeletes['join'] = (values, alias) => {
      const conditions = [
        ...values.map((value, i) => `(${leafSql(at(fields, i), value)}) IS NOT DISTINCT FROM ${alias}.key_${i}`),
        ...(own === undefined ? [] : [`${partition} = ${alias}.part`]),
        `${sequence} < ${alias}.sequence`,
      ];
      return `ANTI JOIN (${latest}) ${alias} ON ${conditions.join(' AND ')}`;
    };
    all.push({ fields, join });
  }
  return all;
}

export function positionJoin(rows: string): string {
  return `ANTI JOIN (${rows}) deleted(file, position) ON CAST(${FILE_INDEX} AS BIGINT) = deleted.file AND file_row_number = deleted.position`;
}

import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { groupBy } from '@cadastre/core/collections';
import { jsonText } from '@cadastre/core/json';
import { withEngine } from '@cadastre/lake/query/engine';
import { identifier, literal } from '@cadastre/lake/query/quote';
import avro from 'avsc';
import { framedBitmap } from './deletion-vector.ts';

export interface Field {
  readonly id: number;
  readonly name: string;
  readonly type: unknown;
  readonly [more: string]: unknown;
}

/** A partition field, with the Avro type of its values. */
export type Partition = readonly [source: number, transform: string, type: unknown];

export interface IcebergFile {
  /** Below the table, or a whole URI for a file that is not written. */
  readonly path: string;
  readonly select?: string;
  /** DuckDB's `FIELD_IDS`. By default columns have the ids of the fields with their names, and with `null` none. */
  readonly ids?: string | null;
  readonly spec?: number;
  readonly partition?: readonly unknown[];
  readonly sequence?: number;
  readonly deletes?: 'positions' | readonly number[];
  /** A deletion vector's data file and positions. */
  readonly vector?: readonly [path: string, positions: readonly number[]];
  /** Fields of the manifest's `data_file`, in place of the measured ones. */
  readonly entry?: object;
}

export interface IcebergTable {
  readonly fields: readonly Field[];
  /** The last is the default. */
  readonly specs?: readonly (readonly Partition[])[];
  readonly files: readonly IcebergFile[];
  /** Where the metadata says that the table is. */
  readonly location?: string;
  /** The metadata file's name. */
  readonly name?: string;
  readonly metadata?: object;
}

const record = (name: string, fields: Record<string, unknown>) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([key, type]) => ({
    name: key,
    type,
    ...(Array.isArray(type) && { default: null }),
  })),
});
const optional = (type: unknown): unknown[] => ['null', type];
const byField = (name: string, value: string) =>
  optional({ type: 'array', items: record(name, { key: 'int', value }) });

const entrySchema = (spec: readonly Partition[]) =>
  record('manifest_entry', {
    status: 'int',
    sequence_number: optional('long'),
    data_file: record('r2', {
      content: 'int',
      file_path: 'string',
      file_format: 'string',
      partition: record('r102', Object.fromEntries(spec.map(([, , type], i) => [`f${i}`, optional(type)]))),
      record_count: 'long',
      file_size_in_bytes: 'long',
      null_value_counts: byField('nulls', 'long'),
      lower_bounds: byField('lower', 'bytes'),
      upper_bounds: byField('upper', 'bytes'),
      equality_ids: optional({ type: 'array', items: 'int' }),
      referenced_data_file: optional('string'),
      content_offset: optional('long'),
      content_size_in_bytes: optional('long'),
    }),
  });

const LIST_SCHEMA = record('manifest_file', {
  manifest_path: 'string',
  partition_spec_id: 'int',
  sequence_number: 'long',
  added_files_count: 'int',
  existing_files_count: 'int',
});

async function writeAvro(path: string, schema: object, records: readonly object[]): Promise<void> {
  const encoder = new avro.streams.BlockEncoder(schema as avro.Schema, { codec: 'deflate' });
  const bytes = buffer(encoder);
  for (const one of records) encoder.write(one);
  encoder.end();
  writeFileSync(path, await bytes);
}

/**
 * Writes a snapshot from the specification, for what no writer at hand makes: equality deletes, deletion vectors, defaults and
 * faults. Files that are there already are kept, so a later commit is the same call with more files and another name.
 */
export async function writeIceberg(root: string, table: IcebergTable): Promise<object> {
  const { fields, specs = [[]], location = 's3://elsewhere/t', name = 'v1.metadata.json' } = table;
  const uriOf = (path: string): string => (/^(\w+:|\/)/.test(path) ? path : `${location}/${path}`);
  mkdirSync(join(root, 'metadata'), { recursive: true });
  const entries = await withEngine(async (engine) => {
    const all = [];
    for (const {
      path,
      select,
      ids,
      spec = specs.length - 1,
      partition = [],
      sequence = 1,
      deletes,
      vector,
      entry,
    } of table.files) {
      const file = join(root, path);
      const isNew = !existsSync(file);
      if (isNew && (select || vector)) mkdirSync(dirname(file), { recursive: true });
      if (isNew && select) {
        const names = (await engine.texts(`DESCRIBE ${select}`)).map(([column]) => column);
        const own = fields
          .filter((field) => names.includes(field.name))
          .map((field) => `${identifier(field.name)}: ${field.id}`);
        const given = ids === undefined && own.length ? `{${own}}` : ids;
        await engine.run(`COPY (${select}) TO ${literal(file)} (FORMAT parquet${given ? `, FIELD_IDS ${given}` : ''})`);
      }
      const blob = vector && framedBitmap(vector[1]);
      if (isNew && blob) writeFileSync(file, Buffer.concat([Buffer.from('PFA1'), blob]));
      const [[rows] = []] = select ? await engine.texts(`SELECT count(*) FROM (${select})`) : [];
      const data_file = {
        content: Array.isArray(deletes) ? 2 : Number(Boolean(deletes ?? vector)),
        file_path: uriOf(path),
        file_format: vector ? 'PUFFIN' : 'PARQUET',
        partition: Object.fromEntries(partition.map((value, i) => [`f${i}`, value])),
        record_count: vector?.[1].length ?? Number(rows ?? 1),
        file_size_in_bytes: statSync(file, { throwIfNoEntry: false })?.size ?? 1,
        ...(Array.isArray(deletes) && { equality_ids: deletes }),
        ...(vector && {
          referenced_data_file: uriOf(vector[0]),
          content_offset: 4,
          content_size_in_bytes: blob?.length,
        }),
        ...entry,
      };
      all.push({ spec, sequence, data_file });
    }
    return all;
  });
  const manifests = [];
  for (const [key, same] of groupBy(entries, (one) => `${one.spec}-${Number(one.data_file.content > 0)}`)) {
    const [path, { spec }] = [`metadata/${name}-${key}.avro`, same[0]];
    const latest = Math.max(...same.map(({ sequence }) => sequence));
    // The newest files inherit their sequence number, as a writer's do.
    const records = same.map(({ sequence, data_file }) =>
      sequence === latest ? { status: 1, data_file } : { status: 0, sequence_number: sequence, data_file },
    );
    await writeAvro(join(root, path), entrySchema(specs[spec] ?? []), records);
    const counts = { added_files_count: same.length, existing_files_count: 0 };
    manifests.push({ manifest_path: uriOf(path), partition_spec_id: spec, sequence_number: latest, ...counts });
  }
  const list = `metadata/snap-${name}.avro`;
  await writeAvro(join(root, list), LIST_SCHEMA, manifests);
  const metadata = {
    'format-version': 3,
    location,
    'current-schema-id': 0,
    schemas: [{ 'schema-id': 0, fields }],
    'default-spec-id': specs.length - 1,
    'partition-specs': specs.map((spec, id) => ({
      'spec-id': id,
      fields: spec.map(([source, transform]) => ({ 'source-id': source, transform })),
    })),
    // These two differ only past a double's digits.
    'current-snapshot-id': 2n ** 62n + 1n,
    snapshots: [{ 'snapshot-id': 2n ** 62n }, { 'snapshot-id': 2n ** 62n + 1n, 'manifest-list': uriOf(list) }],
    ...table.metadata,
  };
  writeFileSync(join(root, 'metadata', name), jsonText(metadata));
  return metadata;
}

/** The Avro schemas of manifests and manifest lists, with the field ids that Iceberg's specification gives them. */

const field = (id: number, name: string, type: unknown) => ({ name, type, 'field-id': id });
const optional = (id: number, name: string, type: unknown) => ({ ...field(id, name, ['null', type]), default: null });
const record = (name: string, fields: readonly object[]) => ({ type: 'record', name, fields });

function byColumn(id: number, name: string, keyId: number, valueType: string) {
  const pair = record(`k${keyId}_v${keyId + 1}`, [field(keyId, 'key', 'int'), field(keyId + 1, 'value', valueType)]);
  return optional(id, name, { type: 'array', logicalType: 'map', items: pair });
}

/** A partition field's name in a manifest, since Avro takes few of the names that a column can have. */
export const avroName = (id: number): string => `p${id}`;

export function manifestSchema(partition: readonly { readonly id: number; readonly type: unknown }[]): object {
  const values = partition.map(({ id, type }) => optional(id, avroName(id), type));
  const file = record('r2', [
    field(134, 'content', 'int'),
    field(100, 'file_path', 'string'),
    field(101, 'file_format', 'string'),
    field(102, 'partition', record('r102', values)),
    field(103, 'record_count', 'long'),
    field(104, 'file_size_in_bytes', 'long'),
    byColumn(109, 'value_counts', 119, 'long'),
    byColumn(110, 'null_value_counts', 121, 'long'),
    byColumn(125, 'lower_bounds', 126, 'bytes'),
    byColumn(128, 'upper_bounds', 129, 'bytes'),
  ]);
  return record('manifest_entry', [
    field(0, 'status', 'int'),
    optional(1, 'snapshot_id', 'long'),
    optional(3, 'sequence_number', 'long'),
    optional(4, 'file_sequence_number', 'long'),
    field(2, 'data_file', file),
  ]);
}

const SUMMARY = record('r508', [
  field(509, 'contains_null', 'boolean'),
  optional(518, 'contains_nan', 'boolean'),
  optional(510, 'lower_bound', 'bytes'),
  optional(511, 'upper_bound', 'bytes'),
]);

export function manifestListSchema(formatVersion: number): object {
  return record('manifest_file', [
    field(500, 'manifest_path', 'string'),
    field(501, 'manifest_length', 'long'),
    field(502, 'partition_spec_id', 'int'),
    field(517, 'content', 'int'),
    field(515, 'sequence_number', 'long'),
    field(516, 'min_sequence_number', 'long'),
    field(503, 'added_snapshot_id', 'long'),
    field(504, 'added_files_count', 'int'),
    field(505, 'existing_files_count', 'int'),
    field(506, 'deleted_files_count', 'int'),
    field(512, 'added_rows_count', 'long'),
    field(513, 'existing_rows_count', 'long'),
    field(514, 'deleted_rows_count', 'long'),
    optional(507, 'partitions', { type: 'array', items: SUMMARY, 'element-id': 508 }),
    ...(formatVersion >= 3 ? [optional(520, 'first_row_id', 'long')] : []),
  ]);
}

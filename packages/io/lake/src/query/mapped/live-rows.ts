import { kindOf } from '@cadastre/contract/columns';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import type { TableField } from '@cadastre/contract/table-metadata';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import type { Engine } from '../engine.ts';
import { perFile } from '../select.ts';
import { type DeleteSource, deletedRows, equalityDeletes, positionJoin, type WithDeletes } from './deletes.ts';
import { finderIn } from './fields.ts';
import { type Alike, type FieldScan, groupBySchema, scanFields, type WantedField } from './scan.ts';

export type MappedTable = DeleteSource & Pick<Survey, 'partitionKey' | 'partialKey'>;
export type MappedFile = WithDeletes & Pick<FileRecord, 'partition' | 'partial'>;

/** Sorts files into those that one `read_parquet` can take. Only the files that have deletes pay for a join. */
export function groupsOfFiles<F extends MappedFile>(
  engine: Engine,
  table: MappedTable,
  files: readonly F[],
): Promise<Alike<F>[]> {
  return groupBySchema(engine, table.storage, table.mapping, files, ({ deletes, partial = {} }) =>
    String([Boolean(deletes?.vector ?? deletes?.positions), Boolean(deletes?.equality), Object.keys(partial)]),
  );
}

/** Each file's value of a field, if they are partitioned by it. Such files need not hold the field themselves. */
export function partitionValues(table: MappedTable, group: Alike<MappedFile>, field: TableField): Value[] | undefined {
  // A partition value does not keep the sign of a zero.
  if (kindOf(field.type) === 'float' && finderIn(group.fields, table.mapping.by)(field) >= 0) return undefined;
  const isOwn = table.mapping.fields.some(({ id, name }) => id === field.id && name === field.name);
  const [shared, own = -1] = [table.partitionKey.indexOf(field.name), table.partialKey?.indexOf(field.name)];
  const values = group.files.map(({ partition, partial }) => (shared < 0 ? partial?.[own] : partition[shared]));
  return isOwn && values[0] !== undefined ? (values as Value[]) : undefined;
}

/** Reads some fields from a group of files, without their deleted rows. */
export async function scanLiveRows(
  engine: Engine,
  table: MappedTable,
  group: Alike<MappedFile>,
  fields: readonly WantedField[],
): Promise<FieldScan> {
  const equalities = await equalityDeletes(engine, table, group.files);
  const compared = equalities.flatMap((one) => one.fields);
  const scan = await scanFields(engine, group, table.mapping.by, [...fields, ...compared]);
  const keys = compared.map((field, i) => {
    const values = partitionValues(table, group, field);
    return values ? perFile(values, field.type) : at(scan.values, fields.length + i);
  });
  const deleted = await deletedRows(engine, table, group.files);
  const joins = equalities.map((one, i) => one.join(keys.splice(0, one.fields.length), `equal_${i}`));
  return {
    from: [scan.from, ...(deleted ? [positionJoin(deleted)] : []), ...joins].join(' '),
    values: scan.values.slice(0, fields.length),
  };
}

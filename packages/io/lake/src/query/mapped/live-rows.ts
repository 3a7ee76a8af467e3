import { type Column, kindOf } from '@cadastre/contract/columns';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import type { TableField } from '@cadastre/contract/table-metadata';
import type { Value } from '@cadastre/contract/values';
import { at, distinct, groupBy } from '@cadastre/core/collections';
import type { Predicate } from '@cadastre/cost/predicate';
import { parquetExcerpter, type Selector } from '@cadastre/lake/files/parquet/excerpt';
import type { Engine } from '../engine.ts';
import { perFile } from '../select.ts';
import { type DeleteSource, deletedRows, equalityDeletes, positionJoin, type WithDeletes } from './deletes.ts';
import { finderIn, identified } from './fields.ts';
import { type Alike, type FieldScan, groupBySchema, scanFields, type WantedField } from './scan.ts';

export type MappedTable = DeleteSource & Pick<Survey, 'partitionKey' | 'partialKey'>;
export type MappedFile = WithDeletes & Pick<FileRecord, 'partition' | 'partial'>;

/** What is read of a table's files, besides the fields that equality deletes compare. A remote file may lack the rest. */
export interface FieldDemand {
  readonly read: readonly TableField[];
  /** The columns whose bounds may rule row groups out, each with its field. */
  readonly tested?: readonly (readonly [TableField, Column])[];
  readonly predicate?: Predicate;
}

/** Deletes by position need every row before a row to tell its number. */
const hasPositions = ({ deletes }: MappedFile): boolean => Boolean(deletes?.vector ?? deletes?.positions);

function selectorOf({ mapping, deleteFiles }: MappedTable, { read, tested = [] }: FieldDemand): Selector {
  const compared = distinct(deleteFiles.flatMap(({ equality }) => equality?.fields ?? []));
  return ({ fields }) => {
    const find = finderIn(identified(fields, mapping), mapping.by);
    return {
      read: [...read, ...compared].map(find),
      tested: new Map(tested.map(([field, column]) => [find(field), column] as const).filter(([index]) => index >= 0)),
    };
  };
}

/** Sorts files into those that one `read_parquet` can take. Only the files that have deletes pay for a join. */
export async function groupsOfFiles<F extends MappedFile>(
  engine: Engine,
  table: MappedTable,
  files: readonly F[],
  demand: FieldDemand = { read: [] },
): Promise<Alike<F>[]> {
  const keyOf = ({ deletes, partial = {} }: F): string => String([Boolean(deletes?.equality), Object.keys(partial)]);
  const groups: Alike<F>[][] = [];
  for (const [isByPosition, own] of groupBy(files, hasPositions)) {
    const excerpter = parquetExcerpter(selectorOf(table, demand), isByPosition ? undefined : demand.predicate);
    groups.push(await groupBySchema(engine, table.storage, table.mapping, own, keyOf, excerpter));
  }
  return groups.flat();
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

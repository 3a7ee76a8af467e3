import type { FileRecord } from '@cadastre/contract/survey';
import { compareScalars, type Scalar } from '@cadastre/contract/values';
import { at, distinct, memoized, sum } from '@cadastre/core/collections';
import { compareText, fold } from '@cadastre/core/text';
import { fullPath } from '@cadastre/lake/files/locate';
import { avroWriter } from '@cadastre/lake/tables/iceberg/avro';
import { digestOf } from './ids.ts';
import { avroName, manifestSchema } from './manifest-schemas.ts';
import type { MemberPlan } from './plan.ts';
import type { SchemaField } from './schema.ts';
import { uriOf } from './uri.ts';
import { boundBytes, type Codec, codecOf, type Literal } from './values.ts';

/** A query of one partition reads the list of manifests and then one of them, so neither should be long. */
const FILES_IN_MANIFEST = { usual: 128, most: 512 };
const ADDED = 1;

/** A partition spec as a table's metadata has it. */
export interface PartitionSpec {
  readonly 'spec-id': number;
  readonly fields: readonly {
    readonly name: string;
    readonly transform: string;
    readonly 'source-id': number;
    readonly 'field-id': number;
  }[];
}

export interface Manifest {
  readonly content: Buffer;
  readonly files: number;
  readonly rows: number;
  /** A summary of each partition field, for the manifest list. */
  readonly partitions: readonly object[];
}

interface Placed {
  readonly file: FileRecord;
  readonly values: readonly (Literal | null)[];
}

const scalarOf = (value: Literal): Scalar => (typeof value === 'boolean' ? Number(value) : value);

function compareLiterals(a: Literal | null, b: Literal | null): number {
  return a === null || b === null ? Number(a === null) - Number(b === null) : compareScalars(scalarOf(a), scalarOf(b));
}

function byPartition(a: Placed, b: Placed): number {
  const order = a.values.reduce<number>((found, value, i) => found || compareLiterals(value, at(b.values, i)), 0);
  return order || compareText(a.file.path, b.file.path);
}

/** A group ends at a file that its path's hash picks, so a file that comes or goes changes no group but its own. */
function* groupsOf(sorted: readonly Placed[]): Generator<Placed[]> {
  let group: Placed[] = [];
  for (const one of sorted) {
    const isPicked = digestOf(one.file.path).readUInt32BE() % FILES_IN_MANIFEST.usual === 0;
    if (group.push(one) < FILES_IN_MANIFEST.most && !isPicked) continue;
    yield group;
    group = [];
  }
  if (group.length > 0) yield group;
}

function summaryOf(codec: Codec, values: readonly (Literal | null)[]): object {
  const ordered = values.filter((one): one is Literal => one !== null && !Number.isNaN(one)).sort(compareLiterals);
  return {
    contains_null: values.includes(null),
    contains_nan: values.includes(Number.NaN),
    lower_bound: boundBytes(codec, ordered[0], 'lower'),
    upper_bound: boundBytes(codec, ordered.at(-1), 'upper'),
  };
}

/** A column whose statistics a file's record has, at `index`. */
interface Measured {
  readonly field: SchemaField;
  readonly index: number;
  readonly codec?: Codec;
}

function metricsOf({ rows, stats }: FileRecord, columns: readonly Measured[]): object {
  const [values, nulls, lower, upper]: [object[], object[], object[], object[]] = [[], [], [], []];
  for (const { field, index, codec } of columns) {
    const [min = null, max = null, nullCount = null] = stats[index] ?? [];
    const key = field.id;
    values.push({ key, value: BigInt(rows) });
    if (nullCount !== null) nulls.push({ key, value: BigInt(nullCount) });
    const low = codec && min !== null && boundBytes(codec, codec.parse(min), 'lower');
    const high = codec && max !== null && boundBytes(codec, codec.parse(max), 'upper');
    if (low) lower.push({ key, value: low });
    if (high) upper.push({ key, value: high });
  }
  return { value_counts: values, null_value_counts: nulls, lower_bounds: lower, upper_bounds: upper };
}

export interface ManifestOptions {
  readonly formatVersion: number;
  readonly spec: PartitionSpec;
  /** The columns that may have statistics. */
  readonly measured: readonly SchemaField[];
}

/**
 * The manifests of one asset's files. Their entries inherit a snapshot from the manifest list, so a manifest follows from
 * its own files alone, and serves every snapshot that has them.
 */
export function* manifestsOf(member: MemberPlan, options: ManifestOptions): Generator<Manifest> {
  const { formatVersion, spec, measured } = options;
  const parts = member.spec.map((one, i) => ({ ...one, id: at(spec.fields, i)['field-id'] }));
  const write = avroWriter(manifestSchema(parts.map(({ id, codec }) => ({ id, type: codec.avroType(`d${id}`) }))));
  const byName = new Map(measured.map((field) => [fold(field.name), field]));
  const columnsOf = memoized((schema: number): Measured[] =>
    at(member.survey.schemas, schema).columns.flatMap(({ name }, index) => {
      const field = byName.get(fold(name));
      return typeof field?.type === 'string' ? { field, index, codec: codecOf(field.type) } : [];
    }),
  );
  const entryOf = ({ file, values }: Placed): object => {
    const partition = values.map((value, i) => {
      const { id, codec } = at(parts, i);
      return [avroName(id), value === null ? null : codec.avroValue(value)];
    });
    const dataFile = {
      content: 0,
      file_path: uriOf(fullPath(member.root, file.path)),
      file_format: 'PARQUET',
      partition: Object.fromEntries(partition),
      record_count: BigInt(file.rows),
      file_size_in_bytes: BigInt(file.bytes),
      ...metricsOf(file, columnsOf(file.schema)),
    };
    return { status: ADDED, data_file: dataFile };
  };

  const files = member.layouts.flatMap((layout) => layout.files);
  const placed = files.map((file) => ({ file, values: parts.map(({ valueIn }) => valueIn(file)) }));
  for (const group of groupsOf(placed.sort(byPartition))) {
    // Only the columns that it speaks of, so that a new column elsewhere does not change it.
    const held = [...new Set(group.map(({ file }) => file.schema))].flatMap(columnsOf).map(({ field }) => field);
    const fields = distinct([...held, ...parts.map(({ source }) => source)], ({ id }) => id);
    const notes = {
      schema: JSON.stringify({ type: 'struct', 'schema-id': 0, fields }),
      'schema-id': '0',
      'partition-spec': JSON.stringify(spec.fields),
      'partition-spec-id': String(spec['spec-id']),
      'format-version': String(formatVersion),
      content: 'data',
    };
    const valuesAt = (i: number) => group.map(({ values }) => at(values, i));
    yield {
      content: write(group.map(entryOf), notes),
      files: group.length,
      rows: sum(group, ({ file }) => file.rows),
      partitions: parts.map(({ codec }, i) => summaryOf(codec, valuesAt(i))),
    };
  }
}

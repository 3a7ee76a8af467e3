import { distinct, sum } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { avroWriter } from '@cadastre/lake/tables/iceberg/avro';
import pMap from 'p-map';
import { digestOf, StableIds } from './ids.ts';
import { manifestListSchema } from './manifest-schemas.ts';
import { manifestsOf, type PartitionSpec } from './manifests.ts';
import type { MetadataFolder } from './metadata-folder.ts';
import type { MemberPlan, SnapshotPlan, TablePlan } from './plan.ts';
import { primitivesIn, type SchemaField } from './schema.ts';
import { formatVersionFor } from './types.ts';

const WRITES_AT_ONCE = 8;
const UNPARTITIONED: PartitionSpec = { 'spec-id': 0, fields: [] };

export interface TableSchema {
  readonly type: 'struct';
  readonly 'schema-id': number;
  readonly fields: readonly SchemaField[];
}

export interface TableMetadata {
  readonly schemas: readonly TableSchema[];
  readonly [more: string]: unknown;
}

/** The ids of a table's schemas and partition specs. */
class Numbering {
  readonly partitionFields = new StableIds(1000, 1_000_000);
  private readonly specs = new StableIds(1, 1_000_000);
  private readonly schemas = new StableIds(1, 1_000_000);

  constructor(private readonly describe: (column: string) => string | undefined) {}

  specOf({ spec }: MemberPlan): PartitionSpec {
    const fields = spec.map(({ name, transform, source }) => {
      const id = this.partitionFields.of(`${source.id} ${transform}`);
      return { name, transform, 'source-id': source.id, 'field-id': id };
    });
    return fields.length ? { 'spec-id': this.specs.of(JSON.stringify(fields)), fields } : UNPARTITIONED;
  }

  schemaOf(snapshot: SnapshotPlan): TableSchema {
    const fields = snapshot.fields.map((field) => ({ ...field, doc: this.describe(field.name) }));
    return { type: 'struct', 'schema-id': this.schemas.of(JSON.stringify(fields)), fields };
  }
}

/** A snapshot's manifests, stored, as its manifest list has them. */
async function storeManifests(
  { source, current }: TablePlan,
  snapshot: SnapshotPlan,
  { folder, numbering, formatVersion }: { folder: MetadataFolder; numbering: Numbering; formatVersion: number },
) {
  // PyIceberg decodes the bounds of every snapshot by the current schema.
  const types = new Map(current.fields.map(({ id, type }) => [id, type]));
  const measured = snapshot.fields.filter(({ id, name, type }) => types.get(id) === type && !source.withholds(name));
  const stored = [];
  for (const member of snapshot.members) {
    const spec = numbering.specOf(member);
    const manifests = await pMap(
      manifestsOf(member, { formatVersion, spec, measured }),
      async ({ content, files, rows, partitions }) => ({
        manifest_path: await folder.addAvro(content),
        manifest_length: BigInt(content.length),
        partition_spec_id: spec['spec-id'],
        added_files_count: files,
        added_rows_count: BigInt(rows),
        partitions,
      }),
      { concurrency: WRITES_AT_ONCE },
    );
    stored.push(manifests);
  }
  return stored.flat();
}

/** Stores each snapshot's manifests and their list, and gives the snapshots as the table's metadata has them. */
async function storeSnapshots(plan: TablePlan, folder: MetadataFolder, numbering: Numbering, formatVersion: number) {
  const writeList = avroWriter(manifestListSchema(formatVersion));
  const stored = [];
  let nextRowId = 0;
  for (const snapshot of plan.snapshots) {
    const manifests = await storeManifests(plan, snapshot, { folder, numbering, formatVersion });
    const [schemaId, sequence] = [numbering.schemaOf(snapshot)['schema-id'], (snapshot.version?.number ?? 0) + 1];
    const identity = JSON.stringify([sequence, snapshot.version ?? manifests.map((one) => one.manifest_path)]);
    // 48 bits are exact in any reader of JSON.
    const [id, firstRowId] = [digestOf(identity).readUIntBE(0, 6) + 1, nextRowId];
    const entries = manifests.map((manifest) => {
      const rowId = BigInt(nextRowId);
      nextRowId += Number(manifest.added_rows_count);
      return {
        ...manifest,
        ...{ content: 0, added_snapshot_id: BigInt(id), first_row_id: rowId },
        ...{ sequence_number: BigInt(sequence), min_sequence_number: BigInt(sequence) },
        ...{ existing_files_count: 0, deleted_files_count: 0, existing_rows_count: 0n, deleted_rows_count: 0n },
      };
    });
    const notes = { 'snapshot-id': id, 'sequence-number': sequence, 'format-version': formatVersion };
    const files = snapshot.members.flatMap(({ layouts }) => layouts.flatMap((layout) => layout.files));
    const totals = {
      'total-records': nextRowId - firstRowId,
      'total-data-files': files.length,
      'total-files-size': sum(files, ({ bytes }) => bytes),
      ...{ 'total-delete-files': 0, 'total-position-deletes': 0, 'total-equality-deletes': 0 },
    };
    const json = {
      'snapshot-id': id,
      'sequence-number': sequence,
      'schema-id': schemaId,
      'manifest-list': await folder.addAvro(writeList(entries, asTexts(notes))),
      summary: { operation: 'overwrite', ...asTexts(totals) },
      ...(formatVersion >= 3 && { 'first-row-id': firstRowId, 'added-rows': nextRowId - firstRowId }),
    };
    stored.push({ id, version: snapshot.version, isCurrent: snapshot === plan.current, json });
  }
  return { stored, nextRowId };
}

type Stored = Awaited<ReturnType<typeof storeSnapshots>>['stored'][number];

function asTexts(numbers: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(numbers).map(([key, value]) => [key, String(value)]));
}

/** The snapshots, their tags and their log. One that is no product's version has the time `now`. */
function historyOf(stored: readonly Stored[], now: number): object {
  const timeOf = ({ version }: Stored): number => (version ? Date.parse(version.publishedAt) : now);
  const parentOf = ({ version }: Stored): Stored | undefined =>
    stored.find((other) => other.version && other.version.number === version?.parent && other.version !== version);
  // The log ends at a version that is gone, or a time that it covered would be answered with an earlier one.
  const log = stored.filter(({ isCurrent }) => isCurrent);
  for (let first = log[0]; first; ) {
    const parent = parentOf(first);
    first = parent && !log.includes(parent) && timeOf(parent) <= timeOf(first) ? parent : undefined;
    if (first) log.unshift(first);
  }
  const tags = stored.flatMap(({ id, version }) =>
    version ? [[`version-${version.number}`, { 'snapshot-id': id, type: 'tag' }]] : [],
  );
  const currentId = log.at(-1)?.id;
  return {
    'last-updated-ms': Math.max(now, ...stored.map(timeOf)),
    'last-sequence-number': stored.at(-1)?.json['sequence-number'],
    'current-snapshot-id': currentId,
    refs: { main: { 'snapshot-id': currentId, type: 'branch' }, ...Object.fromEntries(tags) },
    snapshots: stored.map((one) => ({
      ...one.json,
      'parent-snapshot-id': parentOf(one)?.id,
      'timestamp-ms': timeOf(one),
    })),
    'snapshot-log': log.map((one) => ({ 'snapshot-id': one.id, 'timestamp-ms': timeOf(one) })),
  };
}

function uuidOf(name: string): string {
  const hex = digestOf(fold(name)).toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** Stores what the folder lacks of a table's metadata, and gives the metadata with the URI of its file. */
export async function storeTable(
  plan: TablePlan,
  folder: MetadataFolder,
): Promise<{ metadata: TableMetadata; location: string }> {
  const { source, ids, current, snapshots, omitted } = plan;
  const numbering = new Numbering(source.describe);
  const primitives = snapshots.flatMap(({ fields }) => fields.flatMap(({ type }) => primitivesIn(type)));
  const formatVersion = Math.max(2, ...new Set(primitives.map(formatVersionFor)));
  const { stored, nextRowId } = await storeSnapshots(plan, folder, numbering, formatVersion);

  const specsOf = (all: readonly SnapshotPlan[]): PartitionSpec[] =>
    distinct(all.flatMap(({ members }) => members.map((member) => numbering.specOf(member))));
  const [only, second] = specsOf([current]);
  // Engines show this one as the table's partitioning, and a union of several keys has none.
  const usual = (!second && only) || UNPARTITIONED;
  const table = {
    'format-version': formatVersion,
    'table-uuid': uuidOf(source.name),
    location: folder.uri,
    'last-column-id': ids.highest,
    'current-schema-id': numbering.schemaOf(current)['schema-id'],
    schemas: distinct(snapshots.map((snapshot) => numbering.schemaOf(snapshot))),
    'default-spec-id': usual['spec-id'],
    'partition-specs': distinct([usual, ...specsOf(snapshots)]),
    'last-partition-id': numbering.partitionFields.highest,
    'default-sort-order-id': 0,
    'sort-orders': [{ 'order-id': 0, fields: [] }],
    ...(formatVersion >= 3 && { 'next-row-id': nextRowId }),
    properties: {
      comment: source.description,
      'schema.name-mapping.default': JSON.stringify(ids.mapping()),
      // Bounds may be wider than the values. With this, Spark does not answer min() and max() from them.
      'write.metadata.metrics.default': 'counts',
      // The files belong to the lake, so no engine may expire them.
      'gc.enabled': 'false',
      ...Object.fromEntries([...omitted].map(([number, reason]) => [`cadastre.omitted.version-${number}`, reason])),
    },
    'metadata-log': [],
  };
  const textAt = (now: number): string => JSON.stringify({ ...table, ...historyOf(stored, now) });
  const { uri, text } = await folder.addMetadata(textAt(0), textAt);
  return { metadata: JSON.parse(text), location: uri };
}

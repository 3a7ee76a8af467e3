import { at } from '@cadastre/core/collections';
import type { StoredFile } from '@cadastre/storage/storage';
import { LEAVE_OUT } from '../contents.ts';
import type { PlanContext, TableLocation, TablePlan } from '../format.ts';
import { below } from '../roots.ts';
import { FileFinder, interpreting } from '../snapshot/file-finder.ts';
import { finished, planSnapshot, type Snapshot, type SnapshotFile, withDeletes } from '../snapshot/plan.ts';
import { unsupported } from '../snapshot/refusals.ts';
import { currentMetadata } from './current.ts';
import { type Candidates, deleteIndexOf } from './deletes.ts';
import { type ContentFile, DATA, liveEntries } from './manifests.ts';
import { checkedMetadata, currentSnapshot } from './metadata.ts';
import { partitioningOf } from './partitions.ts';
import { commitAmong, METADATA_FOLDER } from './paths.ts';
import { schemaOf } from './schema.ts';
import { statisticsReader } from './values.ts';

const MAX_VERSION = 3;

function faultOf({ file_format: format, key_metadata: key }: ContentFile): string | undefined {
  if (key?.length) return `it is encrypted, which is not supported. ${LEAVE_OUT}`;
  return format.toLowerCase() === 'parquet'
    ? undefined
    : `its format is ${format}, which is not supported. ${LEAVE_OUT}`;
}

async function metadataOf(
  { fromCatalog, options, storage }: TableLocation,
  listing: readonly StoredFile[],
  finder: FileFinder,
) {
  if (fromCatalog)
    return {
      metadata: checkedMetadata(fromCatalog.metadata),
      findings: [],
      commit: fromCatalog.commit,
      root: storage.location,
    };
  const files = listing.flatMap((file) =>
    file.path.startsWith(`${METADATA_FOLDER}/`) ? { ...file, path: below(file.path, METADATA_FOLDER) } : [],
  );
  const { metadata, findings } = await currentMetadata(
    finder,
    files.map(({ path }) => path),
    options?.metadataFile,
  );
  return { metadata, findings, commit: commitAmong(files) };
}

async function snapshotOf(table: TableLocation, listing: readonly StoredFile[], finder: FileFinder) {
  const { metadata, findings, ...version } = await metadataOf(table, listing, finder);
  if (metadata['format-version'] > MAX_VERSION)
    throw unsupported('an Iceberg table', `format version ${metadata['format-version']}`);
  finder.movedFrom(metadata.location);
  const [schema, current] = [schemaOf(metadata), currentSnapshot(metadata)];
  const entries = current ? await liveEntries(finder, current, table.storage.concurrency) : [];
  const data = entries.filter(({ file }) => (file.content ?? DATA) === DATA);
  const partitioning = partitioningOf(metadata, schema.mapping.fields, data);
  const index = await deleteIndexOf(
    metadata,
    partitioning,
    entries.filter(({ file }) => (file.content ?? DATA) !== DATA),
    finder,
  );

  const readStatistics = statisticsReader(schema.mapping.fields);
  const candidates = new Map<string, Candidates | undefined>();
  const files = data.map((entry): SnapshotFile => {
    const { file } = entry;
    const [path, stats] = [finder.pathOf(file.file_path), readStatistics(file)];
    if (candidates.has(path)) throw new Error('a data file is in its snapshot twice, which leaves its rows undefined');
    candidates.set(path, index.candidatesFor(entry));
    // Files that were imported from Avro may have a count of -1.
    const rows = file.record_count >= 0 ? file.record_count : undefined;
    return {
      path,
      bytes: file.file_size_in_bytes,
      rows,
      stats,
      values: partitioning.valuesOf(entry, stats),
      fault: faultOf(file),
    };
  });
  const { comment } = metadata.properties ?? {};
  const snapshot: Snapshot = {
    format: 'iceberg',
    ...schema,
    ...version,
    description: (typeof comment === 'string' && comment) || undefined,
    key: partitioning.key,
    pathColumns: partitioning.pathColumns,
    files,
    findings: [...findings, ...partitioning.findings],
  };
  return { snapshot, candidates, deleteFiles: index.files };
}

/** An Iceberg table's files, key, columns and statistics as its current snapshot has them. */
export async function planIceberg(
  table: TableLocation,
  listing: readonly StoredFile[],
  context: PlanContext,
): Promise<TablePlan> {
  const finder = new FileFinder(table, listing);
  const { snapshot, candidates, deleteFiles } = await interpreting('its Iceberg metadata', () =>
    snapshotOf(table, listing, finder),
  );
  const plan = await planSnapshot(table, finder, snapshot, context);
  const pending = plan.files.flatMap((file) => {
    const own = candidates.get(file.file.path);
    return own ? { file, candidates: own } : [];
  });
  if (pending.length === 0) return finished(plan, finder);

  const { countDeletes } = await import('./count-deletes.ts');
  const mapped = { ...plan.metadata, storage: table.storage, partitionKey: plan.key, deleteFiles };
  const counts = await countDeletes(mapped, pending, context.previous);
  const deletes = new Map(pending.map(({ file }, i) => [file, at(counts, i)]));
  return finished(
    { ...plan, files: plan.files.map((file) => withDeletes(file, deletes.get(file))) },
    finder,
    deleteFiles,
  );
}

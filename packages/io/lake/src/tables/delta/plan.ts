import { createHash } from 'node:crypto';
import { findColumn, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { chosenType } from '@cadastre/contract/read-options';
import type { Finding } from '@cadastre/contract/survey';
import type { DeleteFile, Deletes, TableField } from '@cadastre/contract/table-metadata';
import { memoized } from '@cadastre/core/collections';
import { typeOption } from '@cadastre/lake/query/refusal';
import type { StoredFile } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';
import type { PlanContext, TableLocation, TablePlan } from '../format.ts';
import { decodePercent } from '../hive/paths.ts';
import { uuidText } from '../snapshot/fields.ts';
import { FileFinder, interpreting } from '../snapshot/file-finder.ts';
import { finished, planSnapshot, type Snapshot, type SnapshotFile, withDeletes } from '../snapshot/plan.ts';
import { type LogState, readLog, type VectorDescriptor, vectorId } from './log.ts';
import { refuseUnsupported, schemaOf, unsupportedFeature } from './schema.ts';
import { PREFIX_LENGTH, partitionReader, partitionText, statisticsReader } from './values.ts';
import { decodeZ85 } from './z85.ts';

const UUID_DIGITS = 20;

/** The file that holds a deletion vector, unless it is inline. */
function vectorUri({ storageType, pathOrInlineDv: text }: VectorDescriptor): string | undefined {
  if (storageType === 'i') return undefined;
  if (storageType === 'p') return decodePercent(text);
  if (storageType !== 'u') throw unsupportedFeature(`deletion vectors of the storage type ${storageType}`);
  const uuid = uuidText(decodeZ85(text.slice(-UUID_DIGITS)));
  return joinPath(text.slice(0, -UUID_DIGITS), `deletion_vector_${uuid}.bin`);
}

/** The protocol lets an instant be written in the writer's zone, which the log does not record. */
function zoneFindings({ options }: TableLocation, key: readonly TableField[], { live }: LogState): Finding[] {
  return key.flatMap((field): Finding | [] => {
    const { name, type } = field;
    if (type !== TIMESTAMPTZ || chosenType(options, name)) return [];
    if (![...live.values()].some((add) => /:\d\d:\d\d(\.\d+)?$/.test(partitionText(add, field) ?? ''))) return [];
    const option = typeOption(name, 'TIMESTAMP');
    return {
      code: 'layout',
      message: `the values of ${name} name no zone, and are taken as UTC. If their writer had another, ${option} reads them as its local times`,
    };
  });
}

async function snapshotOf(table: TableLocation, log: LogState, finder: FileFinder) {
  const { protocol, metadata, live, commit } = log;
  refuseUnsupported(protocol, metadata);
  const { widened, ...schema } = schemaOf(protocol, metadata);
  const key = (metadata.partitionColumns ?? []).map((name) => {
    const field = findColumn(schema.mapping.fields, name);
    if (!field || field.children) throw new Error(`its partition column ${name} is not in its schema`);
    return field;
  });
  const readers = key.map(partitionReader);
  const prefixLength = Math.min(
    PREFIX_LENGTH,
    Number(metadata.configuration?.['delta.dataSkippingStringPrefixLength']) || Infinity,
  );
  const readStatistics = statisticsReader(schema.mapping.fields, widened, prefixLength);

  const vectorPaths = new Map<VectorDescriptor, string>();
  for (const { deletionVector: vector } of live.values()) {
    const uri = vector && vectorUri(vector);
    if (uri) vectorPaths.set(vector, finder.pathOf(uri));
  }
  const stored = await finder.find(vectorPaths.values());
  const deleteFiles: DeleteFile[] = [];
  const placeOf = memoized((file: StoredFile) => deleteFiles.push(file) - 1);
  const deletes = new Map<string, Deletes>();
  const files = [...live].map(([uri, add]): SnapshotFile => {
    const [path, values] = [finder.pathOf(uri), readers.map((read) => read(add))];
    const wrong = key[values.indexOf(undefined)];
    let fault = wrong && `its value of ${wrong.name} in the Delta log is not of type ${wrong.type}`;
    const { deletionVector: given } = add;
    if (given) {
      const [rows, length, vectorPath] = [Number(given.cardinality), Number(given.sizeInBytes), vectorPaths.get(given)];
      const file = vectorPath && stored(vectorPath);
      if (!(rows >= 0 && length >= 0)) throw new Error('a deletion vector has no size or no cardinality');
      if (vectorPath && !file) fault = `its deletion vector is in ${vectorPath}, which is not there`;
      // With no offset, a vector follows its file's one byte of version.
      const where = file ? { file: placeOf(file), offset: given.offset || 1 } : { inline: given.pathOrInlineDv };
      const digest = createHash('sha1').update(vectorId(given)).digest('hex').slice(0, 12);
      deletes.set(path, { rows, digest, vector: { rows, length, ...where } });
    }
    return { path, bytes: Number(add.size), ...readStatistics(add), values, fault };
  });
  const snapshot: Snapshot = {
    format: 'delta',
    ...schema,
    description: (typeof metadata.description === 'string' && metadata.description) || undefined,
    commit,
    key: key.map(({ name, type }) => ({ name, type })),
    files,
    findings: zoneFindings(table, key, log),
  };
  return { snapshot, deletes, deleteFiles };
}

/** A Delta table's files, key, columns and statistics as its log has them. */
export async function planDelta(
  table: TableLocation,
  listing: readonly StoredFile[],
  context: PlanContext,
): Promise<TablePlan> {
  const finder = new FileFinder(table, listing);
  const { snapshot, deletes, deleteFiles } = await interpreting('its Delta log', async () =>
    snapshotOf(table, await readLog(finder, listing, table.storage.concurrency), finder),
  );
  const plan = await planSnapshot(table, finder, snapshot, context);
  const files = plan.files.map((one) => withDeletes(one, deletes.get(one.file.path)));
  return finished({ ...plan, files }, finder, deleteFiles);
}

import { createHash } from 'node:crypto';
import type { DeleteFile, DeleteScope, Deletes } from '@cadastre/contract/table-metadata';
import { groupBy, memoized } from '@cadastre/core/collections';
import type { StoredFile } from '@cadastre/storage/storage';
import type { FileFinder } from '../snapshot/file-finder.ts';
import { unreadableTable, unsupported } from '../snapshot/refusals.ts';
import { EQUALITY_DELETES, type LiveEntry } from './manifests.ts';
import type { IcebergMetadata } from './metadata.ts';
import type { Partitioning } from './partitions.ts';
import { latestPathTo } from './schema.ts';

/** What may delete rows of one data file, before they are counted. */
export interface Candidates extends Pick<Deletes, 'digest' | 'vector' | 'equality'> {
  /** As position deletes name it. */
  readonly uri: string;
  /** The places of the position delete files whose scope it is in. */
  readonly positions: readonly number[];
}

export interface DeleteIndex {
  readonly files: readonly DeleteFile[];
  candidatesFor(data: LiveEntry): Candidates | undefined;
}

interface Indexed extends LiveEntry {
  readonly place: number;
  /** Numbers that add up to a digest of any set of them, with no text to hash for each data file. */
  readonly hash: number;
}

const HASH_LIMIT = 2 ** 48;
const totalHash = (some: readonly { hash: number }[]): number =>
  some.reduce((total, { hash }) => (total + hash) % HASH_LIMIT, 0);

const isVector = ({ file }: LiveEntry): boolean => file.file_format.toLowerCase() === 'puffin';

/** Which delete files apply to which data files, by the specification's rules of partition and sequence number. */
export async function deleteIndexOf(
  metadata: IcebergMetadata,
  partitioning: Partitioning,
  entries: readonly LiveEntry[],
  finder: FileFinder,
): Promise<DeleteIndex> {
  let partitions = 0;
  const numberOf = memoized((_identity: string) => partitions++);
  const partitionOf = (entry: LiveEntry): number => numberOf(partitioning.identityOf(entry));
  const fieldsOf = memoized((ids: string) => ids.split(',').map((id) => latestPathTo(metadata, Number(id))));

  const paths = entries.map(({ file }) => finder.pathOf(file.file_path));
  const stored = await finder.find(paths);
  const files: DeleteFile[] = [];
  const placeOf = memoized((file: StoredFile) => files.push(file) - 1);
  const indexed = entries.map((entry, i): Indexed => {
    const [{ file, sequence, spec }, path = ''] = [entry, paths[i]];
    const found = stored(path);
    if (!found) throw unreadableTable(`its delete file ${path} is not there, so deleted rows would come back`);
    if (file.key_metadata?.length) throw unsupported('an Iceberg table', 'encrypted delete files');
    if (!isVector(entry) && file.file_format.toLowerCase() !== 'parquet')
      throw unsupported('an Iceberg table', `delete files in ${file.file_format}`);
    const hash = createHash('sha1').update(`${path} ${file.content_offset} ${found.bytes}`).digest().readUIntBE(0, 6);
    if (file.content !== EQUALITY_DELETES) return { ...entry, hash, place: placeOf(found) };
    if (!file.equality_ids?.length) throw new Error(`${path} has no equality ids`);
    const partition = partitioning.isUnpartitioned(spec) ? undefined : partitionOf(entry);
    const fields = fieldsOf(String(file.equality_ids.map(Number).sort((a, b) => a - b)));
    return { ...entry, hash, place: files.push({ ...found, equality: { sequence, partition, fields } }) - 1 };
  });

  const equalities = indexed.filter(({ file }) => file.content === EQUALITY_DELETES);
  const positional = indexed.filter(({ file }) => file.content !== EQUALITY_DELETES);
  const equalitiesIn = groupBy(equalities, ({ place }) => files[place]?.equality?.partition);
  const positionsIn = groupBy(positional, (entry) => entry.file.referenced_data_file ?? partitionOf(entry));
  const inScope = memoized((key: string) => {
    const { sequence, partition } = JSON.parse(key) as Required<DeleteScope>;
    const later = [partition, undefined]
      .flatMap((one) => equalitiesIn.get(one) ?? [])
      .filter((one) => one.sequence > sequence);
    const positions = (positionsIn.get(partition) ?? []).filter((one) => one.sequence >= sequence);
    return {
      equality: later.length ? { hash: totalHash(later), scope: { sequence, partition } } : undefined,
      positions: { hash: totalHash(positions), places: positions.map(({ place }) => place) },
    };
  });

  const candidatesFor = (data: LiveEntry): Candidates | undefined => {
    const [{ sequence }, uri] = [data, data.file.file_path];
    const { equality, positions } = inScope(JSON.stringify({ sequence, partition: partitionOf(data) }));
    const own = (positionsIn.get(uri) ?? []).filter((one) => one.sequence >= sequence);
    const [vector, other] = own.filter(isVector);
    if (other) throw new Error('a data file has two deletion vectors');
    if (!equality && own.length + positions.places.length === 0) return undefined;
    // A vector holds all that earlier position deletes did.
    const digest = totalHash([...(equality ? [equality] : []), ...(vector ? [vector] : [positions, ...own])]).toString(
      16,
    );
    const common = { uri, digest, equality: equality?.scope };
    if (!vector)
      return {
        ...common,
        positions: own.length ? [...positions.places, ...own.map(({ place }) => place)] : positions.places,
      };
    const { record_count: rows, content_offset: offset, content_size_in_bytes: size } = vector.file;
    if (typeof offset !== 'number' || typeof size !== 'number')
      throw new Error('a deletion vector has no offset or no size');
    return { ...common, positions: [], vector: { rows, file: vector.place, offset, length: size - 8 } };
  };
  return { files, candidatesFor: entries.length ? candidatesFor : () => undefined };
}

import pMap from 'p-map';
import type { FileFinder } from '../snapshot/file-finder.ts';
import { unsupported } from '../snapshot/refusals.ts';
import { avroCompiler, readAvro } from './avro.ts';
import type { IcebergSnapshot } from './metadata.ts';
import { METADATA_FOLDER } from './paths.ts';

type ByField<T> = readonly { readonly key: number; readonly value: T }[] | null;

/** Values of a file's `content`. The one between them stands for position deletes. */
export const [DATA, EQUALITY_DELETES] = [0, 2];

/** A data file or a delete file. An int among its partition's values is a number, and a long a bigint. */
export interface ContentFile {
  readonly content?: number;
  readonly file_path: string;
  readonly file_format: string;
  readonly partition: object | null;
  readonly record_count: number;
  readonly file_size_in_bytes: number;
  readonly null_value_counts?: ByField<number>;
  readonly lower_bounds?: ByField<Buffer>;
  readonly upper_bounds?: ByField<Buffer>;
  readonly key_metadata?: Buffer | null;
  readonly equality_ids?: readonly (number | bigint)[] | null;
  readonly referenced_data_file?: string | null;
  readonly content_offset?: number | null;
  readonly content_size_in_bytes?: number | null;
}

export interface LiveEntry {
  readonly file: ContentFile;
  readonly spec: number;
  readonly sequence: number;
}

interface ManifestFile {
  readonly manifest_path: string;
  readonly partition_spec_id?: number;
  readonly sequence_number?: number | null;
  readonly added_files_count?: number | null;
  readonly existing_files_count?: number | null;
  readonly added_data_files_count?: number | null;
  readonly existing_data_files_count?: number | null;
}

interface ManifestEntry {
  readonly status: number;
  readonly sequence_number?: number | null;
  readonly data_file: ContentFile;
}

const DELETED = 2;

/** Writers name these counts in two ways, and in version 1 may leave them out. */
function liveCount(manifest: ManifestFile): number | undefined {
  const added = manifest.added_files_count ?? manifest.added_data_files_count;
  const existing = manifest.existing_files_count ?? manifest.existing_data_files_count;
  return typeof added === 'number' && typeof existing === 'number' ? added + existing : undefined;
}

/** A snapshot's data files and delete files, in no order. */
export async function liveEntries(
  finder: FileFinder,
  snapshot: IcebergSnapshot,
  concurrency: number,
): Promise<LiveEntry[]> {
  if (snapshot['key-id']) throw unsupported('an Iceberg table', 'encrypted manifests');
  const compile = avroCompiler();
  const pathOf = (uri: string): string => {
    // A table's location can be changed, which leaves its manifests naming an earlier one.
    const cut = uri.lastIndexOf(`/${METADATA_FOLDER}/`);
    if (cut > 0 && finder.isListed(uri.slice(cut + 1))) finder.movedFrom(uri.slice(0, cut));
    return finder.pathOf(uri);
  };
  const { 'manifest-list': list, manifests: named } = snapshot;
  const manifests = list
    ? (await finder.read(pathOf(list), (bytes) => readAvro<ManifestFile>(bytes, compile))).records
    : named?.map((path): ManifestFile => ({ manifest_path: path }));
  if (!manifests) throw new Error('its current snapshot has no manifests');

  const entriesOf = (manifest: ManifestFile): Promise<LiveEntry[]> =>
    finder.read(pathOf(manifest.manifest_path), async (bytes) => {
      const { records, meta } = await readAvro<ManifestEntry>(bytes, compile);
      const spec = manifest.partition_spec_id ?? Number(meta['partition-spec-id']?.toString() ?? 0);
      const live = records.filter(({ status }) => status !== DELETED);
      // A file that was cut between two blocks is still Avro.
      if (live.length < (liveCount(manifest) ?? 0))
        throw new Error(`it has ${live.length} of ${liveCount(manifest)} live files`);
      return live.map((entry) => ({
        file: entry.data_file,
        spec,
        sequence: entry.sequence_number ?? manifest.sequence_number ?? 0,
      }));
    });
  return (await pMap(manifests, entriesOf, { concurrency })).flat();
}

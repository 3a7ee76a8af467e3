import { readFileSync } from 'node:fs';
import { avroCompiler, readAvro } from '@cadastre/lake/tables/iceberg/avro';
import { type Answer, call, type Sent } from './http.ts';

export const tableUrl = (url: string, name: string): string =>
  `${url}/iceberg/v1/namespaces/mesh/tables/${encodeURIComponent(name)}`;

export const loadTable = (url: string, name: string, sent?: Sent): Promise<Answer> => call(tableUrl(url, name), sent);

export const pathOfUri = (uri: string): string => uri.replace(/^file:\/\//, '');

// biome-ignore lint/suspicious/noExplicitAny: tests look into whatever a file has
type Loose = any;

const recordsAt = async (uri: string): Promise<Loose[]> =>
  (await readAvro(readFileSync(pathOfUri(uri)), avroCompiler())).records;

/** The URIs of a snapshot's manifests, and its data files as those have them. By default it is the current one. */
export async function snapshotFiles(
  metadata: Loose,
  id = metadata['current-snapshot-id'],
): Promise<{ manifests: string[]; files: Loose[] }> {
  const snapshot = metadata.snapshots.find((one: Loose) => one['snapshot-id'] === id);
  const manifests = (await recordsAt(snapshot['manifest-list'])).map(({ manifest_path: path }) => path);
  const entries = await Promise.all(manifests.map(recordsAt));
  return { manifests, files: entries.flat().map(({ data_file: file }) => file) };
}

/** The names of the columns that any file of any snapshot has a bound of. */
export async function boundedColumns(metadata: Loose): Promise<string[]> {
  const ids = new Set<number>();
  for (const { 'snapshot-id': id } of metadata.snapshots)
    for (const file of (await snapshotFiles(metadata, id)).files)
      for (const { key } of [...(file.lower_bounds ?? []), ...(file.upper_bounds ?? [])]) ids.add(key);
  const fields: Loose[] = metadata.schemas.flatMap((schema: Loose) => schema.fields);
  return [...new Set(fields.filter(({ id }) => ids.has(id)).map(({ name }) => name))];
}

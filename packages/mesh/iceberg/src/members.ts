import type { Catalog } from '@cadastre/catalog/catalog';
import { type Entry, placeOf } from '@cadastre/catalog/entry';
import { readableManifest } from '@cadastre/catalog/products/live';
import type { KeptVersion } from '@cadastre/contract/history';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { at, groupBy, memoized } from '@cadastre/core/collections';
import { located } from '@cadastre/lake/files/locate';
import { readParquet } from '@cadastre/lake/files/parquet/parquet';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { DataFolder } from '@cadastre/product/versions/data-folder';
import { UnreadableError } from '@cadastre/storage/storage';
import pMap from 'p-map';
import { type FileField, type FileLayout, filledFiles, mappedFields, surveyedLayouts } from './file-fields.ts';
import { InexpressibleError } from './refusal.ts';
import type { Member, TableState } from './source.ts';

/** The columns of files, as JSON, by what stands for a file's content. */
export type Footers = Map<string, string>;

/** A Delta or Iceberg table's survey has the table's schema, and only footers tell what its files have. */
async function mappedLayouts({ storage, survey }: Surveyed, footers: Footers): Promise<FileLayout[]> {
  const [files, before] = [await filledFiles(survey), new Map(footers)];
  const shared = memoized((text: string) => text);
  const fieldsOf = memoized((text: string): FileField[] =>
    mappedFields(JSON.parse(text), survey.mapping as NonNullable<Survey['mapping']>),
  );
  footers.clear();
  const read = async (file: FileRecord): Promise<FileField[]> => {
    const key = `${file.bytes} ${file.stamp} ${file.path}`;
    try {
      const text =
        before.get(key) ?? JSON.stringify((await readParquet(...(await located(storage, file)))).schema.columns);
      footers.set(key, shared(text));
      return fieldsOf(text);
    } catch (error) {
      throw error instanceof UnreadableError ? new InexpressibleError(`${file.path}: ${error.message}`) : error;
    }
  };
  const fields = await pMap(files, read, { concurrency: storage.concurrency });
  const groups = groupBy(files.entries(), ([i]) => at(fields, i));
  return [...groups].map(([own, [first, ...rest]]) => ({
    fields: own,
    files: [first[1], ...rest.map(([, file]) => file)],
  }));
}

/** `footers` holds those that the last call for this asset read, so that they are not read again. */
export async function memberOf(table: Surveyed, footers: Footers = new Map()): Promise<Member> {
  const { storage, survey } = table;
  const layouts = await (survey.mapping ? mappedLayouts(table, footers) : surveyedLayouts(survey));
  return { root: storage.location, survey, layouts };
}

/** The versions of a product that can be read through its package. */
export interface KeptVersions {
  readonly current: KeptVersion;
  readonly others: readonly KeptVersion[];
  stateOf(version: KeptVersion): Promise<TableState>;
}

/** There are none for a package that holds its own files and was installed, since it comes without its history. */
export async function keptVersions({ workspace }: Catalog, entry: Entry): Promise<KeptVersions | undefined> {
  const { origin } = entry;
  if (origin.kind !== 'package') return undefined;
  const folder = await DataFolder.open(origin.store ?? workspace.absolute(placeOf(origin)));
  const { versions = [], current: newest } = folder.history ?? {};
  const { fingerprint } = readableManifest(workspace, entry) ?? entry;
  const alike = versions.filter((version) => version.fingerprint === fingerprint);
  const current = alike.find(({ number }) => number === newest) ?? alike.at(-1);
  if (!current) return undefined;
  return {
    current,
    // What was published after an installed version has a contract, and personal columns, that are not known here.
    others: versions.filter(
      ({ number }) => number < current.number || (number > current.number && current.number === newest),
    ),
    async stateOf(version) {
      const manifest = await folder.manifestOf(version);
      const { survey } = manifest;
      const member = await memberOf({ storage: await folder.storageOf(manifest), survey });
      return { columns: survey.columns, members: [member], version: versionOf(version) };
    },
  };
}

export const versionOf = ({ number, parent, publishedAt }: KeptVersion): TableState['version'] => ({
  number,
  parent,
  publishedAt,
});

import type { Manifest } from '@cadastre/contract/manifest';
import type { FileRecord, FileSchema, InlineSurvey } from '@cadastre/contract/survey';
import { at, memoized, sum } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { count, few } from '@cadastre/core/text';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { presentFiles } from '@cadastre/lake/tables/listing';
import { sha256Of } from '@cadastre/storage/checksum';
import { MissingError, type Storage, type StoredFile } from '@cadastre/storage/storage';
import { shortPath } from '@cadastre/system/paths';

/** One file of a version, and where its bytes are at the moment. */
export interface Part {
  readonly record: FileRecord;
  readonly schema: FileSchema;
  readonly storage: Storage;
  /** Left out if it is missing, or has another size than it was published with. */
  readonly file?: StoredFile;
}

export const partitionOf = ({ record }: Part): string => JSON.stringify(record.partition);

export const rowsIn = (parts: readonly Part[]): number => sum(parts, ({ record }) => record.rows);

/** Looks for the files of a survey in their folder. */
export async function partsOf({ files, schemas }: InlineSurvey, storage: Storage): Promise<Part[]> {
  const present = await presentFiles(
    storage,
    files.map(({ path }) => path),
  ).catch((error) => (error instanceof MissingError ? [] : Promise.reject(error)));
  const byPath = new Map(present.map((file) => [file.path, file]));
  return files.map((record) => {
    const file = byPath.get(record.path);
    return {
      record,
      schema: at(schemas, record.schema),
      storage,
      file: file?.bytes === record.bytes ? file : undefined,
    };
  });
}

/** Reads every byte. */
export async function isIntact({ storage, file, record }: Part): Promise<boolean> {
  return file !== undefined && (await sha256Of(storage, file)) === record.sha256;
}

export function refuseLost(name: string, parts: readonly Part[], remedy: string): void {
  const lost = parts.filter(({ file }) => !file);
  if (!lost[0]) return;
  const paths = few(
    lost.map(({ record }) => record.path),
    3,
  );
  throw new StorageError(
    `${name} lacks ${count(lost.length, 'file')} at ${shortPath(lost[0].storage.location)}: ${paths}. ${remedy}`,
  );
}

/** The survey of a table with these files. */
export function surveyOf({ partitionKey, columns }: InlineSurvey, parts: readonly Part[]): InlineSurvey {
  const schemas: FileSchema[] = [];
  const numberOf = memoized((text: string) => schemas.push(JSON.parse(text)) - 1);
  const files = parts
    .toSorted((a, b) => (a.record.path < b.record.path ? -1 : 1))
    .map(({ record, schema }) => ({ ...record, schema: numberOf(JSON.stringify(schema)) }));
  const [rows, bytes] = [rowsIn(parts), sum(files, (file) => file.bytes)];
  return { format: 'parquet', partitionKey, columns, rows, bytes, schemas, files, rejected: [], findings: [] };
}

/** A version as a table to read, although its files may lie in several places. */
export function tableOf(
  { name, survey }: Pick<Manifest, 'name' | 'survey'>,
  parts: readonly Part[],
): Surveyed & Pick<Manifest, 'survey'> {
  const byPath = new Map(parts.map((part) => [part.record.path, part]));
  const localPaths: Storage['localPaths'] = async (files, lease, excerpter) => {
    const wanted = files.map(({ path }) => byPath.get(path) as Part);
    const found = new Map<Part, string>();
    for (const storage of new Set(wanted.map((part) => part.storage))) {
      const own = wanted.filter((part) => part.storage === storage);
      const paths = await storage.localPaths(
        own.map(({ file, record }) => file ?? record),
        lease,
        excerpter,
      );
      for (const [i, part] of own.entries()) found.set(part, at(paths, i));
    }
    return wanted.map((part) => found.get(part) as string);
  };
  const storage: Storage = Object.assign(Object.create(at(parts, 0).storage), { localPaths });
  return { storage, survey, label: { name, remedy: () => 'Publish the product again, or install its package again.' } };
}

import { createHash } from 'node:crypto';
import type { Column } from '@cadastre/contract/columns';
import { StorageError } from '@cadastre/core/errors';
import { MissingError, type Storage, type StoredFile } from '@cadastre/storage/storage';
import { joinPath, splitPath } from '@cadastre/system/paths';
import { DELTA_LOG, isHiddenFolder, kindOfFile, refusalOf } from './file-kinds.ts';
import { isPartitionFolder } from './hive/paths.ts';

/** Where a table's files are, and what is known of it beforehand. */
export interface Table {
  /** At the table's root folder. */
  readonly storage: Storage;
  /** For a loose file, its name in that folder. */
  readonly file?: string;
  /** The folder may hold other tables below it, because it was found by a scan and not named by the user. */
  readonly shared?: boolean;
  readonly isExcluded?: (path: string) => boolean;
  /** A contract's columns. They give the order, and the types that paths and CSV text do not carry. */
  readonly declared?: readonly Column[];
  /** Columns of personal data, whose values and ranges are not kept. */
  readonly personal?: readonly string[];
}

/** Folders that writers make inside a table: dates, batch numbers, UUIDs, Hive's union folders. */
const MACHINE_FOLDER = /^(\d[\d_T-]*|[0-9a-f-]{32,}|HIVE_UNION_SUBDIR_\d+|(batch|bucket|part|run|attempt)[-_]?\d+)$/;

const ONLY_PARTITIONS = /^(?:[^/=]+=[^/]*\/)*[^/]*$/;

/** The root of the table that a folder of data files is part of: the last folder that a person named. */
export function tableFolderOf(folder: string): string {
  const steps = folder.split('/');
  const named = steps.findLastIndex((step) => !isPartitionFolder(step) && !MACHINE_FOLDER.test(step));
  return steps.slice(0, named + 1).join('/');
}

/**
 * Which files under a table's folder are its own. A plain folder beside partition folders is taken as a part of
 * the table, so that its files are reported as strays instead of passing for another table.
 */
function ownFiles(files: readonly StoredFile[]): readonly StoredFile[] {
  if (files.every(({ path }) => ONLY_PARTITIONS.test(path))) return files;
  if (files.some(({ path }) => path.startsWith(DELTA_LOG) || refusalOf(path)?.folder === '')) return files;
  let last = { folder: '', isOwn: true };
  const isOwn = ({ path }: StoredFile): boolean => {
    const { folder } = splitPath(path);
    if (folder !== last.folder) last = { folder, isOwn: tableFolderOf(folder) === '' };
    return last.isOwn;
  };
  const inPartition = ({ path }: StoredFile): boolean => /^[^/=]+=[^/]*\//.test(path);
  const partitioned = files.some((file) => inPartition(file) && isOwn(file));
  return files.filter((file) => isOwn(file) || (partitioned && !inPartition(file)));
}

/** Whether a file has a say in what its table holds. */
export function matters({ path }: StoredFile): boolean {
  return (
    kindOfFile(path).format !== undefined ||
    (path.includes(DELTA_LOG) && hidesData(path)) ||
    refusalOf(path) !== undefined
  );
}

/** Whether a failure to list this path leaves a table's content unknown. */
export function hidesData(path: string): boolean {
  return !path.split('/').some((step) => isHiddenFolder(step) && `${step}/` !== DELTA_LOG);
}

/**
 * The files that make up a table now. Throws `MissingError` if its folder is gone, and `StorageError` if any part
 * of it cannot be listed.
 */
export async function listTable(table: Table, enter?: (folder: string) => boolean): Promise<readonly StoredFile[]> {
  const { storage, file, isExcluded } = table;
  if (file !== undefined) {
    const found = await storage.stat(file);
    if (!found) throw new MissingError(joinPath(storage.location, file));
    return [found];
  }
  const listing = await storage.list(enter);
  const error = listing.errors.find(({ path }) => hidesData(path) && !isExcluded?.(path));
  if (error) throw new StorageError(`${joinPath(storage.location, error.path)} cannot be listed: ${error.reason}`);
  const files = listing.files.filter((one) => matters(one) && !isExcluded?.(one.path));
  return table.shared ? ownFiles(files) : files;
}

/** A short text that changes when any file of a listing does. */
export function digestOf(files: readonly StoredFile[]): string {
  const lines = files.map(({ path, bytes, stamp }) => `${path}\0${bytes}\0${stamp}`);
  return createHash('sha1').update(lines.sort().join('\n')).digest('hex');
}

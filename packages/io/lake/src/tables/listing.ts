import { createHash } from 'node:crypto';
import { StorageError } from '@cadastre/core/errors';
import { openStorage, parentOf } from '@cadastre/storage/schemes';
import { MissingError, type StoredFile } from '@cadastre/storage/storage';
import { joinPath, splitPath } from '@cadastre/system/paths';
import { FILE_FORMAT_TITLES } from '../files/formats.ts';
import type { TableLocation } from './format.ts';
import { MARKERS, markedTable } from './formats.ts';
import { dataFormatOf, isHiddenFolder, isPartitionFolder } from './hive/paths.ts';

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
  if (files.some(({ path }) => markedTable(path)?.root === '')) return files;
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

/** The supported format that keeps its metadata in a folder of this name. */
const markerIn = (name: string) => MARKERS.find(({ folder, format }) => format && folder === name);

/** Whether a path may have a say in what a table holds, so that a failure to list it leaves the table unknown. */
export function isVisible(path: string): boolean {
  return !path.split('/').some((step) => isHiddenFolder(step) && !markerIn(step));
}

/** Whether a file is a table's data or its metadata. */
export function affectsTable({ path }: StoredFile): boolean {
  if (dataFormatOf(path)) return true;
  const marked = markedTable(path);
  return marked !== undefined && (!marked.format || isVisible(path));
}

/** Why a file that no survey has is no data. */
export function reasonToSkip(path: string): string {
  if (dataFormatOf(path)) return 'in no table';
  const { folder, name } = splitPath(path);
  const hidden = folder.split('/').find(isHiddenFolder);
  const marker = hidden && markerIn(hidden);
  if (marker) return `a ${marker.title} table's log`;
  if (hidden) return 'in a folder that begins with _ or .';
  return /^[_.]/.test(name) ? 'a marker or hidden file' : `not ${FILE_FORMAT_TITLES}`;
}

/** A file or a folder as one table. */
export async function tableAt(location: string): Promise<TableLocation> {
  const parent = parentOf(location);
  if (parent) {
    const storage = await openStorage(parent.folder);
    if (await storage.stat(parent.name)) return { storage, file: parent.name };
  }
  return { storage: await openStorage(location) };
}

/**
 * The files that make up a table now. Throws `MissingError` if its folder is gone, and `StorageError` if any part
 * of it cannot be listed.
 */
export async function listTable(
  table: TableLocation,
  enter?: (folder: string) => boolean,
): Promise<readonly StoredFile[]> {
  const { storage, file, isExcluded } = table;
  if (file !== undefined) {
    const found = await storage.stat(file);
    if (!found) throw new MissingError(joinPath(storage.location, file));
    return [found];
  }
  const listing = await storage.list(enter);
  const error = listing.errors.find(({ path }) => isVisible(path) && !isExcluded?.(path));
  if (error) throw new StorageError(`${joinPath(storage.location, error.path)} cannot be listed: ${error.reason}`);
  const files = listing.files.filter((one) => affectsTable(one) && !isExcluded?.(one.path));
  return table.shared ? ownFiles(files) : files;
}

/** A short text that changes when any file of a listing does. */
export function digestOf(files: readonly StoredFile[]): string {
  const lines = files.map(({ path, bytes, stamp }) => `${path}\0${bytes}\0${stamp}`);
  return createHash('sha1').update(lines.sort().join('\n')).digest('hex');
}

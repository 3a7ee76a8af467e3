import { StorageError } from '@cadastre/core/errors';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { isLocal, openStorage, parentOf } from '@cadastre/storage/schemes';
import { BROKEN_LINK, type Listing, MissingError, type Storage, type StoredFile } from '@cadastre/storage/storage';
import { isWithin, joinPath, splitPath } from '@cadastre/system/paths';
import { isHiddenFolder, kindOfFile } from './file-kinds.ts';
import type { TableLocation } from './format.ts';
import { MARKERS, markedTable } from './formats.ts';
import { ONLY_PARTITIONS } from './hive/paths.ts';
import { type PathTemplate, templateOf } from './hive/template.ts';
import { isOwnFile, isPartitionFile } from './roots.ts';
import { isInSeries, isSeries } from './series.ts';

/** The supported format that keeps its metadata in a folder of this name. */
const markerIn = (name: string) => MARKERS.find(({ folder, format }) => format && folder === name);

/** Whether a path may have a say in what a table holds, so that a failure to list it leaves the table unknown. */
export function isVisible(path: string): boolean {
  return !path.split('/').some((step) => isHiddenFolder(step) && !markerIn(step));
}

/** Folders whose table format decides about everything below them. */
export function formatRoots(files: readonly StoredFile[]): Set<string> {
  const roots = new Set<string>();
  for (const { path } of files) {
    const root = markedTable(path)?.root;
    if (root !== undefined && isVisible(root)) roots.add(root);
  }
  return roots;
}

/**
 * Which files under a table's folder are its own. A plain folder among partition folders is taken as a part of
 * the table, so that its files are reported as strays instead of passing for another table.
 */
function ownFiles(files: readonly StoredFile[], series?: string, template?: PathTemplate): readonly StoredFile[] {
  if (!series && files.every(({ path }) => ONLY_PARTITIONS.test(path))) return files;
  const claimed = [...formatRoots(files)];
  if (!series && claimed.includes('')) return files;
  const free = files.filter(({ path }) => !claimed.some((root) => isWithin(path, root)));
  if (series) return free.filter(({ path }) => isInSeries(path, series, template));
  if (free.some(({ path }) => isPartitionFile(path, template))) return free;
  return free.filter(({ path }) => isOwnFile(path));
}

/** Whether a file may be a table's data, or is its metadata. */
export function affectsTable(file: StoredFile): boolean {
  if (kindOfFile(file).kind !== 'other') return true;
  const marked = markedTable(file.path);
  return marked !== undefined && (!marked.format || isVisible(file.path));
}

/** Why a file that no survey has is no data. */
export function reasonToSkip(path: string, bytes?: number): string {
  const kind = kindOfFile({ path, bytes });
  if (kind.kind !== 'other') return 'in no table';
  const marker = markerIn(splitPath(path).folder.split('/').find(isHiddenFolder) ?? '');
  return marker ? `a ${marker.title} table's log` : kind.reason;
}

/** A link to nothing whose name is a file's is taken as a file that cannot be read. Any other may be a whole folder. */
export function withBrokenLinks(listing: Listing): Listing {
  const isFile = ({ path, reason }: Listing['errors'][number]): boolean =>
    reason === BROKEN_LINK && /(^|\/)[^/=]+\.[a-z]\w*$/i.test(path) && kindOfFile({ path }).kind !== 'unknown';
  const links = listing.errors.filter(isFile).map(({ path, reason }) => ({ path, bytes: 0, fault: reason }));
  if (links.length === 0) return listing;
  return { ...listing, files: [...listing.files, ...links], errors: listing.errors.filter((one) => !isFile(one)) };
}

/** With fewer names than this on a disk, starting a thread and compiling its code costs more than it saves. */
const LISTED_ALONE = 30_000;

/** Every file below a location. Throws `MissingError` if that is gone. */
export async function listAll(storage: Storage, alone = LISTED_ALONE): Promise<Listing> {
  if (!(storage instanceof DiskStorage)) return storage.list();
  const { left, ...begun } = await storage.list(undefined, alone);
  return left ? (await import('../threads/list-disk.ts')).finishListing(storage.location, begun, left) : begun;
}

/** A file, a series of files or a folder as one table. */
export async function tableAt(location: string): Promise<TableLocation> {
  const parent = parentOf(location);
  if (parent) {
    const storage = await openStorage(parent.folder);
    if (isSeries(parent.name)) return { storage, file: parent.name };
    const found = await storage.stat(parent.name);
    // Some tools mark a folder in a bucket with an empty object of its name.
    const isFolderKey = found?.bytes === 0 && !isLocal(location) && (await (await openStorage(location)).exists());
    if (found && !isFolderKey) return { storage, file: parent.name };
  }
  return { storage: await openStorage(location) };
}

/** Those of some files that are there. A bucket gives a thousand in one request, and a disk is asked for each. */
export async function presentFiles(
  storage: Storage,
  paths: readonly string[],
  enter?: (folder: string) => boolean,
): Promise<StoredFile[]> {
  if (!isLocal(storage.location)) {
    const wanted = new Set(paths);
    return (await storage.list(enter)).files.filter(({ path }) => wanted.has(path));
  }
  if (!(await storage.exists())) throw new MissingError(storage.location);
  const files: StoredFile[] = [];
  for (const path of paths) {
    const { folder } = splitPath(path);
    const file = !folder || (enter?.(folder) ?? true) ? await storage.stat(path) : undefined;
    if (file) files.push(file);
  }
  return files;
}

/**
 * The files that make up a table now. Throws `MissingError` if its folder is gone, and `StorageError` if any part
 * of it cannot be listed.
 */
export async function listTable(
  table: TableLocation,
  enter?: (folder: string) => boolean,
): Promise<readonly StoredFile[]> {
  const { storage, file, paths, isExcluded, fromCatalog } = table;
  // A catalog's table is there if the catalog says so, whatever its folder holds.
  if (fromCatalog && !(fromCatalog.metadata && (await storage.exists()))) return [];
  if (paths) return presentFiles(storage, paths, enter);
  if (file !== undefined && !isSeries(file)) {
    const found = await storage.stat(file);
    if (!found) throw new MissingError(joinPath(storage.location, file));
    return [found];
  }
  const listing = withBrokenLinks(await (enter ? storage.list(enter) : listAll(storage)));
  const error = listing.errors.find(({ path }) => isVisible(path) && !isExcluded?.(path));
  if (error) throw new StorageError(`${joinPath(storage.location, error.path)} cannot be listed: ${error.reason}`);
  const files = listing.files.filter((one) => affectsTable(one) && !isExcluded?.(one.path));
  return table.shared || file ? ownFiles(files, file, templateOf(table.options)) : files;
}

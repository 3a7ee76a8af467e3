import { createHash } from 'node:crypto';
import { canReuse, type RejectedFile, type Survey } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { stemOf } from '@cadastre/lake/files/formats';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { joinPath, splitPath } from '@cadastre/system/paths';
import pMap from 'p-map';
import { rejection } from './data-files.ts';

// A folder cannot swap many files for one in a single step. So `compact` first puts a journal there, then the merged
// file, and then removes the small files and the journal. While the journal and the merged file are both there, the
// small files are no part of the table.

export const JOURNAL = '_cadastre-compaction.json';

export interface Journal {
  /** Stands for the machine and the workspace that wrote it. */
  readonly by: string;
  readonly at: string;
  /** Paths are names in the journal's folder. */
  readonly merged: string;
  readonly replaces: readonly StoredFile[];
}

const MERGED = /-m\d{12}(?=\.parquet$)/;

/** A name in the series of the first file, which no writer would use again. The same files always give the same one. */
export function mergedName(files: readonly [StoredFile, ...StoredFile[]]): string {
  const hash = createHash('sha256').update(JSON.stringify(files, ['path', 'bytes', 'stamp']));
  const digits = String(hash.digest().readUIntBE(0, 6)).padStart(12, '0').slice(-12);
  return `${stemOf(splitPath(files[0].path).name.replace(MERGED, '')).slice(0, 150)}-m${digits}.parquet`;
}

export async function journalIn(storage: Storage, folder: string): Promise<Journal | undefined> {
  const path = joinPath(folder, JOURNAL);
  const stored = await storage.readText(path);
  if (!stored) return undefined;
  try {
    const journal: Journal = JSON.parse(stored.text);
    if ([journal.merged, ...journal.replaces.map((file) => file.path)].every((name) => /^[^/\\]+$/.test(name)))
      return journal;
  } catch {
    // It is reported below, like one that names files elsewhere.
  }
  throw new UnreadableError(`${path} is damaged. Check that folder for rows that are there twice, and remove the file`);
}

/** Of the files that a journal names, one that was written again since then may or may not repeat the merged rows. */
export function replacedAmong(journal: Journal, files: readonly StoredFile[]): RejectedFile[] {
  const replaced = new Map(journal.replaces.map((file) => [file.path, file]));
  return files.flatMap((file) => {
    const was = replaced.get(splitPath(file.path).name);
    if (!was) return [];
    return canReuse(was, file)
      ? rejection(file, `its rows are in ${journal.merged}. "cadastre compact --apply" removes it`, true)
      : rejection(
          file,
          `it changed after its rows went into ${journal.merged}. Remove it, or rename it if its rows are new`,
        );
  });
}

/** The files of a listing that an unfinished compaction has replaced. */
export async function replacedFiles(
  storage: Storage,
  listing: readonly StoredFile[],
  previous: Survey | undefined,
): Promise<RejectedFile[]> {
  const merged = listing.filter(({ path }) => MERGED.test(path));
  if (merged.length === 0) return [];
  const folderOf = ({ path }: StoredFile): string => splitPath(path).folder;
  // A compaction that the last survey found finished needs no further request.
  const known = previous && (await fileIndexOf(previous).lookUp(merged.map(({ path }) => path)));
  const unsettled = new Set(previous?.rejected.map(folderOf));
  const folders = groupBy(listing, folderOf);
  const doubtful = merged.filter((file) => !known?.has(file.path) || unsettled.has(folderOf(file)));
  const replacedIn = async ([folder, own]: [string, StoredFile[]]): Promise<RejectedFile[]> => {
    const files = folders.get(folder) ?? [];
    const journal = files.length > 1 ? await journalIn(storage, folder) : undefined;
    const isCommitted = own.some(({ path }) => splitPath(path).name === journal?.merged);
    return journal && isCommitted ? replacedAmong(journal, files) : [];
  };
  return (await pMap(groupBy(doubtful, folderOf), replacedIn, { concurrency: storage.concurrency })).flat();
}

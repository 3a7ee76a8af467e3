import { sum } from '@cadastre/core/collections';
import { openStorage } from '@cadastre/storage/schemes';
import type { Listing, Omission } from '@cadastre/storage/storage';
import { joinPath, splitPath } from '@cadastre/system/paths';
import type { FileReader } from '../files/read-files.ts';
import { kindOfFile } from '../tables/file-kinds.ts';
import { markedTable } from '../tables/formats.ts';
import { Inspector } from '../tables/inspector.ts';
import {
  affectsTable,
  isVisible,
  listAll,
  listTable,
  reasonToSkip,
  tableAt,
  withBrokenLinks,
} from '../tables/listing.ts';
import { isSeries } from '../tables/series.ts';
import { type Discovery, discoverTables, type FoundTable } from './discover.ts';

/** Why a path below a lake's root is left out, if it is. */
export type Exclusion = (path: string) => string | undefined;

export interface LakeSpec extends Discovery {
  readonly location: string;
  /** The whole location is one table, so none is looked for below it. */
  readonly isOneTable: boolean;
  readonly exclusion?: Exclusion;
  /** Where its tables' metadata may lead. */
  readonly places?: readonly string[];
  /** The path template was given for this location, and not for a lake around it. */
  readonly ownsTemplate?: boolean;
}

/** What became of the files that a scan saw, by their paths below the lake's root. */
export interface Tally {
  /** Counted from listings, apart from the outcomes, so that a file that went missing between them would show. */
  seen: number;
  catalogued: number;
  readonly skipped: Omission[];
  readonly failed: Omission[];
}

export interface FoundLake extends LakeSpec {
  /** The folder, or the catalog, that its tables' paths start at. */
  readonly root: string;
  readonly tables: readonly FoundTable[];
  /** Paths that may hold data and could not be listed. */
  readonly unlisted: readonly Omission[];
  /** So far it has outcomes only for the files that are in no table. */
  readonly tally: Tally;
}

/** The folder that a table's file paths start at, below the lake's root. */
export const folderOf = ({ path, loose }: FoundTable): string => (loose ? splitPath(path).folder : path);

/** Whether any file of a table is in a format that is read, so that the table may become an asset. */
export async function holdsData(lake: FoundLake, found: FoundTable, reader: FileReader): Promise<boolean> {
  if (found.path === '' || found.opened) return true;
  const storage = await openStorage(joinPath(lake.root, folderOf(found)));
  const inspector = new Inspector(storage, reader, lake.options);
  for (const file of found.files) {
    if (kindOfFile(file).kind === 'data' || markedTable(file.path)) return true;
    const [content] = await inspector.contentsOf([file]);
    if (content?.outcome === 'data' || (content?.outcome === 'skipped' && content.mayBe)) return true;
  }
  return false;
}

/** Lists a lake once and finds its tables. Throws `StorageError` if the root cannot be listed. */
export async function findTables(spec: LakeSpec, reader: FileReader): Promise<FoundLake> {
  const whole = await tableAt(spec.location);
  const { storage } = whole;
  const loose = whole.file !== undefined;
  const exclusion = whole.file === undefined || isSeries(whole.file) ? spec.exclusion : undefined;
  const listing: Listing = loose
    ? { files: await listTable({ ...whole, options: spec.options }), passed: [], errors: [] }
    : withBrokenLinks(await listAll(storage));

  const seen = listing.files.length + listing.passed.length + listing.errors.length;
  const tally: Tally = { seen, catalogued: 0, skipped: [...listing.passed], failed: [] };
  const unlisted = listing.errors.filter(({ path, reason }) => {
    const ignored = exclusion?.(path) ?? (isVisible(path) ? undefined : reason);
    if (ignored) tally.skipped.push({ path, reason: ignored });
    else tally.failed.push({ path, reason: `it cannot be listed: ${reason}` });
    return !ignored;
  });
  const files = listing.files.filter(({ path }) => {
    const reason = exclusion?.(path);
    if (reason) tally.skipped.push({ path, reason });
    return !reason;
  });

  const tables: FoundTable[] =
    loose || spec.isOneTable
      ? [{ path: '', loose, files: loose ? files : files.filter(affectsTable) }]
      : await discoverTables(storage, files, reader, spec);
  if (sum(tables, (found) => found.files.length) < files.length) {
    const claimed = new Set(tables.flatMap((found) => found.files.map(({ path }) => joinPath(folderOf(found), path))));
    for (const { path, bytes } of files)
      if (!claimed.has(path)) tally.skipped.push({ path, reason: reasonToSkip(path, bytes) });
  }
  return { ...spec, root: storage.location, tables: tables.filter((found) => found.files.length > 0), unlisted, tally };
}

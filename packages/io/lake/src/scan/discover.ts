import type { ReadOptions } from '@cadastre/contract/read-options';
import type { Survey } from '@cadastre/contract/survey';
import { openStorage } from '@cadastre/storage/schemes';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { joinPath, splitPath } from '@cadastre/system/paths';
import type { FileReader } from '../files/read-files.ts';
import { kindOfFile } from '../tables/file-kinds.ts';
import type { TableLocation } from '../tables/format.ts';
import { type Candidate, isOneTable } from '../tables/grouping.ts';
import { templateOf } from '../tables/hive/template.ts';
import { Inspector } from '../tables/inspector.ts';
import { formatRoots } from '../tables/listing.ts';
import { ancestorsOf, below, isPartitionFile } from '../tables/roots.ts';
import { isSeries, seriesName } from '../tables/series.ts';
import { groupByRoot, groupByTemplate } from './group-by-root.ts';
import { splitFolder } from './split-folder.ts';

/** A table found below a scanned root. */
export interface FoundTable {
  /** Its folder, or for a loose table the file or the series, below the root. */
  readonly path: string;
  /** It shares its folder with other tables. */
  readonly loose: boolean;
  /** Below its folder. */
  readonly files: readonly StoredFile[];
  /** Where a catalog has the table, or why the table is not to be read. */
  readonly opened?: Pick<TableLocation, 'storage' | 'format' | 'fromCatalog'> | Error;
}

export interface Discovery {
  readonly options?: ReadOptions;
  /** The tables found before, by path, and whether each was loose. */
  readonly known: ReadonlyMap<string, boolean>;
  /** A known table's last survey, if that was made as one would be now. */
  readonly earlier?: (path: string) => Survey | undefined;
  /** The root lies in another scanned path, and is grouped as it would be there. */
  readonly isNested?: boolean;
}

const mayHoldRows = (file: StoredFile): boolean => ['data', 'unknown'].includes(kindOfFile(file).kind);

/** The folders that still have a loose table of before. Parts with no name are loose only for their neighbours' sake. */
function splitFolders(known: Discovery['known'], files: readonly StoredFile[]): Set<string> {
  const series = [...known.keys()].filter((path) => isSeries(path) && splitPath(path).name !== seriesName(''));
  const loose = known.size ? files.filter(({ path }) => known.get(path)).map(({ path }) => path) : [];
  return new Set([...series, ...loose].map((path) => splitPath(path).folder));
}

/**
 * Finds the tables in a listing. A folder is one table if its files are parts of a series; otherwise each series or
 * file in it is. A loose table stays loose, and a whole one stays whole unless files of another series have come.
 */
export async function discoverTables(
  storage: Storage,
  files: readonly StoredFile[],
  reader: FileReader,
  { options, known, earlier, isNested }: Discovery,
): Promise<FoundTable[]> {
  const template = templateOf(options);
  const claimed = formatRoots(files);
  const split = splitFolders(known, files);
  let groups = groupByRoot(files, claimed);
  if (template) {
    const isKnown = (root: string): boolean => known.get(root) === false;
    groups = await groupByTemplate(groups, claimed, template, new Inspector(storage, reader, options), isKnown);
  }
  const containers = new Set([...groups].flatMap(([root, some]) => (some.some(mayHoldRows) ? ancestorsOf(root) : [])));

  const tables: FoundTable[] = [];
  const hosts = new Map<string, StoredFile[]>();
  for (const [root, members] of [...groups].sort(([a], [b]) => a.length - b.length)) {
    const host = claimed.has(root) ? undefined : ancestorsOf(root).find((above) => hosts.has(above));
    const from = host ?? root;
    const own = from ? members.map((file) => ({ ...file, path: below(file.path, from) })) : members;
    if (host !== undefined) {
      for (const file of own) hosts.get(host)?.push(file);
      continue;
    }
    const location = joinPath(storage.location, root);
    const isKnown = known.get(root) === false;
    const folder: Candidate = {
      name: splitPath(location).name,
      files: own,
      inspector: new Inspector(await openStorage(location), reader, options, isKnown ? earlier?.(root) : undefined),
      template,
      isKnown,
      isContainer: containers.has(root),
      isTop: root === '' && !isNested,
    };
    const isLoose = (name: string): boolean => known.get(joinPath(root, name)) === true;
    // A template that fits a loose file is the user's word that it is a part.
    const staysSplit =
      split.has(root) && own.some(({ path }) => !template?.match(splitPath(path).folder, splitPath(path).name));
    if (claimed.has(root) || (!staysSplit && (await isOneTable(folder)))) {
      tables.push({ path: root, loose: false, files: own });
      if (!claimed.has(root) && own.some(({ path }) => isPartitionFile(path, template))) hosts.set(root, own);
    } else {
      for (const { name, files } of await splitFolder(folder, isLoose))
        tables.push({ path: joinPath(root, name), loose: true, files });
    }
  }
  return tables;
}

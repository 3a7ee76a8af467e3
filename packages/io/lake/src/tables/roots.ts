import { splitPath } from '@cadastre/system/paths';
import { isPartitionFolder } from './hive/paths.ts';
import type { PathTemplate } from './hive/template.ts';

/** Folders that writers make inside a table: dates, batch numbers, UUIDs, Hive's union folders. */
const MACHINE_FOLDER =
  /^(\d[\d_T-]*|\d{4}-?(Q\d|W\d\d)|\d{4}[-.]\d\d[-.]\d\d([ T_][\d:.%AZ+-]+)?|[0-9a-f-]{32,}|HIVE_UNION_SUBDIR_\d+|(batch|bucket|part|run|attempt)[-_]?\d+)$/;

export const below = (path: string, folder: string): string => (folder ? path.slice(folder.length + 1) : path);

/** The folders above a path, from the top. */
export function ancestorsOf(path: string): string[] {
  const steps = path.split('/');
  return path ? steps.map((_, i) => steps.slice(0, i).join('/')) : [];
}

/** The root of the table that a folder of data files is part of: the last folder that a person named. */
export function tableFolderOf(folder: string): string {
  let end = folder.length;
  while (end > 0) {
    const start = folder.lastIndexOf('/', end - 1) + 1;
    const step = folder.slice(start, end);
    if (!isPartitionFolder(step) && !MACHINE_FOLDER.test(step)) break;
    end = Math.max(0, start - 1);
  }
  return folder.slice(0, end);
}

/**
 * The root from which a file's folders fit a template, if there is one. That is its table's folder or one above, and
 * for choice one from which the template leaves no folder over.
 */
export function templateRootOf(path: string, template: PathTemplate): string | undefined {
  const { folder, name } = splitPath(path);
  const own = tableFolderOf(folder);
  const fits = [own, ...ancestorsOf(own).reverse()].flatMap((root) => {
    const rest = below(folder, root);
    const match = template.match(rest, name);
    return match?.isLikely && template.follow(rest)?.taken ? { root, isExact: match.dropped.length === 0 } : [];
  });
  return (fits.find(({ isExact }) => isExact) ?? fits[0])?.root;
}

/** Whether a file below a table's folder lies in none that could be another table's. */
export function isOwnFile(path: string, template?: PathTemplate): boolean {
  return (
    tableFolderOf(splitPath(path).folder) === '' || (template !== undefined && templateRootOf(path, template) === '')
  );
}

/** Whether a file makes the folder that its path starts at a partitioned table, which then owns all that lies below. */
export function isPartitionFile(path: string, template?: PathTemplate): boolean {
  if (/^[^/=]+=[^/]*\//.test(path) && isOwnFile(path)) return true;
  return template !== undefined && templateRootOf(path, template) === '';
}

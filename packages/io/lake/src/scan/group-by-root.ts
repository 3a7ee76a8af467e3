import { at, groupBy, lastMemoized } from '@cadastre/core/collections';
import type { StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import { isPartName, kindOfFile } from '../tables/file-kinds.ts';
import { areAlike } from '../tables/grouping.ts';
import type { PathTemplate } from '../tables/hive/template.ts';
import type { Inspector } from '../tables/inspector.ts';
import { affectsTable } from '../tables/listing.ts';
import { ancestorsOf, below, isPartitionFile, tableFolderOf, templateRootOf } from '../tables/roots.ts';

/** Files by their paths below the scanned root, under the root folder of their table. */
export type Groups = Map<string, StoredFile[]>;

/** Groups files by their paths alone. `claimed` are the folders whose table format decides about everything below. */
export function groupByRoot(files: readonly StoredFile[], claimed: ReadonlySet<string>): Groups {
  const claimOf = (folder: string): string | undefined => {
    if (claimed.has(folder)) return folder;
    return folder && claimed.size ? claimOf(folder.slice(0, Math.max(0, folder.lastIndexOf('/')))) : undefined;
  };
  const rootOf = lastMemoized(tableFolderOf);
  const groups = groupBy(files, (file) => {
    const { folder } = splitPath(file.path);
    const claim = claimOf(folder);
    if (claim === undefined) return kindOfFile(file).kind === 'other' ? undefined : rootOf(folder);
    return affectsTable({ ...file, path: below(file.path, claim) }) ? claim : undefined;
  });
  groups.delete(undefined);
  return groups as Groups;
}

/**
 * Moves files to the roots from which they fit a template. From a lake's own root, `{code}` fits any table's folder, so
 * named folders are taken for values only if they have like columns and no partitioned table lies among them.
 */
export async function groupByTemplate(
  groups: Groups,
  claimed: ReadonlySet<string>,
  template: PathTemplate,
  inspector: Inspector,
  isKnown: (root: string) => boolean,
): Promise<Groups> {
  const located = [...groups].flatMap(([own, files]) =>
    files.map((file) => ({ file, own, root: claimed.has(own) ? own : (templateRootOf(file.path, template) ?? own) })),
  );
  const moves = groupBy(
    located.filter(({ own, root }) => own !== root),
    ({ root }) => root,
  );
  const movers = new Map([...moves].map(([root, members]) => [root, new Set(members.map(({ own }) => own))]));
  const partitioned = groupBy(located, ({ file, root }) => isPartitionFile(below(file.path, root), template) && root);
  const hasTableBelow = new Set(
    [...partitioned.keys(), ...claimed].flatMap((root) =>
      root === false ? [] : ancestorsOf(root).filter((above) => !movers.get(above)?.has(root)),
    ),
  );
  const accepted = new Set<string>();
  for (const [root, members] of moves) {
    const isTable = isKnown(root) || groups.get(root)?.every(({ path }) => isPartName(splitPath(path).name));
    const samples = [...groupBy(members, ({ own }) => own).values()].map((same) => at(same, 0).file);
    if (isTable || (!hasTableBelow.has(root) && areAlike(await inspector.columnsOf(samples)))) accepted.add(root);
  }
  const regrouped = groupBy(located, ({ own, root }) => (accepted.has(root) ? root : own));
  return new Map([...regrouped].map(([root, members]) => [root, members.map(({ file }) => file)]));
}

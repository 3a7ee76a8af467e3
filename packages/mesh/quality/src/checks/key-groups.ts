import type { FileRecord } from '@cadastre/contract/survey';
import { compareScalars, type Scalar } from '@cadastre/contract/values';
import type { Extent, StoredColumn } from './column.ts';

type Group = readonly FileRecord[];

/** Splits files wherever their bounds on a column leave a gap. One file with no bounds keeps them all together. */
function splitBy({ extents }: StoredColumn, files: Group): Group[] {
  const bounded = files.map((file) => [file, extents().get(file)] as const);
  if (!bounded.every((one): one is readonly [FileRecord, Extent] => one[1] !== undefined)) return [files];
  const groups: FileRecord[][] = [];
  let end: Scalar | undefined;
  for (const [file, [least, greatest]] of bounded.sort(([, a], [, b]) => compareScalars(a[0], b[0]))) {
    if (end === undefined || compareScalars(least, end) > 0) groups.push([]);
    groups.at(-1)?.push(file);
    if (end === undefined || compareScalars(greatest, end) > 0) end = greatest;
  }
  return groups;
}

/** The files that may hold a key, in groups such that no value of it can be in two. */
export function keyGroups(columns: readonly StoredColumn[], files: Group): Group[] {
  const keyed = files.filter((file) => columns.every(({ extents }) => extents().has(file)));
  let groups: Group[] = keyed.length ? [keyed] : [];
  // A split by a later column can open a gap in an earlier one, as in a key of an id within each tenant.
  for (const column of [...columns, ...columns.slice(0, -1)])
    groups = groups.flatMap((group) => splitBy(column, group));
  return groups;
}

/** Bounds on a column over some files, if each has them. */
export function extentOver({ extents }: StoredColumn, files: Group): Extent | undefined {
  let whole: Extent | undefined;
  for (const file of files.filter((one) => extents().has(one))) {
    const own = extents().get(file);
    if (!own) return undefined;
    const [least, greatest] = whole ?? own;
    whole = [
      compareScalars(own[0], least) < 0 ? own[0] : least,
      compareScalars(own[1], greatest) > 0 ? own[1] : greatest,
    ];
  }
  return whole;
}

/** The files that may hold a value of a column within some bounds. */
export function filesWithin({ extents }: StoredColumn, files: Group, bounds: Extent | undefined): Group {
  return files.filter((file) => {
    const own = extents().get(file);
    if (!own || !bounds) return extents().has(file);
    return compareScalars(own[0], bounds[1]) <= 0 && compareScalars(own[1], bounds[0]) >= 0;
  });
}

import type { FileRecord } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';

/** What `compact` makes a file's size, unless it is told another. */
export const COMPACT_BYTES = 128_000_000;

type Files = [FileRecord, ...FileRecord[]];

/**
 * The files that compaction leaves, each as the files that go into it. One of less than half the size is merged with
 * those after it that have its folder, partition and schema. A table with a log minds neither folders nor schemas.
 */
export function mergesOf(
  files: readonly FileRecord[],
  most: { bytes: number; rows?: number },
  hasLog = false,
): Files[] {
  const { bytes: mostBytes, rows: mostRows = Infinity } = most;
  const placeOf = ({ path, partition, schema }: FileRecord): string =>
    JSON.stringify([partition, hasLog || [path.slice(0, path.lastIndexOf('/') + 1), schema]]);
  const merges: Files[] = [];
  for (const alike of groupBy(files, placeOf).values()) {
    let open: { files: Files; bytes: number; rows: number } | undefined;
    for (const file of alike) {
      const { bytes, rows } = file;
      if (2 * bytes >= mostBytes || 2 * rows >= mostRows) merges.push([file]);
      else if (open && open.bytes + bytes <= mostBytes && open.rows + rows <= mostRows) {
        open.files.push(file);
        open.bytes += bytes;
        open.rows += rows;
      } else {
        open = { files: [file], bytes, rows };
        merges.push(open.files);
      }
    }
  }
  return merges;
}

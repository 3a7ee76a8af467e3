import type { FileRecord, FileSchema } from '@cadastre/contract/survey';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { type FileLayout, fileLayoutOf } from '@cadastre/cost/layout';
import { mergesOf } from '@cadastre/cost/merges';
import { keyOf } from '@cadastre/cost/prune';
import { readStructure } from '@cadastre/lake/files/parquet/row-groups';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { mergedName } from '@cadastre/lake/tables/hive/compaction';
import { pathReader } from '@cadastre/lake/tables/hive/path-values';
import { templateOfKey } from '@cadastre/lake/tables/hive/template';
import { seriesOf } from '@cadastre/lake/tables/series';
import { joinPath, splitPath } from '@cadastre/system/paths';
import pMap from 'p-map';

/** Small files of one folder and one schema that become one file. */
export interface Merge {
  readonly files: readonly [FileRecord, ...FileRecord[]];
  readonly path: string;
  readonly layout: FileLayout;
}

/** Small files that have to stay as they are. */
export interface LeftAlone {
  readonly folder: string;
  readonly files: number;
  readonly reason: string;
}

/** The small files are removed, so whatever a merged file could not say exactly as they do rules the merge out. */
function whyUnmergeable({ columns, isGeoParquet }: FileSchema): string | undefined {
  const odd = columns.find(({ type, physical }) => physical !== undefined || /\bNULL\b/.test(type));
  if (odd) return `${odd.name} would not keep its type`;
  if (columns.some(({ original, fields }) => original !== undefined || fields))
    return 'their fields have ids, lengths or names that would be lost';
  return isGeoParquet ? 'their GeoParquet metadata would be lost' : undefined;
}

/** Whether a scan would take a file of this path for a part of the same table and partition as another. */
function placeTest({ options, isExcluded }: TableLocation, { survey }: Surveyed) {
  const template = templateOfKey(options, survey.partitionKey);
  const read = pathReader(options, template);
  const placeOf = (path: string): string =>
    JSON.stringify([seriesOf(path, template), read(path).shape.names, read(path).values]);
  return (path: string, other: string): boolean => !isExcluded?.(path) && placeOf(path) === placeOf(other);
}

/** Merged files follow the layout that the table's largest file was written with, as far as their columns allow. */
export async function planMerges(
  table: TableLocation,
  current: Surveyed,
  fileBytes: number,
): Promise<{ merges: Merge[]; leftAlone: LeftAlone[] }> {
  const { storage, survey } = current;
  const files = await fileIndexOf(survey).all();
  const largest = files.reduce((most, file) => (file.bytes > most.bytes ? file : most), at(files, 0));
  const { layout: spec = {} } = await readStructure(storage, largest);
  const isInPlace = placeTest(table, current);
  const [merges, refused]: [Merge[], LeftAlone[]] = [[], []];
  for (const own of mergesOf(files, { bytes: fileBytes, rows: spec.fileRows }).filter(({ length }) => length > 1)) {
    const [schema, { folder }] = [at(survey.schemas, own[0].schema), splitPath(own[0].path)];
    const path = joinPath(folder, mergedName(own));
    const structures = await pMap(own, (file) => readStructure(storage, file), { concurrency: storage.concurrency });
    const reason =
      whyUnmergeable(schema) ??
      (structures.some(({ hasInt96 }) => hasInt96) && 'their INT96 times would become another type to Spark');
    const layout = fileLayoutOf(schema.columns, keyOf(survey), spec);
    if (reason || !isInPlace(path, own[0].path))
      refused.push({ folder, files: own.length, reason: reason || "their names are a part of the table's key" });
    else merges.push({ files: own, path, layout: 'problems' in layout ? {} : layout });
  }
  const leftAlone = [...groupBy(refused, ({ folder, reason }) => `${folder} ${reason}`).values()];
  return { merges, leftAlone: leftAlone.map((same) => ({ ...same[0], files: sum(same, (one) => one.files) })) };
}

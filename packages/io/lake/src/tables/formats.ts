import { ASSET_FORMATS, type AssetFormat } from '@cadastre/contract/survey';
import { withArticle } from '@cadastre/core/text';
import { type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import type { FileFormat } from '../files/format.ts';
import { FILE_FORMATS } from '../files/formats.ts';
import { DELTA } from './delta/format.ts';
import type { Marker, TableFormat, TableFormatName, TableLocation } from './format.ts';
import { HIVE } from './hive/format.ts';
import { ICEBERG } from './iceberg/format.ts';
import { PRODUCT } from './product/format.ts';
import { SPARK } from './spark/format.ts';

export const TABLE_FORMATS: Record<TableFormatName, TableFormat> = {
  hive: HIVE,
  delta: DELTA,
  iceberg: ICEBERG,
  spark: SPARK,
  product: PRODUCT,
};

/** Formats that are recognised only to be refused, because reading their folders as Hive's would give wrong rows. */
const UNSUPPORTED: readonly Marker[] = [{ title: 'Hudi', folder: '.hoodie' }];

/** `format` is left out for one that is not supported. */
export const MARKERS: readonly (Marker & { readonly format?: TableFormat })[] = [
  ...UNSUPPORTED,
  ...Object.values(TABLE_FORMATS).flatMap((format) => (format.marker ? { ...format.marker, format } : [])),
];

/** A stream's folder that was converted keeps its old log, and Delta may write Iceberg metadata, later, beside its own. */
const PRECEDENCE = [ICEBERG, DELTA];

/** The two formats behind the `format` of a survey or an entry. */
export function formatsOf({ format }: { readonly format: AssetFormat }): { table: TableFormat; file: FileFormat } {
  const { table, file } = ASSET_FORMATS[format];
  return { table: TABLE_FORMATS[table], file: FILE_FORMATS[file] };
}

/** If a file is a table format's metadata: the root folder of that table, and its format. */
export function markedTable(path: string): { root: string; title: string; format?: TableFormat } | undefined {
  for (const { folder, file, title, format } of MARKERS) {
    if (!path.includes(folder)) continue;
    const steps = path.split('/');
    const depth = steps
      .slice(0, -1)
      .findIndex((step, i) => step === folder && (file?.test(steps.slice(i + 1).join('/')) ?? true));
    if (depth >= 0) return { root: steps.slice(0, depth).join('/'), title, format };
  }
  return undefined;
}

/** If a file is metadata without which its table would have wrong rows: the table's root, and the metadata's folder there. */
export function essentialMetadata(path: string): { root: string; folder: string } | undefined {
  const marked = markedTable(path);
  const marker = marked?.format?.marker;
  return marked && marker?.isEssential ? { root: marked.root, folder: marker.folder } : undefined;
}

/** A table is Hive's unless it has another format's metadata. Throws `UnreadableError` if it cannot be read as one table. */
export function recogniseFormat(table: TableLocation, listing: readonly StoredFile[]): TableFormat {
  if (table.format) return TABLE_FORMATS[table.format];
  let found = HIVE;
  for (const { path } of listing) {
    const marked = markedTable(path);
    if (!marked) continue;
    const { root, title, format } = marked;
    if (!format) {
      throw new UnreadableError(
        `${root && `${root} is `}an Apache ${title} table, which is not supported: its folders may hold deleted rows. Leave it out with --exclude`,
      );
    }
    if (root) throw new UnreadableError(`${root} is ${withArticle(title)} table of its own. Scan it on its own`);
    if (PRECEDENCE.indexOf(format) >= PRECEDENCE.indexOf(found)) found = format;
  }
  return found;
}

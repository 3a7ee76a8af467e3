import { type RejectedFile, recordsIn } from '@cadastre/contract/survey';
import { at, groupBy } from '@cadastre/core/collections';
import type { FileFormatName } from '@cadastre/lake/files/format';
import { FALLBACK_FORMAT, FILE_FORMAT_NAMES, FILE_FORMATS } from '@cadastre/lake/files/formats';
import { readWith } from '@cadastre/lake/survey/read-with';
import type { StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import { type Content, LEAVE_OUT } from '../contents.ts';
import type { PlanContext, TableLocation } from '../format.ts';
import { isOneTable } from '../grouping.ts';
import { Inspector } from '../inspector.ts';
import { isOwnFile } from '../roots.ts';
import { isSeries, seriesOf } from '../series.ts';
import { templateOf } from './template.ts';

export interface DataFiles {
  readonly format: FileFormatName;
  readonly files: readonly StoredFile[];
  readonly rejected: readonly RejectedFile[];
}

export function rejection({ path, bytes, stamp }: StoredFile, reason: string, isSkipped = false): RejectedFile {
  return { path, bytes, stamp, outcome: isSkipped ? 'skipped' : 'failed', reason };
}

/** The format of most files. With none, lone records of JSON make a table if their paths are numbered. */
function formatOf(listing: readonly StoredFile[], contents: readonly Content[]): FileFormatName | undefined {
  const groups = groupBy(contents, (content) => content.outcome === 'data' && content.format);
  const size = (format: FileFormatName): number => groups.get(format)?.length ?? 0;
  const [most] = FILE_FORMAT_NAMES.filter(size).sort((a, b) => size(b) - size(a));
  const lone = (content: Content, i: number) =>
    (content.outcome === 'skipped' && (content.isDataAlone || /[\d=]/.test(at(listing, i).path)) && content.mayBe) ||
    [];
  return most ?? contents.flatMap(lone)[0];
}

/** The files that a scan would take for other tables, because they have come since the folder was found to be one. */
async function strangersAmong(
  { storage, options }: TableLocation,
  listing: readonly StoredFile[],
  inspector: Inspector,
  { previous }: PlanContext,
): Promise<ReadonlySet<StoredFile>> {
  if (!previous) return new Set();
  const template = templateOf(options);
  const files = listing.filter(({ path }) => isOwnFile(path, template));
  const { name } = splitPath(storage.location);
  if (await isOneTable({ name, files, inspector, template, isKnown: true })) return new Set();
  const [first = at(files, 0)] = recordsIn(previous.files);
  return new Set(files.filter(({ path }) => seriesOf(path, template) !== seriesOf(first.path, template)));
}

/** Settles a table's file format, and sets aside every file that is not of it. */
export async function dataFilesOf(
  table: TableLocation,
  listing: readonly StoredFile[],
  context: PlanContext,
): Promise<DataFiles> {
  const { reader, previous } = context;
  const earlier = previous?.readWith === readWith(table) ? previous : undefined;
  const inspector = new Inspector(table.storage, reader, table.options, earlier);
  const isNamed = table.file !== undefined && !isSeries(table.file) && !table.shared;
  const contents = await inspector.contentsOf(listing, isNamed);
  const strangers =
    table.shared && table.file === undefined ? await strangersAmong(table, listing, inspector, context) : undefined;
  const format = formatOf(listing, contents);
  const [files, rejected]: [StoredFile[], RejectedFile[]] = [[], []];
  listing.forEach((file, i) => {
    const content = at(contents, i);
    if (content.outcome !== 'data') {
      if (format && content.outcome === 'skipped' && content.mayBe === format) files.push(file);
      else rejected.push(rejection(file, content.reason, content.outcome === 'skipped'));
    } else if (strangers?.has(file)) {
      const fix = 'Run "cadastre refresh" to make it an asset of its own, or scan the folder with --name to join them';
      rejected.push(rejection(file, `its name is of another series than the table's files. ${fix}`));
    } else if (format && content.format !== format) {
      const [own, others] = [content.format, format].map((name) => FILE_FORMATS[name].title);
      const reason = `a ${own} file in a ${others} table. ${LEAVE_OUT}, or scan its own path to make it an asset`;
      rejected.push(rejection(file, reason));
    } else files.push(file);
  });
  return { format: format ?? FALLBACK_FORMAT, files, rejected };
}

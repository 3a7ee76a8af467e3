import type { Finding, RejectedFile } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { groupBy, memoized } from '@cadastre/core/collections';
import { compareText, sameName } from '@cadastre/core/text';
import type { StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import { LEAVE_OUT } from '../contents.ts';
import type { PlanContext, PlannedFile, TableLocation, TablePlan } from '../format.ts';
import { isOwnFile } from '../roots.ts';
import { replacedFiles } from './compaction.ts';
import { type DataFiles, dataFilesOf, rejection } from './data-files.ts';
import { type PathValues, pathReader } from './path-values.ts';
import { ONLY_PARTITIONS } from './paths.ts';
import { type PathTemplate, templateOf } from './template.ts';

interface Located {
  readonly file: StoredFile;
  readonly values: PathValues;
}

const SET_APART = `${LEAVE_OUT}, or scan its own path to make it an asset`;

function misfit({ segments, repeated, fitsTemplate }: PathValues, key: readonly string[], template?: PathTemplate) {
  if (repeated) return `its path has the key ${repeated} twice. Scan the outer of the two folders, or use --exclude`;
  if (template && !fitsTemplate)
    return `its path does not fit the template ${template.text}. Give another with --path-template, or use --exclude`;
  const has = segments.map(({ name }) => name).join(', ');
  const where = has ? `its path has the key ${has}` : 'a stray file outside any partition folder';
  return `${where}, but the table's key is ${key.join(', ')}. ${SET_APART}`;
}

/** A template that is given for a whole lake has no say in a table that it does not fit. */
function fittingTemplate({ options, shared, file }: TableLocation, files: readonly StoredFile[]) {
  const template = templateOf(options);
  const fits = ({ path }: StoredFile): boolean => {
    const { folder, name } = splitPath(path);
    const match = template?.match(folder, name);
    return match !== undefined && (match.isLikely || !(shared || file));
  };
  return template && files.some(fits) ? template : undefined;
}

function spellingFindings(located: readonly Located[]): Finding[] {
  const spelled = located.find(({ values }) => values.segments.some(({ spelledNull }) => spelledNull));
  if (!spelled) return [];
  const text = spelled.values.segments.find(({ spelledNull }) => spelledNull)?.value;
  const message =
    `${splitPath(spelled.file.path).folder || spelled.file.path} spells a value NULL, as DuckDB up to 1.4 wrote nulls. ` +
    `A text key reads it as text; scan with --null ${text} if it means null`;
  return [{ code: 'null-spelling', message }];
}

/** Reads a table's key from its files' paths. Where they disagree, the key that most of them have is taken. */
export function planPaths(table: TableLocation, data: DataFiles): TablePlan {
  const template = fittingTemplate(table, data.files);
  const read = pathReader(table.options, template);
  const located = data.files.map((file): Located => ({ file, values: read(file.path) }));
  const keyed = located.filter(
    ({ values }) => values.segments.length > 0 && !values.repeated && (values.fitsTemplate || !template),
  );
  const [winners] = [...groupBy(keyed, ({ values }) => values.signature).values()].sort(
    (a, b) =>
      b.length - a.length ||
      b[0].values.segments.length - a[0].values.segments.length ||
      compareText(a[0].values.signature, b[0].values.signature),
  );
  const orders = [...groupBy(winners ?? [], ({ values }) => values.order).values()].sort((a, b) => b.length - a.length);
  const model = orders[0]?.[0];
  const key = model?.values.segments.map(({ name }) => name) ?? [];

  const partitionOf = memoized(({ segments, order, repeated }: PathValues): Value[] | undefined => {
    if (order === model?.values.order) return segments.map(({ value }) => value);
    const values = key.map((name) => segments.find((segment) => sameName(segment.name, name))?.value);
    return repeated || values.includes(undefined) ? undefined : (values as Value[]);
  });
  const isNested = (path: string): boolean => !template && !ONLY_PARTITIONS.test(path) && !isOwnFile(path);
  const files: PlannedFile[] = [];
  const rejected: RejectedFile[] = [...data.rejected];
  for (const { file, values } of located) {
    const partition = values.signature === (model?.values.signature ?? '') ? partitionOf(values) : undefined;
    if (!partition) rejected.push(rejection(file, misfit(values, key, template)));
    else if (table.shared && model && isNested(file.path)) {
      const reason = `it lies in a plain folder among the table's partitions. Scan the table with --name to read it. ${SET_APART}`;
      rejected.push(rejection(file, reason));
    } else files.push({ file, partition });
  }

  const findings = spellingFindings(located);
  if (orders[1]) {
    const message = `the key's folders come in different orders: ${model?.file.path} and ${orders[1][0].file.path}`;
    findings.unshift({ code: 'key-order', message });
  }
  const placed = rejected.map((file) => ({ ...file, partition: model && partitionOf(read(file.path)) }));
  return { format: data.format, key, files, rejected: placed, findings };
}

export async function planHive(
  table: TableLocation,
  listing: readonly StoredFile[],
  context: PlanContext,
): Promise<TablePlan> {
  const replaced = await replacedFiles(table.storage, listing, context.previous);
  const gone = new Set(replaced.map(({ path }) => path));
  const data = await dataFilesOf(table, gone.size ? listing.filter(({ path }) => !gone.has(path)) : listing, context);
  return planPaths(table, { ...data, rejected: [...data.rejected, ...replaced] });
}

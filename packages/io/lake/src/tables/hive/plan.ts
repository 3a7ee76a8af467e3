import type { Finding, RejectedFile } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { compareText, sameName } from '@cadastre/core/text';
import type { StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import { LEAVE_OUT } from '../contents.ts';
import type { PlanContext, PlannedFile, TableLocation, TablePlan } from '../format.ts';
import { isOwnFile } from '../roots.ts';
import { replacedFiles } from './compaction.ts';
import { type DataFiles, dataFilesOf, rejection } from './data-files.ts';
import { type KeyShape, type PathValues, pathReader } from './path-values.ts';
import { ONLY_PARTITIONS } from './paths.ts';
import { type PathTemplate, templateOf } from './template.ts';

const SET_APART = `${LEAVE_OUT}, or scan its own path to make it an asset`;

function misfit({ shape, fitsTemplate }: PathValues, key: readonly string[], template?: PathTemplate) {
  const { names, repeated } = shape;
  if (repeated) return `its path has the key ${repeated} twice. Scan the outer of the two folders, or use --exclude`;
  if (template && !fitsTemplate)
    return `its path does not fit the template ${template.text}. Give another with --path-template, or use --exclude`;
  const has = names.join(', ');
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

function spellingFindings(files: readonly StoredFile[], located: readonly PathValues[]): Finding[] {
  const place = located.findIndex(({ spelledNull }) => spelledNull !== undefined);
  if (place < 0) return [];
  const [{ path }, text] = [at(files, place), at(located, place).spelledNull];
  const message =
    `${splitPath(path).folder || path} spells a value NULL, as DuckDB up to 1.4 wrote nulls. ` +
    `A text key reads it as text; scan with --null ${text} if it means null`;
  return [{ code: 'null-spelling', message }];
}

/** The files with one order of their key's names: how many there are, and the first. */
interface Tally {
  readonly shape: KeyShape;
  readonly first: string;
  files: number;
}

/** Of the key that most files have, each order of its names, the commonest first. */
function winningOrders(files: readonly StoredFile[], located: readonly PathValues[], template?: PathTemplate): Tally[] {
  const byOrder = new Map<string, Tally>();
  located.forEach(({ shape, fitsTemplate }, i) => {
    if (shape.names.length === 0 || shape.repeated || (template && !fitsTemplate)) return;
    const tally = byOrder.get(shape.order);
    if (tally) tally.files++;
    else byOrder.set(shape.order, { shape, first: at(files, i).path, files: 1 });
  });
  const total = (orders: readonly Tally[]): number => sum(orders, (order) => order.files);
  const [winners = []] = [...groupBy(byOrder.values(), ({ shape }) => shape.signature).values()].sort(
    (a, b) =>
      total(b) - total(a) ||
      b[0].shape.names.length - a[0].shape.names.length ||
      compareText(a[0].shape.signature, b[0].shape.signature),
  );
  return winners.toSorted((a, b) => b.files - a.files);
}

/** Reads a table's key from its files' paths. Where they disagree, the key that most of them have is taken. */
export function planPaths(table: TableLocation, data: DataFiles): TablePlan {
  const template = fittingTemplate(table, data.files);
  const read = pathReader(table.options, template);
  const located = data.files.map(({ path }) => read(path));
  const [model, other] = winningOrders(data.files, located, template);
  const key = model?.shape.names ?? [];

  const partitionOf = ({ shape, values }: PathValues): readonly Value[] | undefined => {
    if (shape.order === model?.shape.order) return values;
    const found = key.map((name) => values[shape.names.findIndex((own) => sameName(own, name))]);
    return shape.repeated || found.includes(undefined) ? undefined : (found as Value[]);
  };
  const isNested = (path: string): boolean => !template && !ONLY_PARTITIONS.test(path) && !isOwnFile(path);
  const files: PlannedFile[] = [];
  const rejected: RejectedFile[] = [...data.rejected];
  for (const [i, values] of located.entries()) {
    const file = at(data.files, i);
    const partition = values.shape.signature === (model?.shape.signature ?? '') ? partitionOf(values) : undefined;
    if (!partition) rejected.push(rejection(file, misfit(values, key, template)));
    else if (table.shared && model && isNested(file.path)) {
      const reason = `it lies in a plain folder among the table's partitions. Scan the table with --name to read it. ${SET_APART}`;
      rejected.push(rejection(file, reason));
    } else files.push({ file, partition });
  }

  const findings = spellingFindings(data.files, located);
  if (model && other) {
    const message = `the key's folders come in different orders: ${model.first} and ${other.first}`;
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

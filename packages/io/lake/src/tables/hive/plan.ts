import type { Finding, RejectedFile } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, groupBy, memoized } from '@cadastre/core/collections';
import { compareText, fold } from '@cadastre/core/text';
import { FALLBACK_FORMAT, FILE_FORMAT_NAMES, FILE_FORMATS, formatOfName } from '@cadastre/lake/files/formats';
import type { StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import type { PlannedFile, TableLocation, TablePlan } from '../format.ts';
import { dataFormatOf, type Segment, segmentsOf } from './paths.ts';

interface Folder {
  readonly segments: readonly Segment[];
  readonly order: string;
  /** The key's names in a fixed order, the same for `a=1/b=2` and `B=2/a=1`. */
  readonly signature: string;
  readonly repeated?: string;
}

/** Reads folders' paths. Nearly all of a table's have the same names, which are worked out once. */
function folderReader(): (path: string) => Folder {
  const shapeOf = memoized((written: string) => {
    const names = written ? fold(written).split('\0') : [];
    const repeated = names.find((name, i) => names.indexOf(name) !== i);
    return { order: names.join('/'), signature: names.sort().join('/'), repeated };
  });
  return memoized((path: string) => {
    const segments = segmentsOf(path);
    return { segments, ...shapeOf(segments.map(({ name }) => name).join('\0')) };
  });
}

function misfit({ segments, repeated }: Folder, key: readonly string[]): string {
  if (repeated) return `its path has the key ${repeated} twice. Rename one of the folders`;
  const has = segments.map(({ name }) => name).join(', ');
  const where = has ? `its path has the key ${has}` : 'a stray file outside any partition folder';
  return `${where}, but the table's key is ${key.join(', ')}. Move it, exclude it, or scan its folder on its own`;
}

/** The files of each format, and the format that the table is taken to have. */
function byFormat({ file: named }: TableLocation, listing: readonly StoredFile[]) {
  // A file that was named is data whatever it is called.
  const forced = named === undefined ? undefined : (formatOfName(named.replace(/^[_.]+/, '')) ?? FALLBACK_FORMAT);
  const groups = groupBy(listing, ({ path }) => forced ?? dataFormatOf(path));
  return { groups, format: FILE_FORMAT_NAMES.find((name) => groups.has(name)) ?? FALLBACK_FORMAT };
}

/** Reads a table's key from its `key=value` folders. Where files disagree, the key that most of them have is taken. */
export function planHive(table: TableLocation, listing: readonly StoredFile[]): TablePlan {
  const { groups, format } = byFormat(table, listing);
  const rejected = [...groups].flatMap(([other, files]): RejectedFile[] => {
    if (!other || other === format) return [];
    const reason = `a ${FILE_FORMATS[other].title} file in a ${FILE_FORMATS[format].title} table`;
    return files.map((file) => ({ ...file, outcome: 'skipped', reason }));
  });

  const parse = folderReader();
  const located = (groups.get(format) ?? []).map((file) => ({ file, folder: parse(splitPath(file.path).folder) }));
  const keyed = located.filter(({ folder }) => folder.segments.length > 0 && !folder.repeated);
  const [winners] = [...groupBy(keyed, ({ folder }) => folder.signature).values()].sort(
    (a, b) =>
      b.length - a.length ||
      b[0].folder.segments.length - a[0].folder.segments.length ||
      compareText(a[0].folder.signature, b[0].folder.signature),
  );
  const orders = [...groupBy(winners ?? [], ({ folder }) => folder.order).values()].sort((a, b) => b.length - a.length);
  const model = orders[0]?.[0];
  const key = model?.folder.segments.map(({ name }) => name) ?? [];

  const findings: Finding[] = [];
  if (orders[1]) {
    const message = `the key's folders come in different orders: ${model?.file.path} and ${orders[1][0].file.path}`;
    findings.push({ code: 'key-order', message });
  }
  const spelled = located.find(({ folder }) => folder.segments.some(({ spelledNull }) => spelledNull));
  if (spelled) {
    const message =
      `${splitPath(spelled.file.path).folder} spells a value NULL, as DuckDB up to 1.4 wrote nulls. A text key ` +
      'reads it as text; rename the value to __HIVE_DEFAULT_PARTITION__ if it means null';
    findings.push({ code: 'null-spelling', message });
  }

  const valuesOf = memoized(({ segments, order }: Folder): Value[] =>
    order === model?.folder.order
      ? segments.map(({ value }) => value)
      : key.map((name) => at(segments, order.split('/').indexOf(fold(name))).value),
  );
  const files: PlannedFile[] = [];
  for (const { file, folder } of located) {
    if (folder.signature === (model?.folder.signature ?? '')) files.push({ file, partition: valuesOf(folder) });
    else rejected.push({ ...file, outcome: 'failed', reason: misfit(folder, key) });
  }
  return { format, key, files, rejected, findings };
}

import type { Value } from '@cadastre/contract/values';
import { groupBy } from '@cadastre/core/collections';
import type { FileFormatName } from '@cadastre/lake/files/format';
import { formatOfName } from '@cadastre/lake/files/formats';

export const NULL_MARKER = '__HIVE_DEFAULT_PARTITION__';

export interface Segment {
  readonly name: string;
  readonly value: Value;
  /** The value was spelled `NULL`, as DuckDB up to 1.4 wrote nulls. */
  readonly spelledNull: boolean;
}

/** Decodes `%XX` once. A stray `%`, and any `+`, stay as they are. */
export function decodePercent(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
    }
  });
}

export function isPartitionFolder(name: string): boolean {
  return name.indexOf('=') > 0;
}

const HIDDEN_STEP = /(?:^|\/)[_.]/;

export function isHiddenFolder(name: string): boolean {
  return /^[_.]/.test(name) && !isPartitionFolder(name);
}

/** The format of a data file, by its path. As in Hive, what begins with `_` or `.` is no data. */
export function dataFormatOf(path: string): FileFormatName | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const isHidden = HIDDEN_STEP.test(path) && (HIDDEN_STEP.test(name) || path.split('/').some(isHiddenFolder));
  return isHidden ? undefined : formatOfName(name);
}

function parseSegment(folder: string): Segment | undefined {
  if (!isPartitionFolder(folder)) return undefined;
  const equals = folder.indexOf('=');
  const raw = folder.slice(equals + 1);
  return {
    name: decodePercent(folder.slice(0, equals)),
    value: raw === NULL_MARKER ? null : decodePercent(raw),
    spelledNull: raw === 'NULL' || raw === 'null',
  };
}

/** The `key=value` steps of a folder's path, in order. */
export function segmentsOf(folder: string): Segment[] {
  return folder
    .split('/')
    .map(parseSegment)
    .filter((segment) => segment !== undefined);
}

function percent(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}

function escapeText(text: string): string {
  const escaped = text.replace(/[^\w.\-\u{a0}-\u{10ffff}]|\.$/gu, percent);
  return /^null$/i.test(text) || text === NULL_MARKER ? percent(text.slice(0, 1)) + text.slice(1) : escaped;
}

/** The folder for each value of a key column. Values that a case-folding disk would put together are escaped apart. */
export function folderNames(column: string, values: Iterable<Value>): Map<Value, string> {
  const plain = (value: Value): string => (value === null ? NULL_MARKER : escapeText(value));
  const names = new Map<Value, string>();
  for (const alike of groupBy(new Set(values), (v) => plain(v).normalize().toUpperCase().toLowerCase()).values()) {
    for (const value of alike) {
      const name = alike.length > 1 && value !== null ? value.replace(/[^a-z0-9_-]/gu, percent) : plain(value);
      names.set(value, `${escapeText(column)}=${name}`);
    }
  }
  return names;
}

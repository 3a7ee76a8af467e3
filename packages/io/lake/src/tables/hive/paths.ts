import type { Value } from '@cadastre/contract/values';
import { groupBy } from '@cadastre/core/collections';
import type { FileFormatName } from '@cadastre/lake/files/format';
import { kindOfFile } from '../file-kinds.ts';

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

/** A file's path with no folder but `key=value` ones. */
export const ONLY_PARTITIONS = /^(?:[^/=]+=[^/]*\/)*[^/]*$/;

export function isPartitionFolder(name: string): boolean {
  return name.indexOf('=') > 0;
}

/** The format that a file's path names or, where only its bytes can tell, the usual one. */
export function dataFormatOf(path: string): FileFormatName | undefined {
  const found = kindOfFile({ path });
  if (found.kind === 'data') return found.format;
  return found.kind === 'unknown' ? 'parquet' : undefined;
}

/** A key's value as a path spells it. */
export function segmentOf(name: string, raw: string): Segment {
  return {
    name,
    value: raw === NULL_MARKER ? null : decodePercent(raw),
    spelledNull: raw === 'NULL' || raw === 'null',
  };
}

export function parseSegment(folder: string): Segment | undefined {
  if (!isPartitionFolder(folder)) return undefined;
  const equals = folder.indexOf('=');
  return segmentOf(decodePercent(folder.slice(0, equals)), folder.slice(equals + 1));
}

/** The `key=value` steps of a folder's path, in order. */
export function segmentsOf(folder: string, parse = parseSegment): Segment[] {
  const steps = folder.includes('/') ? folder.split('/') : [folder];
  return steps.map((step) => parse(step)).filter((segment) => segment !== undefined);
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

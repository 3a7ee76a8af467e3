import { suggest } from '@cadastre/core/suggest';
import { TIMESTAMPTZ } from './columns.ts';

const SPELLINGS: Record<string, readonly string[]> = {
  VARCHAR: ['TEXT', 'STRING', 'CHAR'],
  BOOLEAN: ['BOOL'],
  TINYINT: [],
  SMALLINT: ['SHORT'],
  INTEGER: ['INT', 'INT32'],
  BIGINT: ['LONG', 'INT64'],
  HUGEINT: [],
  UTINYINT: [],
  USMALLINT: [],
  UINTEGER: [],
  UBIGINT: [],
  FLOAT: ['REAL'],
  DOUBLE: ['DOUBLE PRECISION', 'FLOAT64'],
  DATE: [],
  TIME: [],
  TIMESTAMP: ['DATETIME', 'TIMESTAMP WITHOUT TIME ZONE'],
  TIMESTAMP_NS: [],
  [TIMESTAMPTZ]: ['TIMESTAMPTZ'],
  UUID: [],
  JSON: [],
  BLOB: ['BINARY', 'BYTEA'],
};

/** A type as DuckDB spells it, from any usual spelling, or `undefined` if it is not one. */
export function normalType(written: string): string | undefined {
  const type = written.trim().replace(/\s+/g, ' ').toUpperCase();
  if (type.endsWith('[]')) return normalType(type.slice(0, -2))?.concat('[]');
  const [, width, scale = '0'] = /^(?:DECIMAL|NUMERIC) ?\( ?(\d+) ?(?:, ?(\d+) ?)?\)$/.exec(type) ?? [];
  if (width) return +width >= 1 && +width <= 38 && +scale <= +width ? `DECIMAL(${+width},${+scale})` : undefined;
  const bare = type.replace(/^(VARCHAR|CHAR) ?\(\d+\)$/, '$1');
  return Object.keys(SPELLINGS).find((name) => name === bare || SPELLINGS[name]?.includes(bare));
}

export function unknownType(written: string): string {
  return `Unknown type "${written}". ${suggest(written, [...Object.keys(SPELLINGS), 'DECIMAL(18,2)'])}`;
}

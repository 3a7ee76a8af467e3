import { decimalOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { identifier } from '@cadastre/lake/query/quote';

/** A scalar type: as queries see it, as a Hive table stores it, and the way from the second to the first. */
interface Scalar {
  readonly seen: string;
  readonly stored?: string;
  read?(column: string): string;
}

const same = (name: string): Scalar => ({ seen: name, stored: name });

const SCALARS: Record<string, Scalar> = {
  ...Object.fromEntries(
    ['BOOLEAN', 'TINYINT', 'SMALLINT', 'INTEGER', 'BIGINT', 'DOUBLE', 'DATE', 'VARCHAR'].map((name) => [
      name,
      same(name.toLowerCase()),
    ]),
  ),
  FLOAT: same('real'),
  BLOB: same('varbinary'),
  JSON: same('varchar'),
  UTINYINT: same('smallint'),
  USMALLINT: same('integer'),
  // Trino reads Parquet's unsigned integers as signed ones with the same bits.
  UINTEGER: {
    seen: 'bigint',
    stored: 'integer',
    read: (column) => `bitwise_and(CAST(${column} AS bigint), 4294967295)`,
  },
  UBIGINT: {
    seen: 'decimal(20,0)',
    stored: 'bigint',
    read: (column) => `CAST(${column} + IF(${column} < 0, DECIMAL '18446744073709551616', 0) AS decimal(20,0))`,
  },
  HUGEINT: { seen: 'decimal(38,0)' },
  // A Hive table's times have the precision of the session, which is nanoseconds in ours.
  TIMESTAMP: { seen: 'timestamp(6)', stored: 'timestamp(9)', read: (column) => `CAST(${column} AS timestamp(6))` },
  TIMESTAMP_NS: { seen: 'timestamp(9)', stored: 'timestamp(9)', read: (column) => `CAST(${column} AS timestamp(9))` },
  [TIMESTAMPTZ]: {
    seen: 'timestamp(6) with time zone',
    stored: 'timestamp(9)',
    read: (column) => `with_timezone(CAST(${column} AS timestamp(6)), 'UTC')`,
  },
  UUID: { seen: 'uuid', stored: 'varbinary', read: (column) => `CAST(${column} AS uuid)` },
  TIME: { seen: 'time(6)' },
};

/** Splits at the commas that are outside brackets and quotes. */
function partsOf(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/"[^"]*"|./gs)) {
    depth += Number(token === '(') - Number(token === ')');
    if (token === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

function translated(type: string, scalar: (type: string) => string | undefined): string | undefined {
  const wrapped = (name: string, parts: (string | undefined)[]): string | undefined =>
    parts.includes(undefined) ? undefined : `${name}(${parts.join(', ')})`;
  if (type.endsWith('[]')) return wrapped('array', [translated(type.slice(0, -2), scalar)]);
  const [, kind, inner = ''] = /^(MAP|STRUCT)\((.*)\)$/s.exec(type) ?? [];
  if (!kind) return decimalOf(type) ? type.toLowerCase() : scalar(type);
  if (kind === 'MAP')
    return wrapped(
      'map',
      partsOf(inner).map((part) => translated(part, scalar)),
    );
  const fields = partsOf(inner).map((part) => {
    const [, quoted, bare = '', rest = ''] = /^(?:"((?:[^"]|"")*)"|(\w+)) (.*)$/s.exec(part) ?? [];
    const field = translated(rest, scalar);
    return field && `${identifier(quoted?.replaceAll('""', '"') ?? bare)} ${field}`;
  });
  return wrapped('row', fields);
}

/** Trino's name for one of DuckDB's types, if it has the like. */
export function trinoType(type: string): string | undefined {
  return translated(type, (scalar) => SCALARS[scalar]?.seen);
}

export interface HiveType {
  readonly stored: string;
  /** Set where the stored value is not yet the right one. */
  read?(column: string): string;
}

/** How a Parquet column of a type is declared to Hive, if it can be. */
export function hiveType(type: string): HiveType | undefined {
  const scalar = SCALARS[type];
  if (scalar) return scalar.stored === undefined ? undefined : { stored: scalar.stored, read: scalar.read };
  // Inside a nested value only a cast can correct anything, which serves for times and for nothing else.
  const stored = translated(type, (inner) =>
    SCALARS[inner]?.read && !inner.startsWith('TIMESTAMP') ? undefined : SCALARS[inner]?.stored,
  );
  if (stored === undefined) return undefined;
  return stored.includes('timestamp(9)')
    ? { stored, read: (column) => `CAST(${column} AS ${trinoType(type)})` }
    : { stored };
}

import { jsonText } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import { checksumsText } from '@cadastre/mql/attributes';
import type { FileRow } from './dialect.ts';

/** `text` compares by code point, and `unique` is for text that does not repeat. */
export function fileColumns(text: string, unique: string, metadata: string): string {
  return `no INTEGER NOT NULL, fid ${unique} NOT NULL, namespace ${text} NOT NULL, name ${unique} NOT NULL,
    size BIGINT NOT NULL, checksums ${unique} NOT NULL, creator ${text}, created_timestamp DOUBLE PRECISION NOT NULL,
    updated_by ${text}, updated_timestamp DOUBLE PRECISION, retired BOOLEAN NOT NULL, retired_by ${text},
    retired_timestamp DOUBLE PRECISION, metadata ${metadata} NOT NULL`;
}

/** The tables of format 1 that both stores have alike. */
export function firstTables(text: string, unique: string, metadata: string): string {
  return `
    CREATE TABLE files (${fileColumns(text, unique, metadata)});
    CREATE TABLE links (parent INTEGER NOT NULL, child INTEGER NOT NULL);
    CREATE TABLE members (dataset INTEGER NOT NULL, file INTEGER NOT NULL);
    CREATE TABLE datasets (
      id INTEGER NOT NULL, did ${text} NOT NULL, namespace ${text} NOT NULL, file_count INTEGER NOT NULL,
      is_loading BOOLEAN NOT NULL, record TEXT NOT NULL);
    CREATE TABLE subsets (parent INTEGER NOT NULL, child INTEGER NOT NULL);
    CREATE TABLE definitions (kind ${text} NOT NULL, name ${text} NOT NULL, record TEXT NOT NULL);
    CREATE TABLE state (version BIGINT NOT NULL, sorted_pairs BIGINT NOT NULL);
    INSERT INTO state VALUES (0, 0);
    CREATE TABLE audit (id BIGINT NOT NULL, actor ${text}, action TEXT NOT NULL, target TEXT NOT NULL, details TEXT NOT NULL);
    CREATE TABLE shared (name ${text} NOT NULL, value TEXT NOT NULL, expires DOUBLE PRECISION);
    CREATE TABLE imports (source ${text} NOT NULL, position BIGINT NOT NULL);
    CREATE TABLE pending_links (source ${text} NOT NULL, parent ${text} NOT NULL, child ${text} NOT NULL)`;
}

/** In the table's order. */
export const FILE_FIELDS = [
  'fid',
  'namespace',
  'name',
  'size',
  'checksums',
  'creator',
  'created_timestamp',
  'updated_by',
  'updated_timestamp',
  'retired',
  'retired_by',
  'retired_timestamp',
] as const;

export function cellsOf(file: FileRow): Cell[] {
  return [
    file.no,
    ...FILE_FIELDS.map((field) => (field === 'checksums' ? checksumsText(file.checksums) : file[field])),
    jsonText(file.metadata),
  ];
}

export function indexStatements(indexes: Readonly<Record<string, string>>): string {
  return Object.entries(indexes)
    .map(([name, on]) => `CREATE INDEX IF NOT EXISTS ${name} ON ${on}`)
    .join('; ');
}

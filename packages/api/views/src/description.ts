import type { AssetOrUnion } from '@cadastre/catalog/unions';
import { findColumn } from '@cadastre/contract/columns';
import { noticesOf } from '@cadastre/contract/notices';
import { columnsText } from '@cadastre/contract/table-rules';
import type { Value } from '@cadastre/contract/values';
import { sum } from '@cadastre/core/collections';
import { clipped, sameName } from '@cadastre/core/text';
import { identifier } from '@cadastre/lake/query/quote';
import { unionColumns } from '@cadastre/lake/query/union';
import { z } from 'zod';
import { type Asset, assetSchema } from './schemas/assets.ts';
import { list, names, text } from './schemas/parts.ts';
import type { Snapshot } from './snapshot.ts';

const MOST = { text: 2000, value: 100, values: 20, items: 20, members: 100 };

const columnSchema = z.object({
  name: z.string(),
  type: z.string().describe('As DuckDB spells it'),
  description: z.string().optional(),
  withheld: z.literal(true).optional().describe('It is or may be personal data, and cannot be queried'),
  unique: z.literal(true).optional(),
  required: z.literal(true).optional(),
});

const { concerns, behind, checks, freshness, status, verifiedAt, format, package: from } = assetSchema.shape;

/** What someone who is about to query a table has to know of it, in few enough words for an agent. */
export const descriptionSchema = z.object({
  name: z.string(),
  sqlName: z.string().describe('The name as SQL has to have it'),
  kind: z.enum(['asset', 'union']),
  members: names
    .optional()
    .describe(`Of a union, the first ${MOST.members} of its assets. Each has its own partition key`),
  description: text,
  owner: text,
  rows: z.number(),
  files: z.number(),
  bytes: z.number(),
  concerns: concerns.describe('What is known to be wrong with it'),
  notices: names.describe('Deprecations, and why it cannot be read'),
  columns: list(columnSchema),
  ...z.object({ format, package: from, behind, checks, freshness, status, verifiedAt }).partial().shape,
  subject: z.string().optional().describe('Assets of one subject hold the same kind of rows'),
  partitionKey: names.optional(),
  coverage: list(
    z.object({
      dimension: z.string(),
      count: z.number(),
      values: list(text).describe('All of them, or if there are more than these the first and the last'),
    }),
  ).optional(),
  relationships: list(
    z.object({ column: z.string(), table: z.string(), tableColumn: z.string(), type: z.string() }),
  ).optional(),
});

export type Description = z.infer<typeof descriptionSchema>;

const shortValue = (value: Value): Value => value && clipped(value, MOST.value);

function assetFacts(asset: Asset): Partial<Description> {
  const { format, package: from, checks, freshness, status, verifiedAt, subject, partitionKey } = asset;
  const coverage = asset.coverage.slice(0, MOST.items).map(({ dimension, count, values }) => {
    const shown = values.length > MOST.values ? [values[0] ?? null, values.at(-1) ?? null] : values;
    return { dimension, count, values: shown.map(shortValue) };
  });
  const behind = asset.behind.slice(0, MOST.items);
  return { format, package: from, behind, checks, freshness, status, verifiedAt, subject, partitionKey, coverage };
}

export function describeTable(snapshot: Snapshot, { name, entries, asset: entry }: AssetOrUnion): Description {
  const assets = entries.map((one) => snapshot.assetOf(one));
  const asset = entry && snapshot.assetOf(entry);
  const contract = entry && snapshot.tableOf(entry).contract;
  const columns = unionColumns(assets).map(({ name: column, type }) => {
    const field = contract?.fields.find((one) => sameName(one.name, column));
    const description = assets.map((one) => findColumn(one.columns, column)?.description).find(Boolean);
    const isWithheld =
      assets.some(({ withheld }) => withheld.includes(column)) ||
      entries.some((one) => snapshot.privacyOf(one).withholds(column));
    return {
      name: column,
      type: clipped(type, MOST.text),
      description: description && clipped(description, MOST.text),
      withheld: isWithheld || undefined,
      unique: field?.unique || undefined,
      required: field?.is_nullable === false || undefined,
    };
  });
  const notices = [
    ...(asset ? noticesOf(name, contract ?? null, asset.deprecated, new Date()) : []),
    ...assets.flatMap((one) => (one.error ? `${one.name}: ${one.error}` : [])),
  ];
  return {
    name,
    sqlName: identifier(name),
    kind: asset ? 'asset' : 'union',
    description: asset?.description ? clipped(asset.description, MOST.text) : null,
    owner: asset?.owner ?? null,
    rows: sum(assets, ({ rows }) => rows ?? 0),
    files: sum(assets, ({ files }) => files),
    bytes: sum(assets, ({ bytes }) => bytes),
    concerns: [...new Set(assets.flatMap((one) => one.concerns))],
    notices: notices.slice(0, MOST.items).map((notice) => clipped(notice, MOST.text / 4)),
    ...(asset ? assetFacts(asset) : { members: assets.slice(0, MOST.members).map((one) => one.name) }),
    relationships: contract?.relationships?.slice(0, MOST.members).map((one) => ({
      column: columnsText(one.source_column),
      table: one.target_table,
      tableColumn: columnsText(one.target_column),
      type: one.relationship_type,
    })),
    columns,
  };
}

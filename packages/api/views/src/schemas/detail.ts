import { contractSchema } from '@cadastre/contract/contract';
import { z } from 'zod';
import { adviceSchema } from './advice.ts';
import { assetSchema } from './assets.ts';
import { checkStatus } from './checks.ts';
import { tableKind } from './graph.ts';
import { list, names, severity, size, tableLinks, text } from './parts.ts';

const partitions = z.object({ count: z.number(), first: z.array(z.string()) });

const spread = z.object({ smallest: z.number(), median: z.number(), largest: z.number() }).nullable();

const versionSchema = z.object({
  number: z.number(),
  current: z.boolean(),
  fingerprint: z.string(),
  publishedAt: z.string(),
  ...size,
  releases: z.array(z.string()).describe('The versions of the package that may have been shipped with it'),
  changes: z.object({
    rows: z.number(),
    added: partitions,
    changed: partitions,
    removed: partitions,
    definition: z.array(z.string()),
  }),
});

const ruleSchema = z.object({
  text: z.string(),
  sql: text,
  severity,
  result: z.object({ status: checkStatus, message: z.string(), ranAt: z.string() }).nullable(),
});

const seriesSchema = z.object({
  columns: names.describe('The part of the partition key that tells the time'),
  periods: list(z.object({ period: z.string(), ...size, anomaly: z.enum(['missing', 'size']).nullable() })).describe(
    'The newest 1,000, at even steps, with those that have no rows',
  ),
  otherRows: z.number().describe('In earlier periods, in the future, or in partitions with no time'),
  anomalies: list(z.object({ period: z.string(), message: z.string() })).describe(
    'What check says of these partitions, however long ago it first did. Newest first',
  ),
});

/** What an asset has in common with a table that has no entry. */
const described = {
  contract: contractSchema.nullable(),
  contractSavedAt: text.describe("When the contract's file was last written, if it is on this machine"),
  contractProblems: names.describe('Mistakes in files that may be its contract. With any, all values are withheld'),
  rules: list(ruleSchema).describe("The contract's keys, relationships, row counts and SQL, each with its last result"),
  upstream: tableLinks,
  downstream: tableLinks,
};

const { name, owner, checks, freshness, personal, withheld } = assetSchema.shape;

export const tableSchema = z.object({
  name,
  kind: tableKind,
  owner,
  checks,
  freshness,
  personal,
  withheld,
  ...described,
});

export const detailSchema = assetSchema.extend({
  ...described,
  versions: list(versionSchema).describe(
    'The kept versions of a product that is published from this workspace, newest first',
  ),
  hasCommits: z.boolean().describe('Its table format keeps versions of its own, which /api/asset/commits lists'),
  location: z.string(),
  deletedRows: z.number().describe('Rows that its files still hold, and that its metadata deletes'),
  notServed: text.describe('Why the Iceberg catalog refuses it, if that is known without a look at storage'),
  findings: list(z.object({ code: z.string(), message: z.string() })),
  failed: list(z.object({ path: z.string(), reason: z.string() })),
  combinations: z
    .object({
      dimensions: list(z.object({ name: z.string(), type: z.string() })),
      values: list(list(text)),
      total: z.number(),
    })
    .describe('Which values of its dimensions occur together: at most 20,000'),
  partitions: z
    .object({
      largest: list(z.object({ values: list(text), ...size })),
      total: z.number(),
      rows: spread,
    })
    .describe("The 1,000 largest, in the key's order"),
  series: seriesSchema.nullable().describe('Its rows by period, if its key has a time'),
  fileBytes: spread,
  advice: adviceSchema.nullable().describe('What advise last said of its layout'),
});

const amount = z.number().nullable();

export const commitsSchema = z.object({
  readAt: z.string(),
  problem: text.describe('Why its metadata cannot be read'),
  commits: list(
    z.object({
      version: z.string().describe("A Delta version, or an Iceberg snapshot's id"),
      at: text,
      operation: text,
      filesAdded: amount,
      filesRemoved: amount,
      rowsAdded: amount,
      rowsRemoved: amount,
      deletes: amount.describe('Positions or values that were marked as deleted in files that stay'),
      changesSchema: z
        .boolean()
        .nullable()
        .describe('Null if it changes the metadata, and the schema before it is not known'),
    }),
  ).describe('The last 14, newest first. A count is null where the metadata does not give it'),
});

export type AssetDetail = z.infer<typeof detailSchema>;
export type TableDetail = z.infer<typeof tableSchema>;
export type Commits = z.infer<typeof commitsSchema>;

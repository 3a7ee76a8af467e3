import { contractSchema } from '@cadastre/contract/contract';
import { ASSET_FORMATS, type AssetFormat } from '@cadastre/contract/survey';
import { z } from 'zod';
import { freshnessSchema, tallySchema } from './checks.ts';
import { degree, list, names, next, text, unchecked } from './parts.ts';

const size = { files: z.number(), rows: z.number(), bytes: z.number() };

export const concern = z.enum(['stale', 'failing', 'late', 'behind', 'unreadable', 'unchecked']);

export const assetSchema = z.object({
  name: z.string(),
  owner: text,
  description: text,
  subject: z.string(),
  package: z.object({ name: z.string(), version: z.string() }).nullable(),
  deprecated: z
    .object({ date: z.string().optional(), successor: z.string().optional(), reason: z.string().optional() })
    .nullable(),
  inputs: names,
  uses: z.record(z.string(), names).describe('The columns that a product needs of each input, where that is known'),
  source: z.string(),
  path: z.string(),
  refused: z.boolean().describe('It has never been read, so its format and rows are null, and `error` says why'),
  format: z.enum(Object.keys(ASSET_FORMATS) as AssetFormat[]).nullable(),
  partitionKey: names,
  questions: z.record(z.string(), z.unknown()),
  unmeasured: z.boolean(),
  ...size,
  rows: z.number().nullable(),
  unreadFiles: z.number().describe('Files that cannot be read, which the other figures leave out'),
  columns: list(z.object({ name: z.string(), type: z.string(), description: z.string().optional() })),
  coverage: list(z.object({ dimension: z.string(), count: z.number(), values: list(text) })),
  error: text,
  verifiedAt: text.describe('When it was last seen to match storage'),
  status: z
    .enum(['fresh', 'partial', 'unchecked', 'unreadable', ...degree.options])
    .nullable()
    .describe('How the last comparison ended'),
  personal: names.describe('Its columns of personal data'),
  withheld: names.describe('The columns whose values and bounds this caller is not given'),
  checks: tallySchema.nullable().describe('Of its last run'),
  freshness: freshnessSchema.nullable(),
  behind: names.describe('The inputs that have changed since it was made'),
  concerns: list(concern),
  severity: z.number().describe('From 0, when nothing is known to be wrong, to 5'),
});

const partitions = z.object({ count: z.number(), first: z.array(z.string()) });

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

export const detailSchema = assetSchema.extend({
  versions: list(versionSchema).describe(
    'The kept versions of a product that is published from this workspace, newest first',
  ),
  location: z.string(),
  notServed: text.describe('Why the Iceberg catalog refuses it, if that is known without a look at storage'),
  contract: contractSchema.nullable(),
  contractProblems: names.describe('Mistakes in files that may be its contract. With any, all values are withheld'),
  findings: list(z.object({ code: z.string(), message: z.string() })),
  failed: list(z.object({ path: z.string(), reason: z.string() })),
  upstream: list(z.object({ name: z.string(), asset: z.boolean() })),
  downstream: list(z.object({ name: z.string(), asset: z.boolean() })),
  combinations: z
    .object({
      dimensions: list(z.object({ name: z.string(), type: z.string() })),
      values: list(list(text)),
      total: z.number(),
    })
    .describe('Which values of its dimensions occur together: at most 20,000'),
  partitions: z
    .object({ largest: list(z.object({ values: list(text), ...size })), total: z.number() })
    .describe("The 1,000 largest, in the key's order"),
  fileBytes: z.object({ smallest: z.number(), median: z.number(), largest: z.number() }).nullable(),
});

export const fileSchema = z.object({
  path: z.string(),
  bytes: z.number(),
  rows: z.number(),
  partition: z.record(z.string(), text),
  bounds: list(z.object({ column: z.string(), min: text, max: text, nulls: z.number().nullable() })),
});

export const overviewSchema = z.object({
  assets: z.number(),
  ...size,
  concerns: z.record(concern, z.number()).describe('How many assets have each'),
  problems: names.describe('Mistakes in entity files: at most 50'),
  columns: names.describe('The commonest column names: at most 1,000'),
  subjects: names.describe('Those with several assets'),
  semanticTypes: names,
});

export const columnSchema = z.object({
  name: z.string(),
  type: z.string(),
  semanticType: text,
  personal: z.boolean(),
  description: text,
  tables: list(z.object({ name: z.string(), asset: z.boolean() })).describe('At most 20'),
  tableCount: z.number(),
});

export const hitSchema = z.object({
  asset: z.string(),
  owner: text,
  description: text,
  matches: names,
  refused: z.string().optional().describe('Why the table has never been read'),
  score: z.number(),
});

export const consumersSchema = z.object({
  consumers: list(
    z.object({
      asset: z.string(),
      owner: text,
      through: z.string(),
      by: z.enum(['lineage', 'union', 'job', 'relationship']),
      job: z.string().optional(),
    }),
  ),
});

export const driftSchema = z.object({
  entries: z.number().describe('How many were compared for this page'),
  stale: list(
    z.object({
      asset: z.string(),
      degree,
      differences: list(z.object({ degree, what: z.string(), entry: z.string(), storage: z.string() })),
      files: z.object({ added: names, removed: names, changed: names }),
      advice: z.string().optional().describe('What to do, where a refresh does not mend it'),
    }),
  ),
  unchecked: list(
    z.object({
      asset: z.string(),
      reason: z.string(),
      refused: z.literal(true).optional().describe('Storage was reached, and the table cannot be read'),
    }),
  ),
  behind: list(z.object({ asset: z.string(), input: z.string() })).describe(
    'Products whose input has changed since they were made',
  ),
  partial: unchecked.optional().describe('Assets with files that cannot be read'),
  next,
});

export type Concern = z.infer<typeof concern>;
export type Asset = z.infer<typeof assetSchema>;
export type AssetDetail = z.infer<typeof detailSchema>;
export type AssetFile = z.infer<typeof fileSchema>;
export type Overview = z.infer<typeof overviewSchema>;
export type GlossaryColumn = z.infer<typeof columnSchema>;
export type DriftPage = z.infer<typeof driftSchema>;

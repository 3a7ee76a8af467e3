import { ASSET_FORMATS, type AssetFormat } from '@cadastre/contract/survey';
import { z } from 'zod';
import { freshnessSchema, tallySchema } from './checks.ts';
import { degree, list, names, next, size, tableLinks, text, unchecked } from './parts.ts';

/** `failing` is for checks that can fail a run, and `anomalous` for those that only warn. */
export const concern = z.enum(['stale', 'failing', 'late', 'anomalous', 'behind', 'unreadable', 'unchecked']);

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
  comparedAt: text.describe('When that was'),
  personal: names.describe('Its columns of personal data'),
  withheld: names.describe('The columns whose values and bounds this caller is not given'),
  checks: tallySchema.nullable().describe('Of its last run'),
  freshness: freshnessSchema.nullable(),
  behind: names.describe('The inputs that have changed since it was made'),
  concerns: list(concern),
  severity: z.number().describe('From 0, when nothing is known to be wrong, to 5'),
});

export const fileSchema = z.object({
  path: z.string(),
  bytes: z.number(),
  rows: z.number(),
  partition: z.record(z.string(), text),
  bounds: list(z.object({ column: z.string(), min: text, max: text, nulls: z.number().nullable() })),
});

const span = z.object({ oldest: text, newest: text });

export const attentionSchema = z.object({
  name: z.string(),
  asset: z.boolean().describe('False for a table that has a contract and no entry'),
  owner: text,
  contact: text,
  severity: assetSchema.shape.severity,
  problems: list(z.object({ concern, text: z.string(), at: text.describe('When it was found') })),
});

export const overviewSchema = z.object({
  assets: z.number(),
  ...size,
  verified: span
    .extend({ never: z.number() })
    .describe('When the entries last matched storage, and how many never have'),
  concerns: z.record(concern, z.number()).describe('How many tables have each'),
  checks: tallySchema
    .omit({ ranAt: true })
    .extend(span.shape)
    .describe("Of every table's last run, whether or not the table is an asset"),
  owners: list(z.object({ owner: text, tables: z.number() })).describe(
    'How many tables of each owner need attention, the owner of the worst first',
  ),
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
  tables: tableLinks.describe('At most 20'),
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
  comparedAt: z.string(),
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

export const newTablesSchema = z.object({
  count: z.number().describe('The tables in the scanned lakes that have no entry'),
  paths: names.describe('The first 20. The public is given none'),
  unlisted: z.number().describe('The lakes and folders that could not be listed, and so may hold more'),
});

export type Attention = z.infer<typeof attentionSchema>;
export type NewTables = z.infer<typeof newTablesSchema>;
export type Concern = z.infer<typeof concern>;
export type Asset = z.infer<typeof assetSchema>;
export type AssetFile = z.infer<typeof fileSchema>;
export type Overview = z.infer<typeof overviewSchema>;
export type GlossaryColumn = z.infer<typeof columnSchema>;
export type DriftPage = z.infer<typeof driftSchema>;

import { z } from 'zod';
import { list, severity, text } from './parts.ts';

export const checkStatus = z.enum(['failed', 'not_evaluated', 'passed']);

export const checkSchema = z.object({
  entity: z.string(),
  asset: text.describe('Null for a reference table'),
  column: text,
  kind: z.string(),
  target: text,
  severity,
  status: checkStatus,
  observed: text,
  threshold: text,
  message: z.string(),
  run: z.number(),
  ranAt: z.string(),
});

export const tallySchema = z.object({
  passed: z.number(),
  failed: z.number(),
  warnings: z.number().describe('Of those that failed, the anomalies that fail no run'),
  notEvaluated: z.number(),
  ranAt: z.string(),
});

export const historySchema = z.object({
  runs: list(tallySchema.extend({ run: z.number() })).describe('Newest first'),
  checks: list(checkSchema.extend({ history: list(checkStatus.nullable()).describe('Its status in each run') })),
  earlier: list(checkSchema.extend({ history: list(checkStatus.nullable()) })).describe(
    'The checks that the last run did not have, each with its last result',
  ),
  pending: z.number().describe('How many checks the contract has gained since the last run'),
});

export const freshnessSchema = z.object({
  entity: z.string(),
  asset: text,
  owner: text,
  column: text,
  slaMinutes: z.number().describe('As the contract has it now'),
  checkedSlaMinutes: z.number().nullable().describe('The SLA that the status was judged by'),
  severity,
  status: checkStatus.nullable().describe('Null if it has never been checked'),
  ageMinutes: z.number().nullable().describe('At the last check'),
  ranAt: text,
});

export type CheckStatus = z.infer<typeof checkStatus>;
export type Check = z.infer<typeof checkSchema>;
export type Tally = z.infer<typeof tallySchema>;
export type CheckHistory = z.infer<typeof historySchema>;
export type Freshness = z.infer<typeof freshnessSchema>;

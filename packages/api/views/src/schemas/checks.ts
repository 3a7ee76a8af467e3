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
  notEvaluated: z.number(),
  ranAt: z.string(),
});

export const historySchema = z.object({
  runs: list(tallySchema.extend({ run: z.number() })).describe('Newest first'),
  checks: list(checkSchema.extend({ history: list(checkStatus.nullable()).describe('Its status in each run') })),
});

export const freshnessSchema = z.object({
  entity: z.string(),
  asset: text,
  owner: text,
  column: text,
  slaMinutes: z.number(),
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

import { z } from 'zod';
import { names } from './parts.ts';

const layout = z.object({
  key: names,
  orderBy: names.optional(),
  rowGroupRows: z.number().optional(),
  fileRows: z.number().optional(),
  bloomFilters: names.optional(),
});

export const adviceSchema = z.object({
  advisedAt: z.string(),
  workload: z.string().describe('Where the queries came from'),
  queries: z.number(),
  fileConstant: z.number(),
  verdict: z.enum(['keep', 'compact', 'change']),
  present: layout,
  advised: layout,
  presentCost: z.number().describe('Of one run of the workload, in cells'),
  saving: z.number(),
  runsToRepay: z.number().nullable(),
  contributions: z.record(z.string(), z.number()).optional().describe('What each part of the layout saves'),
  isOutdated: z.boolean().describe("The asset's entry has changed since"),
});

export type ShownAdvice = z.infer<typeof adviceSchema>;

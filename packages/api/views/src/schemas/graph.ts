import { z } from 'zod';
import { list, text } from './parts.ts';

export const graphKind = z.enum(['lineage', 'relationships']);

export const graphSchema = z.object({
  nodes: list(
    z.object({
      name: z.string(),
      kind: z.enum(['asset', 'reference', 'union', 'external']),
      owner: text,
      troubled: z.boolean(),
    }),
  ),
  edges: list(
    z.object({
      from: z.string(),
      to: z.string(),
      fromColumn: z.string().optional(),
      toColumn: z.string().optional(),
      type: z.string().optional(),
    }),
  ),
  omitted: z.number().describe('Tables left out because of the limit'),
});

export type GraphKind = z.infer<typeof graphKind>;
export type Graph = z.infer<typeof graphSchema>;

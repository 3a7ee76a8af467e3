import { RUN_STATES } from '@cadastre/catalog/lineage/events/record';
import { DIRECTIONS } from '@cadastre/catalog/lineage/graph';
import { z } from 'zod';
import { list, names, text } from './parts.ts';

export const graphKind = z.enum(['lineage', 'relationships']);

export const tableKind = z.enum(['asset', 'reference', 'union', 'external']);
const nodeKind = z.enum([...tableKind.options, 'job']);
const table = z.object({ name: z.string(), kind: tableKind, owner: text, troubled: z.boolean() });

const job = z.object({
  namespace: z.string(),
  name: z.string(),
  lastRun: z.object({ id: z.string(), state: z.enum(RUN_STATES), at: z.string() }).nullable(),
});

const columnEdge = z.object({
  from: z.string(),
  fromColumn: z.string(),
  to: z.string(),
  toColumn: text.describe('Null if it only chooses rows, on which every column depends'),
  isIndirect: z.boolean().describe('Its values do not show in the result'),
  job: z.string().optional().describe('The job that reported it'),
});

export const graphSchema = z.object({
  nodes: list(table.extend({ kind: nodeKind, job: job.optional() })),
  edges: list(
    z.object({
      from: z.string(),
      to: z.string(),
      fromColumn: z.string().optional(),
      toColumn: z.string().optional(),
      type: z.string().optional(),
    }),
  ),
  columns: list(columnEdge)
    .optional()
    .describe('Of lineage with a focus: the edges that lead to its columns and from them'),
  omitted: z.number().describe('Tables and jobs left out because of the limit'),
});

const place = { direction: z.enum(DIRECTIONS), distance: z.number().describe('1 for a direct input or reader') };

export const traceSchema = z.object({
  name: z.string(),
  kind: nodeKind,
  upstream: names.describe('The tables that it is made from, nearest first'),
  downstream: names.describe('The tables that are made from it, nearest first'),
  tables: list(
    table.extend({
      ...place,
      through: z.string().describe('Its neighbour on the shortest path to the table that was asked about'),
      job: text.describe('The id of the job between the two'),
    }),
  ),
  jobs: list(job.extend({ id: z.string(), ...place, inputs: names, outputs: names })),
  columns: list(columnEdge.extend(place)),
  problems: names.describe('Mistakes in entity files, whose lineage may be missing'),
});

export type GraphKind = z.infer<typeof graphKind>;
export type Graph = z.infer<typeof graphSchema>;
export type LineageTrace = z.infer<typeof traceSchema>;

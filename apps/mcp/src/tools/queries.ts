import { grouped } from '@cadastre/core/text';
import { list, names } from '@cadastre/views/schemas/parts';
import { z } from 'zod';
import { type Limits, limit, type Tool, tool } from '../tool.ts';

const statement = z.string().min(1).max(100_000);
const truncated = z.boolean().describe('There are more results than these, so do not count or sum them');

export const sql = ({ seconds, rows }: Limits): Tool =>
  tool({
    title: 'Run SQL',
    description:
      "Runs one read-only query in DuckDB's dialect on the catalog's assets and unions, by their names, as in " +
      "SELECT day, sum(total) FROM orders WHERE day >= '2024-01-01' GROUP BY day. Put a name with a slash in double " +
      'quotes. It reaches no file, setting or system table; use search and describe to see what there is. Columns of ' +
      'personal data are absent, also from SELECT *, and "withheld" names them. ' +
      `It gives at most ${grouped(rows)} rows and stops after ${seconds} s, so filter and aggregate in SQL. ` +
      'Times are in UTC. Decimals, and integers past 2^53, come as text.',
    input: z.strictObject({ sql: statement, limit: limit(100, rows) }),
    output: z.object({
      columns: list(z.object({ name: z.string(), type: z.string() })),
      rows: list(z.record(z.string(), z.unknown())),
      truncated,
      withheld: names.describe('The columns that its tables were read without'),
      warnings: names,
    }),
    run: (given, { catalog, signal }) => catalog.sql(given.sql, given.limit, signal),
  });

export const mql = ({ rows }: Limits): Tool =>
  tool({
    title: 'Find files with MQL',
    description:
      "Finds files and datasets by their metadata, in MetaCat's query language. It gives records of files, and never " +
      'their rows; for those use sql. Every asset is the dataset mesh:<name>, whose files have the keys ' +
      'partition.<column>, min.<column> and max.<column>. Keywords are lower case. Examples: ' +
      '"datasets matching *:*"; "files from mesh:orders where partition.day = \'2024-01-31\'"; ' +
      '"files from lab:raw where core.run in 1:10 and size > 1000 order by size desc limit 5"; ' +
      '"parents(files lab:run7.root)"; "files from lab:raw - children(files from lab:old)".',
    input: z.strictObject({
      query: statement,
      limit: limit(50, rows),
      count: z.boolean().default(false).describe('Give only the number of results and their bytes'),
      metadata: z.boolean().default(false).describe("Also give each file's metadata"),
      provenance: z.boolean().default(false).describe("Also give each file's parents and children"),
    }),
    output: z.object({
      kind: z.enum(['files', 'datasets', 'queries']),
      items: list(z.unknown()).optional(),
      truncated: truncated.optional(),
      count: z.number().optional(),
      bytes: z.unknown().optional(),
      warnings: names.describe('Unknown datasets and keys, with suggestions'),
    }),
    run: ({ query, count, ...options }, { catalog, signal }) =>
      count ? catalog.countMql(query, signal) : catalog.mql(query, options, signal),
  });

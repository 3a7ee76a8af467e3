import { pageOf } from '@cadastre/operations/agent/bounded';
import { traceLineage } from '@cadastre/views/lineage';
import { traceSchema } from '@cadastre/views/schemas/graph';
import { list } from '@cadastre/views/schemas/parts';
import { z } from 'zod';
import { limit, offset, paged, tool, word } from '../tool.ts';

const { tables, jobs, columns, problems } = traceSchema.shape;

export const lineage = tool({
  title: 'Read lineage',
  description:
    'Lists the tables that a table is made from (upstream) and those made from it (downstream), nearest first, each ' +
    'with its owner and whether it is troubled, that is stale or failing its checks. It also lists the jobs between ' +
    'them with their last runs and, if given a column, the columns that feed it and that it feeds, where those are ' +
    'known. Use it to trace a wrong figure to its source, or to see whom a change would reach. An external table is ' +
    "named by a contract or a job and is not in the catalog. To see a job's own tables, give its id as the asset.",
  input: z.strictObject({
    asset: word,
    direction: z.enum(['upstream', 'downstream', 'both']).default('both'),
    column: word.optional().describe('A column to follow'),
    depth: z.int().min(1).optional().describe('The most steps. By default, any number'),
    limit: limit(100, 500),
    offset,
  }),
  output: z.object({
    name: z.string(),
    tables,
    jobs: list(jobs.unwrap().element.omit({ inputs: true, outputs: true })),
    columns,
    problems,
    ...paged,
  }),

  async run({ asset, direction, depth, column, ...paging }, { catalog }) {
    const trace = await traceLineage(await catalog.snapshot(), asset, { depth, column });
    // One page holds all three kinds, so that the nearest of each come first.
    const all = [
      ...trace.tables,
      ...trace.jobs.map(({ inputs, outputs, ...job }) => job),
      ...(column === undefined ? [] : trace.columns),
    ].filter((item) => direction === 'both' || item.direction === direction);
    const { items, ...place } = pageOf(
      all.sort((a, b) => a.distance - b.distance),
      paging,
    );
    return {
      name: trace.name,
      tables: items.filter((item) => 'through' in item),
      jobs: items.filter((item) => 'lastRun' in item),
      columns: items.filter((item) => 'fromColumn' in item),
      problems: trace.problems,
      ...place,
    };
  },
});

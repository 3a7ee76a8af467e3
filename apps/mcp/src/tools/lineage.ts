import { InputError } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { pageOf } from '@cadastre/operations/agent/bounded';
import { graphSchema } from '@cadastre/views/schemas/graph';
import { list } from '@cadastre/views/schemas/parts';
import { z } from 'zod';
import { limit, offset, paged, tool, word } from '../tool.ts';

const related = graphSchema.shape.nodes.unwrap().element.extend({
  direction: z.enum(['upstream', 'downstream']),
  distance: z.number().describe('1 for a direct input or reader'),
  through: z.string().describe('Its neighbour on the shortest path to the table that was asked about'),
});

export const lineage = tool({
  title: 'Read lineage',
  description:
    'Lists the tables that a table is made from (upstream) and those made from it (downstream), nearest first, each ' +
    'with its owner and whether it is troubled, that is stale or failing its checks. Use it to trace a wrong figure ' +
    'to its source, or to see whom a change would reach. An external table is named by a contract and is not in the catalog.',
  input: z.strictObject({
    asset: word,
    direction: z.enum(['upstream', 'downstream', 'both']).default('both'),
    depth: z.int().min(1).optional().describe('The most steps. By default, any number'),
    limit: limit(100, 500),
    offset,
  }),
  output: z.object({ name: z.string(), tables: list(related), ...paged }),

  async run({ asset, direction, depth, ...paging }, { catalog }) {
    const snapshot = await catalog.snapshot();
    const nodes = new Map(snapshot.graph('lineage').nodes.map((node) => [node.name, node]));
    const known = [...new Set([...snapshot.tables.map((table) => table.name), ...nodes.keys()])];
    const name = known.find((one) => sameName(one, asset)) ?? snapshot.contracts.target(asset)?.entry?.name;
    if (name === undefined) throw new InputError(`Unknown table "${asset}". ${suggest(asset, known)}`);
    const { graph } = snapshot.lineage();
    const sides = (['upstream', 'downstream'] as const).filter((side) => direction === 'both' || side === direction);
    const tables = sides.flatMap((side) =>
      graph[side]([name], depth).flatMap(({ name: other, distance, edge }) => {
        const node = nodes.get(other);
        return node ? { ...node, direction: side, distance, through: side === 'upstream' ? edge.to : edge.from } : [];
      }),
    );
    const { items, ...place } = pageOf(
      tables.sort((a, b) => a.distance - b.distance),
      paging,
    );
    return { name, tables: items, ...place };
  },
});

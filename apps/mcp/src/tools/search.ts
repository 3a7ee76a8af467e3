import { search as searchIn } from '@cadastre/catalog/find/search';
import { distinct, groupBy, sum } from '@cadastre/core/collections';
import { clipped, compareText, few, fold } from '@cadastre/core/text';
import { pageOf } from '@cadastre/operations/agent/bounded';
import { concern } from '@cadastre/views/schemas/assets';
import { list, names, text } from '@cadastre/views/schemas/parts';
import { searchAssets } from '@cadastre/views/select';
import type { Snapshot } from '@cadastre/views/snapshot';
import { z } from 'zod';
import { limit, offset, paged, tool } from '../tool.ts';

const hit = z.object({
  name: z.string(),
  kind: z.enum(['asset', 'union']),
  owner: text,
  description: text,
  rows: z.number().nullable(),
  concerns: list(concern).describe('What is known to be wrong with it'),
  matches: names.describe('Where the words were found'),
});

async function unionsOf(snapshot: Snapshot) {
  const edges = (await snapshot.lineage()).graph.edges.filter(({ by }) => by === 'union');
  return [...groupBy(edges, ({ to }) => to)].map(([name, members]) => {
    const assets = members.flatMap(({ from }) => snapshot.assetsByName.get(from) ?? []);
    return {
      name,
      owner: null,
      description: `The rows of ${few(assets.map((asset) => asset.name))} under one name`,
      columns: distinct(
        assets.flatMap(({ columns }) => columns),
        (column) => fold(column.name),
      ),
      rows: sum(assets, ({ rows }) => rows ?? 0),
      concerns: [...new Set(assets.flatMap(({ concerns }) => concerns))],
    };
  });
}

export const search = tool({
  title: 'Search the catalog',
  description:
    'Start here. Finds the tables whose names, columns, owners or descriptions have all the given words, best match ' +
    'first. It matches parts of words and knows no synonyms, so give one or two words, such as "order" or ' +
    '"customer email". An empty query lists every table. Give a name from the result to describe.',
  input: z.strictObject({ query: z.string().max(1000).default(''), limit: limit(20, 200), offset }),
  output: z.object({ tables: list(hit), ...paged }),

  async run({ query, ...paging }, { catalog }) {
    const snapshot = await catalog.snapshot();
    const unions = await unionsOf(snapshot);
    const byName = new Map([...snapshot.assets, ...unions].map((one) => [one.name, one]));
    const hits = query.trim()
      ? [...searchAssets(snapshot.assets, query), ...searchIn(unions, query)]
      : [...byName.keys()].map((asset) => ({ asset, score: 0, matches: [] }));
    hits.sort((a, b) => b.score - a.score || compareText(a.asset, b.asset));
    const tables = hits.flatMap(({ asset: name, matches }): z.output<typeof hit>[] => {
      const { owner = null, description = null, rows = null, concerns = [] } = byName.get(name) ?? {};
      const kind = snapshot.assetsByName.has(name) ? 'asset' : 'union';
      const short = description && clipped(description, 300);
      return [{ name, kind, owner, description: short, rows, concerns, matches: matches.slice(0, 10) }];
    });
    const { items, ...place } = pageOf(tables, paging);
    return { tables: items, ...place };
  },
});

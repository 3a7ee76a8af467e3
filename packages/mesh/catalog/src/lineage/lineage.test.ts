import { appendFileSync } from 'node:fs';
import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { Contracts } from '../contracts/contracts.ts';
import { lineageOf } from './lineage.ts';

const table = (name, more) => entity(name, [field('id', 'BIGINT')], more);
const madeFrom = (name, ...upstream) => table(name, { lineage: { upstream } });

async function lineageIn(assets, entities, settings = '') {
  const lake = await described(Object.fromEntries(assets.map((name) => [`${name}/a.csv`, 'id\n1\n'])), ...entities);
  appendFileSync(lake.workspace.configFile, `${settings}\n`);
  const lineage = await lineageOf(await Contracts.read(lake.catalog));
  return { ...lineage, edges: lineage.graph.edges.map(({ from, to, by }) => `${from} > ${to} (${by})`) };
}

test('a table that reads a union is downstream of its members, even if it is one of them', async () => {
  const { graph, nodes } = await lineageIn(
    ['sales_de', 'sales_fr', 'sales_sum', 'report'],
    [madeFrom('sales_sum', 'ALL_SALES'), madeFrom('report', 'sales_sum')],
    'unions: { all_sales: [sales_*] }',
  );
  const names = (steps) => steps.map(({ name }) => name);
  expect(names(graph.downstream(['sales_de']))).toEqual(['all_sales', 'sales_sum', 'report']);
  expect(names(graph.upstream(['report']))).toEqual(['sales_sum', 'all_sales', 'sales_de', 'sales_fr']);
  expect(nodes.named('All_Sales')).toEqual({ name: 'all_sales', kind: 'union', owner: null });
});

test("a missing member does not hide a union's others, and a table hides a union of its name", async () => {
  const { edges } = await lineageIn(['a', 'b'], [], 'unions: { some: [a, later, none_*], B: [a] }');
  expect(edges).toEqual(['a > some (union)']);
});

test('an edge that both ends declare is one edge', async () => {
  const { edges } = await lineageIn(
    ['a', 'b'],
    [table('a', { lineage: { upstream: [], downstream: ['B'] } }), madeFrom('b', 'a')],
  );
  expect(edges).toEqual(['a > b (lineage)']);
});

test("in a contract an entity's name comes before a table's, and elsewhere a table's comes first", async () => {
  const { edges, nodes } = await lineageIn(
    ['orders', 'orders_v2', 'report'],
    [table('orders', { sources: { lakehouse: { table: 'orders_v2' } } }), madeFrom('report', 'orders')],
  );
  expect(edges).toEqual(['orders_v2 > report (lineage)']);
  expect([nodes.named('orders'), nodes.referredTo('orders')]).toEqual([
    { name: 'orders', kind: 'asset', owner: null },
    { name: 'orders_v2', kind: 'asset', owner: 'a team' },
  ]);
});

test('a relationship is resolved like lineage, and is no edge of the graph', async () => {
  const link = { source_column: 'id', target_table: 'CODES', target_column: 'id', relationship_type: 'many-to-one' };
  const { edges, relationships, nodes } = await lineageIn(
    ['a'],
    [table('a', { relationships: [link] }), table('codes', { sources: { file: { path: 'codes.csv' } } })],
  );
  expect([edges, relationships]).toEqual([[], [{ from: 'a', to: 'codes', relationship: link }]]);
  expect(nodes.named('codes').kind).toBe('reference');
});

import { appendFileSync } from 'node:fs';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { reachOf } from '@cadastre/catalog/lineage/reach';
import { openCatalog } from '@cadastre/catalog/open';
import { check } from '@cadastre/quality/check';
import { buildMetadata } from '@cadastre/quality/metadata';
import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { neighbourhood } from './neighbourhood.ts';
import { snapshotsOf } from './snapshots.ts';

const table = (name, more) => entity(name, [field('id', 'BIGINT', { unique: true })], more);
const madeFrom = (name, ...upstream) => table(name, { lineage: { upstream } });
const lakeOf = (assets, ...entities) =>
  described(Object.fromEntries(assets.map((name) => [`${name}/a.csv`, 'id\n1\n'])), ...entities);

/** The lineage as the API, `_metadata` and `diff` each give it. */
async function seenFrom(lake, start) {
  await buildMetadata(lake.workspace);
  const { nodes, edges } = await (await snapshotsOf(lake.workspace, 'member')()).graph('lineage');
  return {
    kinds: Object.fromEntries(nodes.map(({ name, kind }) => [name, kind])),
    api: edges.map(({ from, to }) => [from, to]),
    metadata: await lake.rows('FROM _metadata.catalog_lineage'),
    diff: (await reachOf(await Contracts.read(await openCatalog(lake.workspace)), [{ asset: start }])).map(
      ({ through, asset }) => [through, asset],
    ),
  };
}

test('the API, _metadata and diff all lead from a member of a union to what reads the union', async () => {
  const lake = await lakeOf(['de', 'fr', 'report'], madeFrom('report', 'sales'));
  appendFileSync(lake.workspace.configFile, 'unions: { sales: [de, fr] }\n');
  const edges = [
    ['sales', 'report'],
    ['de', 'sales'],
    ['fr', 'sales'],
  ];
  expect(await seenFrom(lake, 'de')).toEqual({
    kinds: { de: 'asset', fr: 'asset', sales: 'union', report: 'asset' },
    api: edges,
    metadata: edges.map((edge) => [...edge, false]),
    diff: [edges[1], edges[0]],
  });
});

test('all three know an asset by the end of its path', async () => {
  const lake = await lakeOf(['orders', 'report'], madeFrom('report', 'lake/orders'));
  const edge = ['orders', 'report'];
  expect(await seenFrom(lake, 'orders')).toMatchObject({ api: [edge], metadata: [[...edge, false]], diff: [edge] });
});

test('all three take two spellings of an outside system for one', async () => {
  const lake = await lakeOf(['a', 'b'], madeFrom('a', 'Shop'), madeFrom('b', 'SHOP'));
  const edges = [
    ['Shop', 'a'],
    ['Shop', 'b'],
  ];
  expect(await seenFrom(lake, 'shop')).toEqual({
    kinds: { Shop: 'external', a: 'asset', b: 'asset' },
    api: edges,
    metadata: edges.map((edge) => [...edge, true]),
    diff: edges,
  });
});

test('all three know a table that is not scanned yet by the name in its entity file', async () => {
  const planned = table('planned', { sources: { lakehouse: { table: 'plans' } } });
  const lake = await lakeOf(['report'], planned, madeFrom('report', 'plans'));
  const edge = ['plans', 'report'];
  expect(await seenFrom(lake, 'planned')).toMatchObject({ api: [edge], metadata: [[...edge, false]], diff: [edge] });
});

test("the API and diff keep an asset's inputs while its entity file has a mistake", async () => {
  const lake = await lakeOf(['orders', 'report'], madeFrom('report', 'orders'));
  await lake.write({ '../entities/0.yaml': table('report', { fields: 7 }) });
  expect((await (await snapshotsOf(lake.workspace, 'member')()).graph('lineage')).edges).toEqual([
    { from: 'orders', to: 'report' },
  ]);
  expect(await reachOf(await Contracts.read(await openCatalog(lake.workspace)), [{ asset: 'orders' }])).toMatchObject([
    { asset: 'report', owner: 'a team' },
  ]);
});

test('relationships have their columns, and an asset or a reference table that fails a check is troubled', async () => {
  const to = (target_table) => ({
    source_column: 'id',
    target_table,
    target_column: 'id',
    relationship_type: 'many-to-one',
  });
  const codes = table('codes', { sources: { file: { path: '../codes.csv' } } });
  const lake = await lakeOf(
    ['good', 'bad'],
    table('good', { relationships: [to('codes'), to('bad')] }),
    table('bad'),
    codes,
  );
  await lake.write({ '../codes.csv': 'id\n1\n1\n', 'bad/a.csv': 'id\n1\n1\n' });
  await check(lake.catalog);
  const { nodes, edges } = await (await snapshotsOf(lake.workspace, 'member')()).graph('relationships');
  expect(edges[0]).toEqual({ from: 'good', to: 'codes', fromColumn: 'id', toColumn: 'id', type: 'many-to-one' });
  expect(nodes).toEqual([
    { name: 'good', kind: 'asset', owner: 'a team', troubled: false },
    { name: 'codes', kind: 'reference', owner: 'a team', troubled: true },
    { name: 'bad', kind: 'asset', owner: 'a team', troubled: true },
  ]);
});

test('a neighbourhood has what leads to a table and from it, nearest first, and no sibling', () => {
  const edges = 'a>b b>c c>d d>e e>d b>x'.split(' ').map(([from, , to]) => ({ from, to }));
  const graph = { nodes: [...'abcdex'].map((name) => ({ name })), edges, omitted: 0 };
  const around = (query) => {
    const { nodes, edges, omitted } = neighbourhood(graph, query);
    return [nodes.map(({ name }) => name).join(''), edges.length, omitted];
  };
  expect(around({ focus: 'c' })).toEqual(['abcde', 5, 0]);
  expect(around({ focus: 'c', depth: 1 })).toEqual(['bcd', 2, 0]);
  expect(around({ focus: 'c', limit: 3 })).toEqual(['bcd', 2, 2]);
  expect(around({ limit: 2 })).toEqual(['ab', 1, 4]);
});

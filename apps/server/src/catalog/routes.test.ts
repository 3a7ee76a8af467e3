import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, parquet, writeFiles } from '@cadastre/testing';
import { startServer } from '@cadastre/testing/server';
import { SECRET, shopCopies } from '@cadastre/testing/shop';
import { adviceSchema } from '@cadastre/views/schemas/advice';
import * as assets from '@cadastre/views/schemas/assets';
import { checkSchema, freshnessSchema, historySchema } from '@cadastre/views/schemas/checks';
import { commitsSchema, detailSchema, tableSchema } from '@cadastre/views/schemas/detail';
import { findSchema } from '@cadastre/views/schemas/find';
import { graphSchema, traceSchema } from '@cadastre/views/schemas/graph';
import { layoutsSchema, measurementSchema } from '@cadastre/views/schemas/measure';
import { pageSchema } from '@cadastre/views/schemas/parts';
import { expect, test } from 'vitest';

const shop = shopCopies();

async function served(root = shop()) {
  const { url } = await startServer({ root });
  const get = async (path) => {
    const response = await fetch(`${url}/api/${path}`);
    return { status: response.status, ...(await response.json()) };
  };
  return { url, root, get };
}

const ROUTES = {
  overview: assets.overviewSchema,
  assets: pageSchema(assets.assetSchema),
  'asset?name=visits': detailSchema,
  'asset?name=customers': detailSchema,
  'asset/files?name=visits': pageSchema(assets.fileSchema),
  'asset/files?name=customers': pageSchema(assets.fileSchema),
  'asset/commits?name=visits': commitsSchema,
  'advice?name=customers': adviceSchema,
  attention: pageSchema(assets.attentionSchema),
  'table?name=customers': tableSchema,
  'drift/new-tables': assets.newTablesSchema,
  'search?q=email': pageSchema(assets.hitSchema),
  columns: pageSchema(assets.columnSchema),
  checks: pageSchema(checkSchema),
  'checks/history?name=visits': historySchema,
  freshness: pageSchema(freshnessSchema),
  lineage: graphSchema,
  'lineage/trace?name=orders': traceSchema,
  relationships: graphSchema,
  'consumers?name=customers&column=email': assets.consumersSchema,
  drift: assets.driftSchema,
  'find?where=total=999&all=true': findSchema,
  measure: measurementSchema,
  'measure/layouts': layoutsSchema,
};

test('every route gives what its schema says, and no personal value', async () => {
  const { url, root } = await served();
  await cadastre(root, 'sql', `SELECT id FROM customers WHERE email = '${SECRET}1@example.com'`);
  const { paths } = await (await fetch(`${url}/api/openapi.json`)).json();
  const documented = Object.keys(paths).filter((path) => paths[path].get?.tags?.includes('Catalog'));
  expect(new Set(Object.keys(ROUTES).map((route) => `/api/${route.split('?')[0]}`))).toEqual(new Set(documented));
  for (const [route, schema] of Object.entries(ROUTES)) {
    const text = await (await fetch(`${url}/api/${route}`)).text();
    expect(schema.safeParse(JSON.parse(text)).error, route).toBeUndefined();
    expect(text, route).not.toContain(SECRET);
  }
});

test.each([
  [
    'find?where=month=2024-03&where=country=JP&column=total&all=true',
    'find month=2024-03 country=JP --columns total --all',
  ],
  ['drift?asset=stock&asset=orders', 'drift stock orders'],
  ['measure', 'measure'],
])('/api/%s gives what the command does', async (route, command) => {
  const { root, get } = await served();
  expect(await get(route)).toMatchObject((await cadastre(root, ...command.split(' '), '--json')).json);
});

test('pages neither repeat nor miss an asset while the catalog changes', async () => {
  const { root, get } = await served();
  const first = await get('assets?limit=3');
  expect(first.items.map(({ name }) => name)).toEqual(['clean/notes', 'customers', 'orders']);
  await writeFiles(root, { 'more/accounts/a.parquet': parquet('SELECT 1 AS n') });
  await cadastre(root, 'scan', 'more');
  const second = await get(`assets?cursor=${first.next}`);
  expect(second.items.map(({ name }) => name)).toEqual(['raw/notes', 'revenue', 'stock', 'visits']);
  expect(second).toMatchObject({ total: 8, next: null });
});

test('an edited contract and a new run of checks show at once', async () => {
  const { root, get } = await served();
  expect(await get('asset?name=orders')).toMatchObject({ owner: 'checkout', concerns: ['failing', 'late'] });
  const file = join(root, 'entities/orders.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('checkout', 'sales').replace('130', '200'));
  expect((await get('assets?owner=sales')).total).toBe(1);
  await cadastre(root, 'check', 'orders', '--now', '2024-06-30T21:00:00Z');
  expect(await get('asset?name=orders')).toMatchObject({
    concerns: [],
    freshness: { ageMinutes: 60, status: 'passed' },
  });
  expect((await get('checks/history?name=orders')).runs.map(({ failed }) => failed)).toEqual([0, 2, 1]);
  writeFileSync(file, 'fields: [');
  expect((await get('overview')).problems).toEqual([expect.stringContaining('orders.yaml')]);
});

test('lineage follows a table both ways, within its limits', async () => {
  const { get } = await served();
  const around = async (query) => (await get(`lineage?${query}`)).nodes.map(({ name }) => name).sort();
  expect(await around('focus=revenue')).toEqual(['customers', 'orders', 'revenue', 'shop_database']);
  expect(await around('focus=CUSTOMERS&depth=1')).toEqual(['customers', 'orders', 'shop_database']);
  expect(await get('lineage?focus=revenue&limit=2')).toMatchObject({
    edges: [{ from: 'orders', to: 'revenue' }],
    omitted: 2,
  });
});

test('bad requests are refused with the fix', async () => {
  const { get } = await served();
  const refusals = [
    ['asset?name=order', 404, 'Did you mean "orders"?'],
    ['asset?name=notes', 400, 'could be clean/notes, raw/notes'],
    ['asset?name=../cadastre.yaml', 404, 'Unknown asset'],
    ['drift?asset=lake/../scenario.yaml', 404, 'Unknown asset'],
    ['lineage?focus=ordrs', 404, 'Did you mean'],
    ['assets?cursor=nonsense', 400, 'This cursor is not from this list'],
    ['assets?limit=0', 400, 'limit'],
    ['assets?ownr=x', 400, 'ownr'],
    ['measure?scenario=other.yaml', 400, 'scenario'],
    ['find?where=month', 400, 'is not a filter'],
    ['find?where=EMAIL>=m', 400, 'is personal data'],
    ['find?where=seconds=999&all=true', 409, 'visits has files that cannot be read (withheld: personal data)'],
  ];
  for (const [route, status, message] of refusals) {
    expect(await get(route), route).toMatchObject({ status, error: { message: expect.stringContaining(message) } });
  }
});

test('the page has a strict policy, and only its own files are served', async () => {
  const { url } = await startServer({ config: { server: { requireSignIn: true } } });
  const page = await fetch(url);
  const policy = page.headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(policy).not.toMatch(/unsafe|nonce|\*|data:/);
  const [, script] = /src="\.(.+?)"/.exec(await page.text());
  const statuses = [script, '/static/', '/static/..%2f..%2fcli.js', '/api/assets'].map(
    async (path) => (await fetch(url + path)).ok,
  );
  expect(await Promise.all(statuses)).toEqual([true, false, false, false]);
});

test('the public cannot have advice worked out, and is not told the paths of new tables', async () => {
  const root = shop();
  await cadastre(root, 'sql', 'SELECT id FROM customers WHERE id = 7');
  await writeFiles(root, { 'lake/payroll/a.csv': 'n\n1\n' });
  const { url, get } = await served(root);
  const throughProxy = (path) => fetch(`${url}/api/${path}`, { headers: { 'x-forwarded-for': '192.0.2.1' } });
  expect(await get('drift/new-tables')).toMatchObject({ count: 1, paths: ['lake/payroll'] });
  expect(await (await throughProxy('drift/new-tables')).json()).toEqual({ count: 1, paths: [], unlisted: 0 });
  expect((await throughProxy('advice?name=customers')).status).toBe(401);
  expect(await get('advice?name=customers')).toMatchObject({ status: 200, queries: 1 });
});

import { join } from 'node:path';
import { cadastre, folderWith } from '@cadastre/testing';
import { LOOKS, rowsOf, sharedBrowser, soon, tour } from '@cadastre/testing/browser';
import { file, inDatabase, poster, runEvent, withColumns } from '@cadastre/testing/lineage-events';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const open = sharedBrowser();

test('the lineage page shows jobs, tables outside the catalog and columns, in every look', async () => {
  const root = await folderWith({ 'lake/orders/a.csv': 'id,total\n1,2\n', 'lake/sums/a.csv': 'amount\n2\n' });
  await cadastre(root, 'scan', 'lake');
  const server = await startServer({ root });
  const post = await poster(server);
  const [orders, sums] = ['orders', 'sums'].map((name) => file(join(root, 'lake', name)));
  const source = inDatabase('shop.public.orders');
  const long = 'nightly.execute_insert_into_hadoop_fs_relation_command.sums';
  await post(runEvent('load', [source], [withColumns(orders, { total: [[source, 'cents']], id: [[source, 'id']] })]));
  await post(runEvent(long, [orders], [withColumns(sums, { amount: [[orders, 'total']] })]));
  await post(runEvent('<img src=x>', [orders], [{ namespace: 's3://exports', name: 'orders' }], { eventType: 'FAIL' }));

  const places = { lineage: '3 jobs', 'lineage?focus=orders': 'Follow a column' };
  for (const [name, look] of Object.entries(LOOKS))
    expect(await tour(await open(server.url, look), `${server.url}/`, `events-${name}`, places)).toEqual([]);

  const page = await open(server.url);
  await page.goto(`${server.url}/#/lineage?focus=sums`);
  await page.getByLabel('Follow a column').selectOption('amount');
  await soon(() => rowsOf(page, 'Column links')).toEqual([
    ['orders total', 'sums amount', 'values'],
    ['postgres://db:5432/shop.public.orders cents', 'orders total', 'values'],
  ]);
  await page.getByRole('table', { name: 'Jobs' }).getByRole('link', { name: 'load' }).click();
  await soon(() => rowsOf(page, 'Jobs')).toContainEqual(['<img src=x> etl', 'failed 2024-01-01 00:00 UTC']);
});

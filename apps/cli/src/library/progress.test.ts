import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, parquet, REPOSITORY, writeFiles } from '@cadastre/testing';
import { expect, onTestFinished, test } from 'vitest';

const part = (day) => parquet(`SELECT range AS id, ${day} AS total FROM range(5)`);

test('each long method reports what it does and how far it is, and then takes its report back', async () => {
  const root = await folderWith({
    'cadastre.yaml': 'packages: [p]',
    'lake/orders/day=1/a.parquet': part(1),
    'lake/orders/day=1/b.parquet': part(1),
    'lake/shops/a.parquet': part(2),
    'p/product.ts': `import { defineProduct, z } from 'cadastre';
      export default defineProduct({ name: 'daily', owner: 'o', partitionKey: ['n'], schema: z.object({ n: z.int(), m: z.int() }), rows: [{ n: 1, m: 1 }, { n: 2, m: 2 }] });`,
    'queries.sql': 'SELECT sum(total) FROM orders WHERE id = 1;',
    's.yaml':
      'rows: lake/shops\nfileConstant: 10\narrangements: { one: { key: [id] } }\nquestions: { q: { select: [total], where: { id: 1 } } }\n',
  });
  const reports = [];
  const { openCadastre } = await import(pathToFileURL(join(REPOSITORY, 'dist/index.js')).href);
  const onProgress = (label, count, total) => reports.push(count ? `${label}: ${count}/${total ?? '?'}` : label);
  const cadastre = await openCadastre(root, { onProgress, onWarning() {} });
  onTestFinished(() => cadastre.close());
  const reporting = async (work, ...expected) => {
    await work;
    expect.soft(reports).toEqual(expect.arrayContaining(expected));
    expect.soft(reports.splice(0).at(-1)).toBe('');
  };

  await reporting(cadastre.scan('lake'), 'Scanning orders (2 of 2), files read: 1/2');
  await reporting(
    cadastre.publish('p'),
    'Publishing daily, files written: 2/2',
    'Publishing, files of daily stored: 1/2',
  );
  await reporting(cadastre.publishAll(), `In ${join(root, 'p')}, Publishing daily`);
  await reporting(cadastre.build(), 'Building the catalog', 'Comparing daily with storage');
  await writeFiles(root, { 'lake/orders/day=2/a.parquet': part(2) });
  await reporting(cadastre.drift(), 'Comparing orders with storage (2 of 3), files read: 3/3');
  await reporting(cadastre.refresh(), 'Refreshing', 'Scanning orders (2 of 2), files read: 3/3');
  await reporting(cadastre.find(['day=1']), 'Finding the asset');
  await reporting(cadastre.sql('FROM orders'), 'Running SQL');
  await reporting(cadastre.entity.draft('shops', { owner: 'o' }), 'Drafting the entity');
  await reporting(cadastre.check(), 'Checking shops (1 of 2)', 'Looking for anomalies in orders');
  await reporting(cadastre.verify(), 'Verifying daily, files: 2/2');
  await reporting(cadastre.gc(), 'Collecting garbage of daily');
  await reporting(cadastre.locate('1', { column: 'id' }), 'Searching shops (3 of 3)');
  await reporting(cadastre.measure('s.yaml'), 'Measuring one');
  await reporting(cadastre.adviseAll({ workload: 'queries.sql' }), 'Pricing orders (2 of 3)');
  await reporting(
    cadastre.advise('orders', { workload: 'queries.sql' }),
    'Comparing layouts',
    'Comparing layouts, layouts tried: 2/?',
  );
  await reporting(cadastre.compact('orders', { apply: true }), 'Writing a merged file');
  await reporting(cadastre.repartition('orders', { key: ['id'], apply: true }), 'Repartitioning, files written: 5/5');
  await reporting(cadastre.site('public'), 'Writing the site', 'Comparing shops with storage (3 of 3)');
  await cadastre.namespace.create('lab');
  const counted = (label) => expect.stringMatching(new RegExp(`^${label}: \\d+/\\?$`));
  await reporting(cadastre.export('all.jsonl'), counted('Exporting, records'));
  await reporting(cadastre.backup('backup.gz'), counted('Backing up, lines written'));
  await reporting(
    cadastre.restore('backup.gz', { replace: true }),
    counted('Restoring, lines verified'),
    counted('Restoring, records'),
  );
  // More than one batch.
  const records = Array.from({ length: 20_001 }, (_, i) => `{"namespace":"lab","name":"f${i}","size":1}\n`);
  await writeFiles(root, { 'files.jsonl': records.join('') });
  await reporting(cadastre.import(['files.jsonl']), counted('Importing, records read'));
});

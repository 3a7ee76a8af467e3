import { cadastre } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { startPostgres } from '@cadastre/testing/postgres';
import { freePorts } from '@cadastre/testing/services';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';

test('_metadata goes to PostgreSQL whole or not at all, and views on it last', async () => {
  const address = await startPostgres();
  const client = new pg.Client(address);
  await client.connect();
  onTestFinished(() => client.end());
  const rows = async (text) => (await client.query({ text, rowMode: 'array' })).rows;
  const about = (description) => entity('t', [field('id', 'BIGINT', { is_pii: true })], { description });
  const lake = await described({ 't/a.csv': 'id\n1\n' }, about(`"it's" {a,b} \\ NULL`));
  const build = (to = address) => cadastre(lake.workspace.root, 'build', '--metadata-to', to);
  await cadastre(lake.workspace.root, 'check');

  expect((await Promise.all([build(), build()])).map(({ code }) => code)).toEqual([0, 0]);
  const tables =
    "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = '_metadata' ORDER BY 1, ordinal_position";
  expect(await rows(tables)).toEqual(await lake.rows(tables));
  for (const table of ['catalog_tables', 'catalog_columns'])
    expect(await rows(`SELECT * FROM _metadata.${table}`)).toEqual(await lake.rows(`FROM _metadata.${table}`));
  expect(await rows('SELECT status, count(*)::int FROM _metadata.check_results GROUP BY 1')).toEqual([['passed', 3]]);

  await client.query('CREATE VIEW mine AS SELECT description FROM _metadata.catalog_tables');
  await lake.write({ '../entities/0.yaml': about('second') });
  await build();
  expect(await rows('SELECT * FROM mine')).toEqual([['second']]);

  await client.query('ALTER TABLE _metadata.check_history ADD CONSTRAINT refuse CHECK (false) NOT VALID');
  await lake.write({ '../entities/0.yaml': about('third') });
  expect(await build()).toMatchObject({ code: 3, stderr: expect.stringContaining('was left as it was') });
  expect(await rows('SELECT * FROM mine')).toEqual([['second']]);

  const down = await build(`postgres://me:hunter2@127.0.0.1:${(await freePorts(1))[0]}/db`);
  expect([down.code, (await build('mysql://x')).code]).toEqual([3, 2]);
  expect(down.stderr).not.toContain('hunter2');
});

test('_metadata also goes to a database that is not in UTF8', async () => {
  const address = new URL(await startPostgres());
  const admin = new pg.Client(address.href);
  await admin.connect();
  await admin.query("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0").finally(() => admin.end());
  address.pathname = '/latin';
  const lake = await described({ 't/a.csv': 'id\n1\n' }, entity('t', [field('id', 'BIGINT')], { description: 'Köln' }));
  expect((await cadastre(lake.workspace.root, 'build', '--metadata-to', address.href)).code).toBe(0);
  const client = new pg.Client(address.href);
  await client.connect();
  const { rows } = await client.query('SELECT description FROM _metadata.catalog_tables').finally(() => client.end());
  expect(rows).toEqual([{ description: 'Köln' }]);
});

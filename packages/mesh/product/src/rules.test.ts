import { diffContracts } from '@cadastre/contract/diff/contracts';
import { cadastre } from '@cadastre/testing';
import { Team } from '@cadastre/testing/teams';
import { expect, test } from 'vitest';

const SHAPE = "id: z.int(), line: z.int(), to: z.record(z.string(), z.string()).meta({ required_fields: ['city'] })";
const row = (id, line, to = { city: 'Oslo' }) => ({ id, line, to });
const RULES = `mode: 'append', partitionKey: ['id'], uniqueKeys: [['id', 'line']], rowCount: { max: 3 }, rules: [
  { name: 'in order', sql: 'FROM lines a WHERE line > 1 AND NOT EXISTS (FROM lines b WHERE b.id = a.id AND b.line = a.line - 1)' },
  { name: 'short', sql: 'FROM lines WHERE line > 1', severity: 'warning' }]`;

test("a product's rules are in its gate, and hold for old and new rows together", async () => {
  const team = new Team('lines');
  const publish = (...rows) => team.publish('1.0.0', SHAPE, `${RULES}, rows: ${JSON.stringify(rows)}`);
  await publish(row(1, 1));
  await expect(publish(row(1, 1), row(2, 1))).rejects.toThrow(
    'lines.(id, line): unique: 1 key repeated, such as (1, 1), in id=1.',
  );
  await expect(publish(row(2, 2))).rejects.toThrow('lines: sql "in order": 1 offending row');
  await expect(publish(row(2, 1, { town: 'Oslo' }))).rejects.toThrow('1 row with no city in to');
  await expect(publish(row(2, 1), row(3, 1), row(4, 1))).rejects.toThrow('row_count: 4 rows; up to 3 allowed');
  await publish(row(1, 2));
  expect(team.warnings).toContainEqual(expect.stringMatching(/sql "short": 1 offending row.*does not stop a publish/));
  await cadastre(team.root, 'build');
  const { json } = await cadastre(team.root, 'check', '--json');
  expect(json.checks.filter(({ status }) => status === 'failed').map(({ target }) => target)).toEqual(['short']);
});

test('a rule that cannot run, or reads a file, publishes nothing', async () => {
  const publish = (more) => new Team('t').publish('1.0.0', 'id: z.int()', `${more}, rows: [{ id: 1 }]`);
  await expect(publish("rules: [{ name: 'r', sql: 'FROM others' }]")).rejects.toThrow(
    'No product or asset is named "others"',
  );
  await expect(publish(`rules: [{ name: 'r', sql: "FROM read_text('product.ts')" }]`)).rejects.toThrow(
    'read_text() cannot be used',
  );
  await expect(publish("uniqueKeys: [['id', 'di']]")).rejects.toThrow(
    /product.ts:\d+: uniqueKeys\[0\]: Unknown field "di"/,
  );
});

test('an installed product is held to its rules under the name that it has there, with or without their other tables', async () => {
  const shops = await new Team('shops').publish('1.0.0', 'id: z.int()', 'rows: [{ id: 1 }]');
  const orders = new Team('orders');
  await orders.install(shops);
  const rules =
    "rules: [{ name: 'own', sql: 'FROM orders WHERE id > 1' }, { name: 'other', sql: 'FROM orders ANTI JOIN shops USING (id)' }]";
  await expect(orders.publish('1.0.0', 'id: z.int()', `${rules}, rows: [{ id: 0 }]`)).rejects.toThrow(
    'sql "other": 1 offending row',
  );
  await orders.publish('1.0.0', 'id: z.int()', `${rules}, rows: [{ id: 1 }]`);
  const platform = new Team();
  await platform.install(orders, '@acme/orders-1');
  await platform.install(await orders.publish('2.0.0', 'id: z.int()', 'rows: [{ id: 5 }]'));
  await cadastre(platform.root, 'build');
  const { json } = await cadastre(platform.root, 'check', 'orders_v1', '--json');
  expect(
    json.checks.flatMap(({ kind, target, status, reason }) => (kind === 'sql' ? `${target} ${reason ?? status}` : [])),
  ).toEqual(['own passed', 'other no_table']);
});

test.each([
  [{}, { unique_keys: [['a', 'b']] }, ['minor']],
  [{ unique_keys: [['a', 'b']] }, { unique_keys: [{ columns: ['b', 'a'] }] }, []],
  [{ unique_keys: [['a', 'b']] }, { unique_keys: [{ columns: ['a', 'b'], severity: 'info' }] }, ['major']],
  [{ row_count: { min: 1 } }, { row_count: { min: 2 } }, ['minor']],
  [{ row_count: { min: 1, max: 5 } }, { row_count: { min: 2 } }, ['major']],
  [{ rules: [{ name: 'r', sql: 'FROM t' }] }, { rules: [{ name: 'r', sql: 'FROM t WHERE false' }] }, ['major']],
  [{ rules: [{ name: 'r', sql: 'FROM t' }] }, {}, ['major']],
  [
    { fields: [{ name: 'a', data_type: 'JSON', required_fields: ['k'] }] },
    { fields: [{ name: 'a', data_type: 'JSON' }] },
    ['major'],
  ],
])('from %j to %j needs %j', (before, after, bumps) => {
  const base = { entity: 't', owner: 'o', lineage: { upstream: [] }, fields: [] };
  expect(diffContracts({ ...base, ...before }, { ...base, ...after }).map(({ bump }) => bump)).toEqual(bumps);
});

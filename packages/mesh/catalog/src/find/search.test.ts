import { expect, test } from 'vitest';
import { search } from './search.ts';

const table = (name, ...columns) => ({ name, owner: null, columns: columns.map((name) => ({ name, type: 'BIGINT' })) });
const TABLES = [
  table('customer', 'id', 'total', 'orders', 'email'),
  table('invoices', 'customerId', 'total'),
  table('raw/orders', 'id', 'old_customer_id', 'customer_id', 'total'),
  table('returns', 'old_customer_id', 'total'),
];

test.each([
  ['customer_id', 'raw/orders invoices customer returns'],
  [' CUSTOMER_ID', 'raw/orders invoices customer returns'],
  ['customerId', 'invoices raw/orders customer returns'],
  ['total customer_id', 'raw/orders invoices customer returns'],
  ['orders', 'raw/orders customer'],
  ['customer total', 'customer invoices raw/orders returns'],
])('the very name comes first: %s', (query, order) => {
  expect(search(TABLES, query).map(({ asset }) => asset)).toEqual(order.split(' '));
});

test('the column of that name leads the places that matched', () => {
  expect(search(TABLES, 'customer_id')[0].matches[0]).toBe('column customer_id');
});

import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { Contracts } from '../contracts/contracts.ts';
import { openCatalog } from '../open.ts';
import { reachOf } from './reach.ts';

const table = (name, { upstream = [], downstream, refersTo }) =>
  entity(name, [field('id', 'BIGINT')], {
    owner: `${name} team`,
    lineage: { upstream, downstream },
    relationships: refersTo && [
      { source_column: 'id', target_table: refersTo, target_column: 'id', relationship_type: 'many-to-one' },
    ],
  });

test('lineage is followed to its end and through a cycle, and a relationship for one step', async () => {
  const { workspace } = await described(
    { 'orders/a.csv': 'id\n1\n' },
    table('orders', { upstream: ['yearly'], downstream: ['daily'], refersTo: 'daily' }),
    table('daily', {}),
    table('yearly', { upstream: ['daily'] }),
    table('refunds', { refersTo: 'orders' }),
    table('refund_report', { upstream: ['refunds'] }),
    table('targets', { refersTo: 'yearly' }),
  );
  expect(await reachOf(await Contracts.read(await openCatalog(workspace)), [{ asset: 'ORDERS' }])).toEqual([
    { asset: 'daily', owner: 'daily team', through: 'orders', by: 'lineage' },
    { asset: 'refunds', owner: 'refunds team', through: 'orders', by: 'relationship' },
    { asset: 'yearly', owner: 'yearly team', through: 'daily', by: 'lineage' },
    { asset: 'targets', owner: 'targets team', through: 'yearly', by: 'relationship' },
  ]);
});

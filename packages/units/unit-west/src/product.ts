import { Consumption, consumption } from '@cadastre/metering';
import { defineProduct } from '@cadastre/product';

export default defineProduct({
  name: 'product_bati',
  owner: 'west unit',
  description: 'Monthly water use of each subscriber in the west region (bati)',
  subject: 'consumption',
  schema: Consumption,
  partitionKey: ['period', 'type'],
  dimensions: ['region', 'period', 'type'],
  questions: {
    billing: { select: ['subscriber', 'm3'], where: { period: '2026-07' }, forEach: 'type' },
  },
  inputs: ['meter_readings'],
  rows: () => consumption().filter(({ region }) => region === 'bati'),
});

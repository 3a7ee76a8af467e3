import { Consumption, consumption } from '@cadastre/metering';
import { defineProduct } from '@cadastre/product';

export default defineProduct({
  name: 'product_dogu',
  owner: 'east unit',
  description: 'Monthly water use of each subscriber in the east region (dogu)',
  subject: 'consumption',
  schema: Consumption,
  partitionKey: ['period'],
  dimensions: ['region', 'period', 'type'],
  questions: {
    local: { select: ['subscriber', 'm3'], where: { period: '2026-07' } },
  },
  inputs: ['meter_readings'],
  rows: () => consumption().filter(({ region }) => region === 'dogu'),
});

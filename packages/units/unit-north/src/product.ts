import { Consumption, consumption } from '@cadastre/metering';
import { defineProduct } from '@cadastre/product';

export default defineProduct({
  name: 'product_kuzey',
  owner: 'north unit',
  description: 'Monthly water use of each subscriber in the north region (kuzey)',
  subject: 'consumption',
  schema: Consumption,
  partitionKey: [],
  dimensions: ['region', 'period', 'type'],
  inputs: ['meter_readings'],
  rows: () => consumption().filter(({ region }) => region === 'kuzey'),
});

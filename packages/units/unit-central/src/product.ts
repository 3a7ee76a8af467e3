import { Consumption, consumption } from '@cadastre/metering';
import { defineProduct } from '@cadastre/product';

export default defineProduct({
  name: 'product_merkez',
  owner: 'central unit',
  description: 'Monthly water use of each subscriber in the central region (merkez)',
  subject: 'consumption',
  schema: Consumption,
  partitionKey: ['type'],
  dimensions: ['region', 'period', 'type'],
  inputs: ['meter_readings'],
  rows: () => consumption().filter(({ region }) => region === 'merkez'),
});

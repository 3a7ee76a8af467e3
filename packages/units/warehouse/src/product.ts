import { Consumption, consumption, PERIODS, REGION_CODES, REGIONS } from '@cadastre/metering';
import { defineProduct } from '@cadastre/product';

const rows = consumption();
const recent = PERIODS.slice(-6);

const common = {
  subject: 'consumption',
  schema: Consumption,
  partitionKey: ['period'],
  dimensions: ['region', 'period', 'type'],
  inputs: ['meter_readings'],
  classification: 'internal',
  relationships: [
    {
      source_column: 'subscriber',
      target_table: 'subscribers',
      target_column: 'subscriber',
      relationship_type: 'many-to-one',
    },
  ],
} as const;

export default [
  defineProduct({
    ...common,
    name: 'central_warehouse',
    owner: 'central team',
    description: 'Monthly water use of every subscriber, for the last six periods',
    rows: rows.filter(({ period }) => recent.includes(period)),
  }),
  ...REGION_CODES.map((code) =>
    defineProduct({
      ...common,
      name: `mart_${code}`,
      owner: `${code} reporting`,
      description: `Monthly water use in the ${REGIONS[code]} region (${code}), for its reports`,
      omit: ['type'],
      rows: rows.filter(({ region }) => region === code),
    }),
  ),
  defineProduct({
    ...common,
    name: 'mart_tariff',
    owner: 'tariff team',
    description: 'Monthly water use of commercial subscribers, for setting tariffs',
    rows: rows.filter(({ type }) => type === 'commercial'),
  }),
];

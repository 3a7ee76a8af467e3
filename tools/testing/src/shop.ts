import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { entity, field } from './entities.ts';
import { BIN, type Content, mustRun, parquet, start, tempFolder, writeFiles } from './index.ts';

export const MARKUP = '<img src=x onerror=alert(1)><b>bold';
/** In every value of a personal column. */
export const SECRET = 'zz9private';

const MONTHS = ['01', '02', '03', '04', '05', '06'].map((month) => `2024-${month}`);
const NOW = '2024-07-01T00:00:00Z';

function tables(): Record<string, Content> {
  const files: Record<string, Content> = {};
  for (const [i, month] of MONTHS.entries()) {
    for (const [j, country] of ['DE', 'FR', 'JP'].entries()) {
      if (country === 'JP' && i < 2) continue;
      files[`orders/month=${month}/country=${country}/part-0.parquet`] = parquet(
        `SELECT ${(i * 3 + j) * 10_000} + range AS id, range % 40 AS customer_id, range % 90 * 1.5::DOUBLE AS total,
          TIMESTAMP '${month}-30 20:00:00' AS placed_at FROM range(${(4 - j) * 60 * (i + 2)})`.replace(
          '02-30',
          '02-28',
        ),
      );
    }
    files[`revenue/month=${month}/part-0.parquet`] = parquet(
      `SELECT 10.5::DOUBLE AS total, TIMESTAMP '2024-06-30 21:00:00' AS built_at`,
    );
  }
  for (const name of ['a', 'b']) {
    files[`visits/email=${SECRET}-${name}/part-0.parquet`] = parquet(`SELECT range AS seconds FROM range(5)`);
  }
  return {
    ...files,
    [`visits/email=${SECRET}-a/broken.parquet`]: 'not Parquet',
    'customers/part-0.parquet': parquet(
      `SELECT range AS id, '${SECRET}' || range || '@example.com' AS email FROM range(40)`,
    ),
    'stock/part-0.parquet': parquet(`SELECT range AS sku, 3 AS units FROM range(900)`),
    'raw/notes/part-0.parquet': parquet(`SELECT 1 AS "${MARKUP}"`),
    [`clean/notes/good ${MARKUP}.parquet`]: parquet('SELECT 1 AS note'),
    [`clean/notes/${MARKUP}.parquet`]: 'not Parquet',
  };
}

const time = (name: string) =>
  field(name, 'TIMESTAMP', { freshness_indicator: true, timezone: 'UTC', semantic_type: 'timestamp' });

const ENTITIES = {
  orders: entity(
    'orders',
    [
      field('id', 'BIGINT', { unique: true, semantic_type: 'identifier', description: 'The number on the receipt' }),
      field('customer_id', 'BIGINT', { semantic_type: 'identifier', description: 'Who ordered' }),
      field('total', 'DOUBLE', {
        semantic_type: 'measure',
        description: 'In euros, with tax',
        constraints: { min: 0, max: 130 },
      }),
      time('placed_at'),
      field('month', 'VARCHAR', { semantic_type: 'category' }),
      field('country', 'VARCHAR', { semantic_type: 'category', constraints: { enum: ['DE', 'FR', 'JP'] } }),
    ],
    {
      description: 'One row for each order placed in the shop',
      owner: 'checkout',
      lineage: { upstream: ['shop_database', 'customers'] },
      freshness: { sla_minutes: 180, severity: 'critical' },
      relationships: [
        {
          source_column: 'customer_id',
          target_table: 'customers',
          target_column: 'id',
          relationship_type: 'many-to-one',
        },
      ],
    },
  ),
  revenue: entity(
    'revenue',
    [field('total', 'DOUBLE', { semantic_type: 'measure' }), time('built_at'), field('month', 'VARCHAR')],
    {
      description: 'Sales by month, for the books',
      owner: 'finance',
      lineage: { upstream: ['orders'] },
      freshness: { sla_minutes: 1440, severity: 'warning' },
    },
  ),
  customers: entity(
    'customers',
    [
      field('id', 'BIGINT', { unique: true, semantic_type: 'identifier' }),
      field('email', 'VARCHAR', { is_pii: true, description: 'Where receipts go', constraints: { min: `${SECRET}0` } }),
    ],
    { description: 'Everyone who has an account', owner: 'accounts', lineage: { upstream: ['shop_database'] } },
  ),
  visits: entity(
    'visits',
    [field('seconds', 'BIGINT'), field('email', 'VARCHAR', { is_pii: true, constraints: { enum: [`${SECRET}-a`] } })],
    {
      description: MARKUP,
      owner: 'marketing',
    },
  ),
};

const SCENARIO = `rows: { assets: [orders] }
fileConstant: 400
arrangements:
  central: { key: [month] }
  fabric: { splitBy: country, key: [month] }
  mesh: { splitBy: country, keys: { DE: [month], FR: [], JP: [customer_id] } }
questions:
  local: { select: [total], where: { month: "2024-05" }, forEach: country }
  customer: { select: [total], where: { customer_id: 7 } }
mixes:
  monthly: { local: 1 }
  support: { local: 1, customer: 3 }
`;

/**
 * A workspace with something of everything: `orders` is late and out of range, `stock` and `visits` have changed in
 * storage, two tables have personal columns, and names and descriptions hold markup.
 */
async function writeShop(root: string): Promise<string> {
  const lake = await writeFiles(join(root, 'lake'), tables());
  writeFileSync(join(root, 'cadastre.yaml'), 'scenario: scenario.yaml\nexternal: [shop_database]\n');
  await mustRun(root, process.execPath, [BIN, 'scan', 'lake']).catch((error) => {
    if (!String(error).includes('exited with 1')) throw error;
  });
  // After the scan, so that the stored surveys still have bounds of the personal columns.
  const entities = Object.entries(ENTITIES).map(([name, text]) => [`entities/${name}.yaml`, text]);
  await writeFiles(root, { 'scenario.yaml': SCENARIO, ...Object.fromEntries(entities) });
  for (const now of ['2024-06-30T22:00:00Z', NOW]) {
    const { code, stderr } = await start(root, process.execPath, [BIN, 'check', '--now', now]).done;
    if (code !== 1) throw new Error(`The checks should fail, and exited with ${code}: ${stderr}`);
  }
  rmSync(join(lake, 'stock/part-0.parquet'));
  await writeFiles(lake, {
    'stock/part-1.parquet': parquet(`SELECT range AS sku, 'few' AS units FROM range(700)`),
    [`visits/email=${SECRET}-c/part-0.parquet`]: parquet('SELECT 1::BIGINT AS seconds'),
  });
  return root;
}

/** Writes the shop once for a file of tests, and gives each test a copy of its own. */
export function shopCopies(): () => string {
  const original = mkdtempSync(join(tmpdir(), 'cadastre-shop-'));
  beforeAll(() => writeShop(original).then(() => {}));
  afterAll(() => rmSync(original, { recursive: true, force: true }));
  return () => {
    const root = tempFolder();
    cpSync(original, root, { recursive: true });
    return root;
  };
}

/** Each of the catalog's pages, with a text that it shows of the shop. */
export const SHOP_PAGES = {
  '': MARKUP,
  'asset?name=orders': '456 values below 0 or above 130',
  'asset?name=stock': 'The entry no longer matches storage',
  'asset?name=clean%2Fnotes': `${MARKUP}.parquet`,
  'asset?name=visits': MARKUP,
  columns: MARKUP,
  'lineage?focus=orders': 'outside the catalog',
  relationships: 'many-to-one',
  freshness: '133%',
  checks: '456 values below 0 or above 130',
  'find?where=country%3DJP&column=total': '202,640',
  'measure?mix=support': 'Break-even at 216',
  'asset?name=nothing': '"nothing"',
  nowhere: 'There is nothing at this address.',
};

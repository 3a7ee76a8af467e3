import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import {
  type Benchmark,
  BIN,
  fastest,
  medians,
  memory,
  mustAgree,
  type Sample,
  timeDuckDb,
  timeProcess,
  untargeted,
  within,
} from '../harness.ts';

const ROWS = 5_000_000;
const DAYS = 365;
const ROWS_A_DAY = Math.round(ROWS / DAYS);

/** `day` is SQL for a row's day, counted from the first. */
function writeRows(file: string, first: number, rows: number, day: string): Promise<void> {
  const select = `SELECT range AS id, DATE '2024-01-01' + (${day})::INT AS day, 'customer-' || hash(range, 1) % 100000 AS customer,
    ['web', 'store', 'phone'][1 + (hash(range, 2) % 3)::INT] AS shop, (hash(range, 3) % 100000) / 100 AS total
    FROM range(${first}, ${first + rows})`;
  return withEngine((engine) => engine.run(`COPY (${select}) TO ${literal(file)}`));
}

function productIn(folder: string, { mode = 'replace', id = 'z.int().min(0)', customer = '' } = {}): string {
  mkdirSync(folder, { recursive: true });
  const schema = `id: ${id}, day: z.iso.date(), customer: z.string().regex(/^customer-\\d+$/)${customer},
    shop: z.enum(['web', 'store', 'phone']), total: z.number().min(0)`;
  writeFileSync(
    join(folder, 'product.ts'),
    `import { defineProduct, z } from 'cadastre';
    export default defineProduct({ name: 'orders', owner: 'bench', schema: z.object({ ${schema} }),
      partitionKey: ['day'], mode: '${mode}', rows: { file: '../rows.parquet' } });`,
  );
  return folder;
}

const published = (sample: Sample): { rows: number; changed: boolean } => JSON.parse(sample.stdout).published[0];
const publish = (folder: string): Sample => timeProcess(folder, [BIN, 'publish', '--json']);

function publishAnew(folder: string): Sample {
  rmSync(join(folder, 'published'), { recursive: true, force: true });
  return publish(folder);
}

const benchmark: Benchmark = async (folder) => {
  const rows = join(folder, 'rows.parquet');
  const copy = (order: string) => (): Sample => {
    rmSync(join(folder, 'copy'), { recursive: true, force: true });
    return timeDuckDb(folder, `COPY (FROM 'rows.parquet' ${order}) TO 'copy' (FORMAT parquet, PARTITION_BY day)`);
  };
  // Rows in no order make DuckDB write several files for each partition, unless it sorts them first.
  const copies = [copy(''), copy('ORDER BY day')];
  const contentOf = (place: string): string =>
    timeDuckDb(
      folder,
      `SELECT count(*), sum(hash(id::BIGINT, day, customer, shop, total)) FROM '${place}/**/*.parquet'`,
    ).stdout;
  await writeRows(rows, 0, ROWS, `hash(range) % ${DAYS}`);
  const whole = productIn(join(folder, 'whole'));
  const refined = productIn(join(folder, 'refined'), { customer: ".refine((name) => !name.endsWith('-'))" });
  const [first, again, scripted, ...peers] = await medians(3, [
    () => publishAnew(whole),
    () => publish(whole),
    () => publishAnew(refined),
    ...copies,
  ]);
  const peer = fastest(peers);
  for (const product of ['whole', 'refined']) mustAgree('rows', contentOf(`${product}/published`), contentOf('copy'));
  mustAgree('whether anything changed', published(again).changed, false);

  await writeRows(rows, 0, ROWS, `range // ${ROWS_A_DAY}`);
  const [inOrder, ...peersInOrder] = await medians(3, [() => publishAnew(whole), ...copies]);
  mustAgree('rows in order', contentOf('whole/published'), contentOf('copy'));

  // Unique keys are the check that could grow with the days.
  const nightly = { mode: 'partitions', id: 'z.int().min(0).meta({ unique: true })' };
  const [long, short] = [productIn(join(folder, 'long'), nightly), productIn(join(folder, 'short'), nightly)];
  publishAnew(long);
  await writeRows(rows, 0, 7 * ROWS_A_DAY, 'hash(range) % 7');
  publishAnew(short);
  let nights = 0;
  const night = (product: string) => async (): Promise<Sample> => {
    nights++;
    await writeRows(rows, ROWS + nights * ROWS_A_DAY, ROWS_A_DAY, String(DAYS + nights));
    return publish(product);
  };
  const [afterYear, afterWeek] = await medians(5, [night(long), night(short)]);

  await writeRows(rows, 0, 10 * ROWS, `hash(range) % ${DAYS}`);
  const [large, largePeer] = [publishAnew(whole), fastest(copies.map((run) => run()))];
  mustAgree('rows', published(large).rows, 10 * ROWS);
  return [
    within('publish, 5 million rows into 365 partitions, against COPY … PARTITION_BY', first, peer, 3),
    memory('the same', first, peer, 600),
    within('the rows in the order of their days', inOrder, fastest(peersInOrder), 3),
    within('the same input again, which writes nothing', again, peer, 1),
    untargeted(within('with a refinement on one column', scripted, peer, 3)),
    within('one more day after 365, against one after 7', afterYear, afterWeek, 1.25),
    untargeted(within('50 million rows, one run each', large, largePeer, 3)),
    memory('the same', large, largePeer, 600),
  ];
};

export default benchmark;

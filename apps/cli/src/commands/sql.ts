import { resolve } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { InputError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import { constantText } from '@cadastre/cost/price';
import type { QueryPlan } from '@cadastre/sql/plan';
import type { QueryResult } from '@cadastre/sql/session';
import { Option } from 'commander';
import { keyText } from '../asset-report.ts';
import { command } from '../command.ts';
import { type EngineChoice, engineOption } from '../engine-option.ts';
import { type Common, note, openCatalog, report, warn } from '../io.ts';
import { send } from '../send.ts';

const FORMATS = ['table', 'csv', 'json', 'parquet'] as const;
type Format = (typeof FORMATS)[number];

interface Options extends Common, EngineChoice {
  readonly format?: Format;
  readonly output?: string;
  readonly raw?: boolean;
  readonly explain?: boolean;
  readonly trustCatalog?: boolean;
  readonly log: boolean;
}

function formatOf({ format, output, json }: Options): Format {
  const chosen =
    format ?? FORMATS.find((name) => output?.toLowerCase().endsWith(`.${name}`)) ?? (json ? 'json' : 'table');
  if (output === undefined && chosen === 'parquet')
    throw new InputError('Parquet needs a file. Add --output result.parquet.');
  if (output === undefined && json && chosen !== 'json') throw new InputError('Give --json or --format, not both.');
  return chosen;
}

async function printPlan(plan: QueryPlan, { workspace }: Catalog, options: Options): Promise<void> {
  const [{ explain }, { constantOf }] = await Promise.all([
    import('@cadastre/sql/explain'),
    import('@cadastre/workspace/constant'),
  ]);
  const constant = constantOf(workspace);
  const result = { ...explain(plan, constant.fileConstant), ...constant };
  report(options, result, () => [
    {
      head: ['Asset', 'Key', 'Files touched', 'of', 'Cells', 'Cost'],
      rows: result.assets.map((one) => [
        one.asset,
        keyText(one.partitionKey),
        one.files,
        one.totalFiles,
        one.cells,
        one.cost,
      ]),
    },
    `${count(result.filesTouched, 'file')} touched in ${count(result.layoutsTouched, 'layout')}. ` +
      `Cost ${grouped(result.cost)} = ${count(result.cells, 'cell')} + ${grouped(result.fileConstant)} × ${count(result.files, 'file')}.`,
    constantText(constant),
  ]);
}

interface Answer {
  stream(): Promise<QueryResult>;
  saveParquet(path: string): Promise<number>;
}

async function answer(query: Answer, format: Format, options: Options): Promise<void> {
  const { output } = options;
  let rows = 0;
  if (format === 'parquet') rows = await query.saveParquet(resolve(output ?? ''));
  else {
    const [{ columns, batches }, { resultText }] = await Promise.all([
      query.stream(),
      import('@cadastre/output/result'),
    ]);
    async function* counted(): AsyncGenerator<unknown[][]> {
      for await (const batch of batches) {
        rows += batch.length;
        yield batch;
      }
    }
    const names = columns.map(({ name }) => name);
    await send(resultText(format === 'csv' && options.raw ? 'raw-csv' : format, names, counted()), output);
  }
  if (output === undefined) return;
  if (options.json) report(options, { output, rows }, () => []);
  else note(`Wrote ${count(rows, 'row')} to ${output}.`);
}

async function answerOnTrino(catalog: Catalog, text: string, format: Format, options: Options): Promise<void> {
  const [{ queryTrino }, { saveParquet }, { logQuery }] = await Promise.all([
    import('@cadastre/trino/session'),
    import('@cadastre/trino/parquet-file'),
    import('@cadastre/sql/query-log'),
  ]);
  const result = await queryTrino(catalog, text, options);
  await answer({ stream: async () => result, saveParquet: (path) => saveParquet(result, path) }, format, options);
  if (options.log && result.assets.length > 0) logQuery(catalog.workspace, text);
}

export const sql = command('sql', 'Run read-only SQL over assets by name', [
  `sql "SELECT country, sum(total) FROM orders WHERE day = '2024-01-31' GROUP BY ALL"`,
  'sql "FROM orders WHERE total > 100" --output large.parquet',
])
  .argument('<sql>', "one query in the engine's dialect")
  .addOption(new Option('--format <format>', "by default a table, or what --output's extension says").choices(FORMATS))
  .option('--output <file>', 'write the result to a file')
  .option('--raw', "in CSV, do not put ' before text that a spreadsheet would run as a formula")
  .option('--explain', 'give the files touched, layouts touched and cost, and do not run it')
  .option('--trust-catalog', 'do not list storage again first')
  .option('--no-log', 'leave this statement out of the query log that "cadastre advise" reads')
  .addOption(engineOption())
  .action(async (text: string, options: Options) => {
    const format = formatOf(options);
    const [catalog, { SqlSession }, { warningsOf }, { logQuery }, { chosenEngine }] = await Promise.all([
      openCatalog(),
      import('@cadastre/sql/session'),
      import('@cadastre/sql/explain'),
      import('@cadastre/sql/query-log'),
      import('@cadastre/trino/choose'),
    ]);
    if (!options.explain && chosenEngine(catalog.workspace, options.engine) === 'trino')
      return answerOnTrino(catalog, text, format, options);
    const session = new SqlSession(catalog);
    try {
      const plan = await session.plan(text, options);
      warningsOf(plan).forEach(warn);
      if (options.explain) await session.check(plan);
      const query: Answer = {
        stream: () => session.stream(plan),
        saveParquet: (path) => session.saveParquet(plan, path),
      };
      await (options.explain ? printPlan(plan, catalog, options) : answer(query, format, options));
      if (options.log && !options.explain && plan.tables.length > 0) logQuery(catalog.workspace, text);
    } finally {
      await session.close();
    }
  });

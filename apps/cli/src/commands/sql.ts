import { namesOf } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import { constantText } from '@cadastre/cost/price';
import type { SqlOptions, SqlPlan } from '@cadastre/operations/sql';
import type { Block } from '@cadastre/output/document';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, note, report, send } from '../io.ts';
import type { Cadastre } from '../library/methods.ts';

const FORMATS = ['table', 'csv', 'json', 'parquet'] as const;
type Format = (typeof FORMATS)[number];

interface Options extends Common, SqlOptions {
  readonly format?: Format;
  readonly output?: string;
  readonly raw?: boolean;
  readonly explain?: boolean;
}

function formatOf({ format, output, json }: Options): Format {
  const chosen =
    format ?? FORMATS.find((name) => output?.toLowerCase().endsWith(`.${name}`)) ?? (json ? 'json' : 'table');
  if (output === undefined && chosen === 'parquet')
    throw new InputError('Parquet needs a file. Add --output result.parquet.');
  if (output === undefined && json && chosen !== 'json') throw new InputError('Give --json or --format, not both.');
  return chosen;
}

function planBlocks(result: SqlPlan): Block[] {
  return [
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
    constantText(result),
  ];
}

/** Gives the count of rows. */
async function writeText(
  cadastre: Cadastre,
  text: string,
  format: Exclude<Format, 'parquet'>,
  options: Options,
): Promise<number> {
  const { resultText } = await import('@cadastre/output/result');
  let rows = 0;
  async function* counted(batches: AsyncIterable<unknown[][]>): AsyncGenerator<unknown[][]> {
    for await (const batch of batches) {
      rows += batch.length;
      yield batch;
    }
  }
  const style = format === 'csv' && options.raw ? 'raw-csv' : format;
  await cadastre.streamSql(
    text,
    ({ columns, batches }) => {
      const types = columns.map(({ type }) => type);
      return send(resultText(style, namesOf(columns), counted(batches), types), options.output);
    },
    options,
  );
  return rows;
}

export const sql = command('sql', 'Run a read-only SQL query, with the assets as tables', [
  `sql "SELECT country, sum(total) FROM orders WHERE day = '2024-01-31' GROUP BY ALL"`,
  'sql "FROM orders WHERE total > 100" --output large.parquet',
])
  .argument('<sql>', "one query, in DuckDB's SQL or, on that engine, Trino's")
  .addOption(
    new Option(
      '--format <format>',
      "the result's format; by default it follows the extension of --output, or is a table",
    ).choices(FORMATS),
  )
  .option('--output <file>', 'write the result to this file')
  .option('--raw', "in CSV, do not put ' before text that a spreadsheet would run as a formula")
  .option('--explain', 'show how many files the query would read and what it would cost, without running it')
  .option('--trust-catalog', "use the catalog's list of files without checking storage for changes")
  .option('--no-log', 'leave this statement out of the query log that "cadastre advise" reads')
  .withEngineOption()
  .runs(async (cadastre, text: string, options: Options) => {
    const [format, { output }] = [formatOf(options), options];
    if (options.explain) {
      const plan = await cadastre.explainSql(text, options);
      return report(options, plan, () => planBlocks(plan));
    }
    const rows = await (format === 'parquet'
      ? cadastre.saveSql(text, String(output), options)
      : writeText(cadastre, text, format, options));
    if (output === undefined) return;
    if (options.json) report(options, { output, rows }, () => []);
    else note(`Wrote ${count(rows, 'row')} to ${output}.`);
  });

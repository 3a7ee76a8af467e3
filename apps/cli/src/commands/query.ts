import { InputError } from '@cadastre/core/errors';
import { jsonText } from '@cadastre/core/json';
import { byteSize, count, grouped } from '@cadastre/core/text';
import { scalarOf } from '@cadastre/mql/constants';
import type { QueryOptions } from '@cadastre/registry/inputs';
import { Option } from 'commander';
import type { Common } from '../io.ts';
import { note, send } from '../io.ts';
import type { Cadastre } from '../library/methods.ts';
import { repeatable } from '../option-values.ts';
import { pairsOf, registryCommand, textAt } from '../registry/options.ts';
import { done, reportExact } from '../registry/print.ts';
import type { QueryFormat } from '../registry/query-text.ts';

const FORMATS: readonly QueryFormat[] = ['table', 'json', 'jsonl', 'csv', 'rucio', 'ids'];
const MODES = ['count', 'keys', 'explain', 'saveAs', 'addTo'];

interface Options extends Common, Omit<QueryOptions, 'parameters'> {
  readonly param?: string[];
  readonly format?: QueryFormat;
  readonly jsonl?: boolean;
  readonly output?: string;
  readonly count?: boolean;
  readonly keys?: boolean;
  readonly explain?: boolean;
  readonly saveAs?: string;
  readonly addTo?: string;
}

const mode = (flags: string, description: string): Option => {
  const option = new Option(flags, description);
  return option.conflicts([...MODES.filter((other) => other !== option.attributeName()), 'format', 'jsonl', 'output']);
};

async function list(cadastre: Cadastre, mql: string, asked: QueryOptions, options: Options): Promise<void> {
  const { output, json } = options;
  const format =
    options.format ??
    (options.jsonl ? 'jsonl' : FORMATS.find((name) => output?.toLowerCase().endsWith(`.${name}`))) ??
    (json ? 'json' : 'table');
  if (json && output === undefined && !format.startsWith('json'))
    throw new InputError('Give --json or --format, not both.');
  const [result, { queryText }] = await Promise.all([cadastre.query(mql, asked), import('../registry/query-text.ts')]);
  await send(queryText(result, format, asked), output);
  if (output !== undefined && json) done(options, { output }, '');
  else if (output !== undefined) note(`Wrote ${output}.`);
}

async function answer(cadastre: Cadastre, mql: string, options: Options): Promise<void> {
  const { namespace, includeRetired, metadata, provenance, datasets, saveAs, addTo } = options;
  const parameters = Object.fromEntries(
    pairsOf(options.param, '--param').map(([name, value]) => [name, scalarOf(value)]),
  );
  const choice = { namespace, includeRetired, parameters };
  const asked = { ...choice, metadata, provenance, datasets };
  const target = saveAs ?? addTo;
  if (target !== undefined) {
    const files = { query: mql, ...choice };
    const added = saveAs
      ? (await cadastre.dataset.create(target, {}, files)).file_count
      : await cadastre.dataset.addFiles(target, files);
    done(options, { dataset: target, added }, `Added ${count(added, 'file')} to ${target}.`);
  } else if (options.explain) {
    const explained = await cadastre.explainQuery(mql, asked);
    reportExact(options, explained, () => [
      { items: explained.plan.split('\n') },
      ...explained.statements.map(({ sql, parameters }) => ({
        items: [sql, ...parameters.map((value, i) => `  $${i + 1} = ${jsonText(value)}`)],
      })),
    ]);
  } else if (options.count) {
    const { warnings, ...summary } = await cadastre.countQuery(mql, asked);
    const isFiles = summary.kind === 'files';
    done(
      options,
      summary,
      isFiles ? `${count(summary.count, 'file')}, ${byteSize(Number(summary.total_size))}` : grouped(summary.count),
    );
  } else if (options.keys) {
    const keys = await cadastre.keysOfQuery(mql, asked);
    reportExact(options, keys, () => [{ items: keys }]);
  } else await list(cadastre, mql, asked, options);
}

export const query = registryCommand('query', 'Find files, datasets or named queries with MQL', [
  `query 'files from mesh:orders where partition.day = "2024-01-31"'`,
  `query 'children(files from lab:raw where core.run in 100:120)' --format rucio`,
  `query 'files where core.tier = raw' --save-as lab:selection`,
])
  .argument('<mql>', 'the query, or - to read it from standard input')
  .option('--namespace <namespace>', 'the namespace for names that are given without one')
  .option('--include-retired', 'find retired files too')
  .option('--param <name=value>', 'the value of $name; may be repeated', repeatable)
  .option('--metadata', "give each file's metadata")
  .option('--provenance', "give each file's parents and children")
  .option('--datasets', "give each file's datasets")
  .addOption(
    new Option('--format <format>', "the result's format, by default a table; rucio is scope:name lines").choices(
      FORMATS,
    ),
  )
  .addOption(new Option('--jsonl', 'the same as --format jsonl').conflicts('format'))
  .option('--output <file>', 'write the result to a file')
  .addOption(mode('--count', 'give only the number of results, and their size'))
  .addOption(mode('--keys', "give only the results' metadata keys"))
  .addOption(mode('--explain', 'give the plan and its SQL, and do not run it'))
  .addOption(mode('--save-as <dataset>', 'make a dataset of the files'))
  .addOption(mode('--add-to <dataset>', 'add the files to a dataset'))
  .runs(async (cadastre, text: string, options: Options) =>
    answer(cadastre, text === '-' ? await textAt(text) : text, options),
  );

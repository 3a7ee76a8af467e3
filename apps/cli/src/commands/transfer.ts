import { count } from '@cadastre/core/text';
import { type Common, report, send } from '../io.ts';
import { registryCommand } from '../registry/options.ts';
import { done } from '../registry/print.ts';

interface ImportOptions extends Common {
  readonly namespace?: string;
  readonly asIs?: boolean;
}

const NOUNS: Record<string, [string, string]> = {
  category: ['category', 'categories'],
  query: ['named query', 'named queries'],
  audit: ['audit entry', 'audit entries'],
};

export const importCommand = registryCommand('import', 'Load files and datasets into the registry', [
  'import files.jsonl',
  'import files.csv metadata.csv lineage.csv --namespace sam',
  'import postgres://reader@db.example.org/metacat',
])
  .argument(
    '<inputs...>',
    "JSON Lines files, a JSON catalog, CSV tables or their folder, a MetaCat database's URL, or - for standard input",
  )
  .option('--namespace <namespace>', 'the namespace for files that are given without one')
  .option('--as-is', 'accept any names and checksums, and check no metadata rules')
  .runs(async (cadastre, inputs: string[], options: ImportOptions) => {
    const { withInputs } = await import('../stdin.ts');
    const result = await withInputs(inputs, (paths) => cadastre.import(paths, options));
    const added = Object.entries(result.added).map(([type, number]) =>
      count(number, NOUNS[type]?.[0] ?? type, NOUNS[type]?.[1]),
    );
    report(options, result, () => [
      `Imported ${added.join(', ') || 'nothing new'}.${result.present ? ` Already there: ${count(result.present, 'record')}.` : ''}`,
    ]);
  });

interface ExportOptions extends Common {
  readonly output?: string;
}

export const exportCommand = registryCommand(
  'export',
  'Write the whole registry as JSON Lines that "import" can load',
  ['export registry.jsonl', 'export | gzip > registry.jsonl.gz'],
)
  .argument(
    '[file]',
    'the file to write; without one, or with -, the records go to standard output, as one array with --json',
  )
  .option('--output <file>', 'the file to write, as an alternative to the argument')
  .runs(async (cadastre, file: string | undefined, options: ExportOptions) => {
    const output = file ?? options.output;
    if (output === undefined || output === '-') {
      const { asArray, asLines } = await import('../registry/query-text.ts');
      return cadastre.streamExport((batches) => send((options.json ? asArray : asLines)(batches)));
    }
    const result = await cadastre.export(output);
    done(options, result, `Wrote ${count(result.records, 'record')} to ${output}.`);
  });

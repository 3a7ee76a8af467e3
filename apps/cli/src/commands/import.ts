import { count } from '@cadastre/core/text';
import type { Common } from '../io.ts';
import { report } from '../io.ts';
import { registryCommand } from '../registry/options.ts';

interface Options extends Common {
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
  .argument('<inputs...>', 'JSON Lines, a JSON catalog, CSV tables or their folder, a MetaCat database, or -')
  .option('--namespace <namespace>', 'for files that name none')
  .option('--as-is', 'take any names and checksums, and check no rules')
  .runs(async (cadastre, inputs: string[], options: Options) => {
    const { withInputs } = await import('../stdin.ts');
    const result = await withInputs(inputs, (paths) => cadastre.import(paths, options));
    const added = Object.entries(result.added).map(([type, number]) =>
      count(number, NOUNS[type]?.[0] ?? type, NOUNS[type]?.[1]),
    );
    report(options, result, () => [
      `Imported ${added.join(', ') || 'nothing new'}.${result.present ? ` Already there: ${count(result.present, 'record')}.` : ''}`,
    ]);
  });

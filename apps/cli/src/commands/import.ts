import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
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

/** Standard input goes to a file first, since some inputs are read twice. */
async function withInputs<T>(inputs: readonly string[], action: (paths: readonly string[]) => Promise<T>): Promise<T> {
  if (!inputs.includes('-')) return action(inputs);
  const folder = mkdtempSync(join(tmpdir(), 'cadastre-'));
  try {
    const copy = join(folder, 'standard-input');
    await pipeline(process.stdin, createWriteStream(copy));
    return await action(inputs.map((input) => (input === '-' ? copy : input)));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const importCommand = registryCommand('import', 'Load files and datasets into the registry', [
  'import files.jsonl',
  'import files.csv metadata.csv lineage.csv --namespace sam',
  'import postgres://reader@db.example.org/metacat',
])
  .argument('<inputs...>', 'JSON Lines, a JSON catalog, CSV tables or their folder, a MetaCat database, or -')
  .option('--namespace <namespace>', 'for files that name none')
  .option('--as-is', 'take any names and checksums, and check no rules')
  .runs(async (cadastre, inputs: string[], options: Options) => {
    const result = await withInputs(inputs, (paths) => cadastre.import(paths, options));
    const added = Object.entries(result.added).map(([type, number]) =>
      count(number, NOUNS[type]?.[0] ?? type, NOUNS[type]?.[1]),
    );
    report(options, result, () => [
      `Imported ${added.join(', ') || 'nothing new'}.${result.present ? ` Already there: ${count(result.present, 'record')}.` : ''}`,
    ]);
  });

import { count } from '@cadastre/core/text';
import type { Common } from '../io.ts';
import { send } from '../io.ts';
import { registryCommand } from '../registry/options.ts';
import { done } from '../registry/print.ts';

interface Options extends Common {
  readonly output?: string;
}

export const exportCommand = registryCommand('export', 'Write the whole registry as JSON Lines, for import', [
  'export registry.jsonl',
  'export | gzip > registry.jsonl.gz',
])
  .argument('[file]', 'by default standard output, where --json makes it one array')
  .option('--output <file>', 'the same as giving the file')
  .runs(async (cadastre, file: string | undefined, options: Options) => {
    const output = file ?? options.output;
    if (output === undefined) {
      const { asArray, asLines } = await import('../registry/query-text.ts');
      return cadastre.streamExport((batches) => send((options.json ? asArray : asLines)(batches)));
    }
    const result = await cadastre.export(output);
    done(options, result, `Wrote ${count(result.records, 'record')} to ${output}.`);
  });

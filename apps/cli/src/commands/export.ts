import { count } from '@cadastre/core/text';
import { type RegistryOptions, registryCommand } from '../registry/options.ts';
import { done } from '../registry/print.ts';
import { withRegistry } from '../registry-access.ts';
import { send } from '../send.ts';

interface Options extends RegistryOptions {
  readonly output?: string;
}

export const exportCommand = registryCommand('export', 'Write the whole registry as JSON Lines, for import', [
  'export registry.jsonl',
  'export | gzip > registry.jsonl.gz',
])
  .argument('[file]', 'by default standard output, where --json makes it one array')
  .option('--output <file>', 'the same as giving the file')
  .action(async (file: string | undefined, options: Options) => {
    const { asArray, asLines } = await import('../registry/query-text.ts');
    const output = file ?? options.output;
    let records = 0;
    await withRegistry(options, (registry) => {
      async function* counted(): AsyncGenerator<readonly string[]> {
        for await (const lines of registry.transfer.export()) {
          records += lines.length;
          yield lines;
        }
      }
      // It holds the hashes of passwords.
      return send((options.json && output === undefined ? asArray : asLines)(counted()), output, 0o600);
    });
    if (output !== undefined) done(options, { output, records }, `Wrote ${count(records, 'record')} to ${output}.`);
  });

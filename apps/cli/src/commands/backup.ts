import { byteSize, count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const backup = command('backup', 'Save the registry, check history and catalog in one file', [
  'backup',
  'backup /backups/nightly.jsonl.gz --force',
])
  .argument('[file]', 'by default cadastre-<time>.jsonl.gz')
  .option('--force', 'write over the file if it exists')
  .runs(async (cadastre, given: string | undefined, options: Common & { force?: boolean }) => {
    const result = await cadastre.backup(given, options);
    const { file, bytes, records } = result;
    report(options, result, () => [
      `Wrote ${file} (${byteSize(bytes)}): the catalog, the check history and ${count(records, 'record')} of the registry.`,
    ]);
  });

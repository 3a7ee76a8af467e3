import { byteSize, count } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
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

export const restore = command('restore', 'Put a backup back, on either store', [
  'restore nightly.jsonl.gz',
  'restore nightly.jsonl.gz --replace',
])
  .argument('<file>')
  .option('--replace', 'restore over what the workspace has, after saving that in .cadastre/')
  .runs(async (cadastre, file: string, options: Common & { replace?: boolean }) => {
    const result = await cadastre.restore(file, options);
    const { createdAt, records, assets, checkRuns, replaced } = result;
    report(options, result, () => [
      `Restored the backup of ${createdAt}: ${count(records, 'record')}, ${count(assets, 'asset')} and ${count(checkRuns, 'run')} of checks.`,
      replaced ? `What was there is in ${shortPath(replaced)}.` : '',
    ]);
  });

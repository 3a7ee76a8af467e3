import { InputError } from '@cadastre/core/errors';
import { byteSize, count } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report, send } from '../io.ts';

export const backup = command('backup', 'Save the registry, check history, lineage and catalog in one file', [
  'backup',
  'backup /backups/nightly.jsonl.gz --force',
  'backup - | gpg --encrypt --recipient backups > nightly.gpg',
])
  .argument('[file]', 'by default cadastre-<time>.jsonl.gz, or - for standard output')
  .option('--force', 'write over the file if it exists')
  .runs(async (cadastre, given: string | undefined, options: Common & { force?: boolean }) => {
    if (given === '-') {
      if (options.json) throw new InputError('Standard output takes the backup, and so no JSON. Leave out --json.');
      if (process.stdout.isTTY) throw new InputError('A backup is not text. Send it to a pipe or a file.');
      await cadastre.streamBackup(send);
      return;
    }
    const result = await cadastre.backup(given, options);
    const { file, bytes, records } = result;
    report(options, result, () => [
      `Wrote ${file} (${byteSize(bytes)}): the catalog, the lineage, the check history and ${count(records, 'record')} of the registry.`,
    ]);
  });

export const restore = command('restore', 'Put a backup back, on either store', [
  'restore nightly.jsonl.gz',
  'restore nightly.jsonl.gz --replace',
])
  .argument('<file>', 'a backup, or - for standard input')
  .option('--replace', 'restore over what the workspace has, after saving that in .cadastre/')
  .runs(async (cadastre, file: string, options: Common & { replace?: boolean }) => {
    const { withInputs } = await import('../stdin.ts');
    const result = await withInputs([file], ([path = file]) => cadastre.restore(path, { ...options, name: file }));
    const { createdAt, records, assets, checkRuns, replaced } = result;
    report(options, result, () => [
      `Restored the backup of ${createdAt}: ${count(records, 'record')}, ${count(assets, 'asset')} and ${count(checkRuns, 'run')} of checks.`,
      replaced ? `What was there is in ${shortPath(replaced)}.` : '',
    ]);
  });

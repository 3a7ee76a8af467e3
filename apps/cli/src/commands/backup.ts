import { InputError } from '@cadastre/core/errors';
import { byteSize, count } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report, send } from '../io.ts';

export const backup = command('backup', 'Save the catalog, registry, check history and lineage to a file', [
  'backup',
  'backup /backups/nightly.jsonl.gz --force',
  'backup - | gpg --encrypt --recipient backups > nightly.gpg',
])
  .argument('[file]', 'the file to write, or - for standard output; by default cadastre-<time>.jsonl.gz')
  .option('--force', 'overwrite the file if it exists')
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

export const restore = command('restore', 'Restore a backup into a workspace, on DuckDB or PostgreSQL', [
  'restore nightly.jsonl.gz',
  'restore nightly.jsonl.gz --replace',
])
  .argument('<file>', 'a file that "cadastre backup" wrote, or - for standard input')
  .option('--replace', 'restore into a workspace that is not empty, after backing it up in .cadastre/')
  .runs(async (cadastre, file: string, options: Common & { replace?: boolean }) => {
    const { withInputs } = await import('../stdin.ts');
    const result = await withInputs([file], ([path = file]) => cadastre.restore(path, { ...options, name: file }));
    const { createdAt, records, assets, checkRuns, replaced } = result;
    report(options, result, () => [
      `Restored the backup of ${createdAt}: ${count(records, 'record')}, ${count(assets, 'asset')} and ${count(checkRuns, 'run')} of checks.`,
      replaced ? `What was there is in ${shortPath(replaced)}.` : '',
    ]);
  });

import { existsSync, statSync } from 'node:fs';
import { InputError } from '@cadastre/core/errors';
import { byteSize, count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';
import { withRegistry } from '../registry-access.ts';

export const backup = command('backup', 'Save the registry, check history and catalog in one file', [
  'backup',
  'backup /backups/nightly.jsonl.gz --force',
])
  .argument('[file]', 'by default cadastre-<time>.jsonl.gz')
  .option('--force', 'write over the file if it exists')
  .action(async (given: string | undefined, options: Common & { force?: boolean }) => {
    const file = given ?? `cadastre-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.jsonl.gz`;
    if (existsSync(file) && !statSync(file).isFile())
      throw new InputError(`${file} is not a file. Name the file to write.`);
    if (existsSync(file) && !options.force) throw new InputError(`${file} exists. Give another name, or --force.`);
    const [{ backup }, { Workspace }] = await Promise.all([
      import('@cadastre/operations/backup/backup'),
      import('@cadastre/workspace/workspace'),
    ]);
    const result = await withRegistry({}, (registry) => backup(Workspace.require(), registry, file));
    const { size } = statSync(file);
    report(options, { ...result, bytes: size }, () => [
      `Wrote ${file} (${byteSize(size)}): the catalog, the check history and ${count(result.records, 'record')} of the registry.`,
    ]);
  });

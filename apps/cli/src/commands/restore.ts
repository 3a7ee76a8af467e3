import { count } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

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

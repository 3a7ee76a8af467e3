import { count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report, warn } from '../io.ts';
import { withRegistry, workspaceOrNew } from '../registry-access.ts';

export const restore = command('restore', 'Put a backup back, on either store', [
  'restore nightly.jsonl.gz',
  'restore nightly.jsonl.gz --replace',
])
  .argument('<file>')
  .option('--replace', 'restore over what the workspace has, after saving that in .cadastre/')
  .action(async (file: string, options: Common & { replace?: boolean }) => {
    const [{ restore }, { verifyArchive }, { Workspace }] = await Promise.all([
      import('@cadastre/operations/backup/restore'),
      import('@cadastre/operations/backup/archive'),
      import('@cadastre/workspace/workspace'),
    ]);
    // A bad file starts no workspace.
    if (!Workspace.find()) await verifyArchive(file);
    const workspace = await workspaceOrNew();
    const result = await withRegistry({}, (registry) => restore(workspace, registry, file, options));
    const { createdAt, records, assets, checkRuns, replaced, warnings } = result;
    warnings.forEach(warn);
    report(options, result, () => [
      `Restored the backup of ${createdAt}: ${count(records, 'record')}, ${count(assets, 'asset')} and ${count(checkRuns, 'run')} of checks.`,
      replaced ? `What was there is in ${workspace.relative(replaced)}.` : '',
    ]);
  });

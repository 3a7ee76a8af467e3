import { few } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const forget = command('forget', 'Take an asset or a source out of the catalog', [
  'forget orders',
  'forget /data/lake',
])
  .argument('<asset>', 'the name of an asset, or a path that was scanned')
  .action(async (target: string, options: Common) => {
    const [{ forget }, { Workspace }] = await Promise.all([
      import('@cadastre/catalog/scan/forget'),
      import('@cadastre/workspace/workspace'),
    ]);
    const result = await forget(Workspace.require(), target, process.cwd());
    report(options, result, () => [
      `Forgot ${few(result.forgotten, 12) || 'a source with no assets'}. In cadastre.yaml, ${result.setting}. No data was touched.`,
    ]);
  });

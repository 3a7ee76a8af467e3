import { few } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const forget = command('forget', 'Take an asset or a source out of the catalog', [
  'forget orders',
  'forget /data/lake',
])
  .argument('<asset>', 'the name of an asset, or a path that was scanned')
  .runs(async (cadastre, target: string, options: Common) => {
    const result = await cadastre.forget(target);
    report(options, result, () => [
      `Forgot ${few(result.forgotten, 12) || 'a source with no assets'}. In cadastre.yaml, ${result.setting}. No data was touched.`,
    ]);
  });

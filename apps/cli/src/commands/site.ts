import { count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report, warn } from '../io.ts';

export const site = command('site', "Write the catalog's pages as a static site", [
  'site public',
  'site public --no-drift',
])
  .argument('<folder>', 'an earlier site there is replaced')
  .option('--no-drift', 'do not compare the entries with storage first')
  .action(async (folder: string, options: Common & { drift: boolean }) => {
    const [{ Workspace }, { writeSite }, { builtApp }] = await Promise.all([
      import('@cadastre/workspace/workspace'),
      import('@cadastre/views/site'),
      import('@cadastre/server/built-app'),
    ]);
    const written = await writeSite(Workspace.require(), builtApp, folder, options);
    written.warnings.forEach(warn);
    report(options, written, () => [
      `Wrote ${count(written.assets, 'asset')} to ${folder}${written.stale ? `, ${written.stale} of them stale` : ''}. ` +
        'Any web server can serve it, under any path.',
    ]);
  });

import { count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const site = command('site', "Write the catalog's pages as a static site", [
  'site public',
  'site public --no-drift',
])
  .argument('<folder>', 'an earlier site there is replaced')
  .option('--no-drift', 'do not compare the entries with storage first')
  .runs(async (cadastre, folder: string, options: Common & { drift: boolean }) => {
    const written = await cadastre.site(folder, options);
    report(options, written, () => [
      `Wrote ${count(written.assets, 'asset')} to ${folder}${written.stale ? `, ${written.stale} of them stale` : ''}. ` +
        'Any web server can serve it, under any path.',
    ]);
  });

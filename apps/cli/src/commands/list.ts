import { sum } from '@cadastre/core/collections';
import { clipped, count, few } from '@cadastre/core/text';
import { assetTable } from '../asset-report.ts';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

export const list = command('list', 'List the assets in the catalog', ['list', 'list --json'])
  .withServerOption()
  .runs(async (cadastre, options: Common) => {
    const assets = await cadastre.list();
    const files = sum(assets, (asset) => asset.files);
    report(options, assets, () =>
      assets.length === 0
        ? ['The catalog is empty. Run "cadastre scan <path>" or "cadastre build".']
        : [
            assetTable(assets, (asset) => asset),
            `${count(assets.length, 'asset')} in ${count(files, 'file')}.`,
            ...titled(
              'Cannot be read, or only in part; "cadastre show" gives the reasons',
              assets.flatMap(({ name, unreadFiles, error }) =>
                error || unreadFiles ? `${name}: ${error ?? count(unreadFiles, 'file')}` : [],
              ),
            ),
            assets.some(({ unmeasured }) => unmeasured)
              ? 'An unmeasured product declares no questions that its key was chosen for.'
              : '',
          ],
    );
  });

export const search = command('search', "Search the assets' names, columns, owners and descriptions", [
  'search customer email',
])
  .argument('<words...>', 'the words to look for; an asset has to match all of them')
  .withServerOption()
  .runs(async (cadastre, words: string[], options: Common) => {
    const hits = await cadastre.search(words.join(' '));
    report(options, hits, () => [
      hits.length === 0
        ? `No asset has ${words.length > 1 ? 'all of ' : ''}"${words.join(' ')}". Try fewer or shorter words.`
        : {
            head: ['Asset', 'Owner', 'Found in', 'Description'],
            rows: hits.map(({ asset, owner, matches, description, refused }) => [
              asset,
              owner ?? '-',
              few(matches, 3),
              clipped(refused ? `Cannot be read: ${refused}` : (description ?? ''), 60),
            ]),
          },
    ]);
    setExit({ findings: hits.length === 0 });
  });

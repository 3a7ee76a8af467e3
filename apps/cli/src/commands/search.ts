import { clipped, few } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

export const search = command('search', 'Look through names, columns, owners and descriptions', [
  'search customer email',
])
  .argument('<words...>')
  .withServerOption()
  .runs(async (cadastre, words: string[], options: Common) => {
    const hits = await cadastre.search(words.join(' '));
    report(options, hits, () => [
      hits.length === 0
        ? `No asset has ${words.length > 1 ? 'all of ' : ''}"${words.join(' ')}". Try fewer or shorter words.`
        : {
            head: ['Asset', 'Owner', 'Found in', 'Description'],
            rows: hits.map(({ asset, owner, matches, description }) => [
              asset,
              owner ?? '-',
              few(matches, 3),
              clipped(description ?? '', 60),
            ]),
          },
    ]);
    setExit({ findings: hits.length === 0 });
  });

import { clipped, few } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, openCatalog, report, setExit } from '../io.ts';
import { listFromServer } from '../remote-catalog.ts';
import { type ServerOption, withServerOption } from '../server-access.ts';

async function hitsHere(words: string) {
  const [{ entries }, { search }] = await Promise.all([openCatalog(), import('@cadastre/catalog/find/search')]);
  return search(entries, words);
}

export const search = command('search', 'Look through names, columns, owners and descriptions', [
  'search customer email',
])
  .argument('<words...>')
  .action(async (words: string[], options: Common & ServerOption) => {
    const q = words.join(' ');
    const hits: Awaited<ReturnType<typeof hitsHere>> = await (options.server
      ? listFromServer(options.server, 'search', { q })
      : hitsHere(q));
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

withServerOption(search);

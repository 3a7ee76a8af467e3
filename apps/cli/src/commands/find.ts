import { count, few, grouped } from '@cadastre/core/text';
import { constantText, type Price } from '@cadastre/cost/price';
import type { FindOptions, Found } from '@cadastre/operations/catalog/find';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { commaList } from '../option-values.ts';

function blocksOf(result: Found, all: boolean): Block[] {
  const { answers, together, entriesLookedAt, filesLookedAt, fellBack, otherSubjects } = result;
  const price = ({ files, cells, cost }: Price): string =>
    `${count(files, 'file')} and ${count(cells, 'cell')}, cost ${grouped(cost)}`;
  const [best] = answers;
  const sets = together.map(
    (set) => `${few(set.assets, 12)}: ${price(set)}${set.overlap ? '; they share some rows' : ''}`,
  );
  const others = otherSubjects.map(({ asset, subject }) => (asset === subject ? asset : `${asset} (${subject})`));
  const ranking = answers.map(({ asset, subject, files, cells, cost }) => [asset, subject, files, cells, cost]);
  return [
    best ? `${best.asset} answers: ${price(best)}.` : sets.length ? 'No asset answers alone.' : 'No asset answers.',
    all && best ? { head: ['Asset', 'Subject', 'Files', 'Cells', 'Cost'], rows: ranking } : '',
    ...titled('These answer together', sets),
    ...titled(
      'Nearest',
      result.nearest.map(({ asset, lacks }) => `${asset} lacks ${lacks.join(' and ')}`),
    ),
    {
      items: [
        `Looked at ${count(entriesLookedAt, 'entry', 'entries')}.${best || sets.length ? ` ${constantText(result)}` : ''}`,
        fellBack &&
          `The catalog was wrong, so the search fell back to storage and looked at ${count(filesLookedAt, 'file')}.`,
        result.settledByReading.length > 0 &&
          `Coverage was unknown, and settled by reading ${few(result.settledByReading)}.`,
        others.length > 0 &&
          `Assets of other subjects ${all ? '' : 'may '}answer too: ${few(others)}. Choose with --subject.`,
      ].filter((line) => typeof line === 'string'),
    },
  ];
}

export const find = command('find', 'Find the asset that answers a question, and price it', [
  'find country=DE day=2024-01-01..2024-01-31 --columns customer,total',
  'find state=open,paid --all',
])
  .argument('[filters...]', 'column=value, column=a,b, column=a..b, column>=a, column<=b or column=null')
  .option('--columns <a,b>', 'columns that the answer needs', commaList)
  .option('--subject <subject>', 'look only at the assets of this subject')
  .option('--all', 'rank every asset that answers by cost')
  .withServerOption()
  .runs(async (cadastre, filters: string[], options: Common & FindOptions) => {
    const result = await cadastre.find(filters, options);
    report(options, result, () => blocksOf(result, options.all ?? false));
    const relied =
      result.asset === null ? result.unchecked : result.unchecked.filter(({ asset }) => asset === result.asset);
    setExit({ findings: result.asset === null, unreachable: relied.length > 0 });
  });

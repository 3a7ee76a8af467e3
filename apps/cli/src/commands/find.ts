import type { FindReport } from '@cadastre/catalog/find/find';
import { count, few, grouped } from '@cadastre/core/text';
import { type Constant, constantText, type Price } from '@cadastre/cost/price';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { commaList, command } from '../command.ts';
import { type Common, openCatalog, report, setExit, warn } from '../io.ts';
import { askServer } from '../remote-catalog.ts';
import { type ServerOption, withServerOption } from '../server-access.ts';

interface Options extends Common, ServerOption {
  readonly columns?: string[];
  readonly subject?: string;
  readonly all?: boolean;
}

function blocksOf(result: FindReport, constant: Constant, all: boolean): Block[] {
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
        `Looked at ${count(entriesLookedAt, 'entry', 'entries')}.${best || sets.length ? ` ${constantText(constant)}` : ''}`,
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

async function findHere(texts: readonly string[], options: Options): Promise<FindReport & Constant> {
  const [catalog, { find }, { parseFilters }, { constantOf }] = await Promise.all([
    openCatalog(),
    import('@cadastre/catalog/find/find'),
    import('@cadastre/cost/parse-filter'),
    import('@cadastre/workspace/constant'),
  ]);
  const { columns, subject, all = false } = options;
  const constant = constantOf(catalog.workspace);
  const { fileConstant } = constant;
  const result = await find(catalog, { filters: parseFilters(texts), columns, subject }, { all, fileConstant });
  return { ...result, ...constant };
}

export const find = command('find', 'Find the asset that answers a question, and price it', [
  'find country=DE day=2024-01-01..2024-01-31 --columns customer,total',
  'find state=open,paid --all',
])
  .argument('[filters...]', 'column=value, column=a,b, column=a..b, column>=a, column<=b or column=null')
  .option('--columns <a,b>', 'columns that the answer needs', commaList)
  .option('--subject <subject>', 'look only at the assets of this subject')
  .option('--all', 'rank every asset that answers by cost')
  .action(async (texts: string[], options: Options) => {
    const { server, columns, subject, all = false } = options;
    const result: FindReport & Constant = await (server
      ? askServer(server, 'find', { where: texts, column: columns, subject, all })
      : findHere(texts, options));
    for (const { asset, degree } of result.stale)
      warn(`The entry of ${asset} is stale (${degree}). Run "cadastre refresh".`);
    for (const { asset, reason } of result.unchecked) warn(`${asset} could not be verified: ${reason}.`);
    report(options, result, () => blocksOf(result, result, all));
    const relied =
      result.asset === null ? result.unchecked : result.unchecked.filter(({ asset }) => asset === result.asset);
    setExit({ findings: result.asset === null, unreachable: relied.length > 0 });
  });

withServerOption(find);

import { shortfallText } from '@cadastre/catalog/find/shortfall';
import { count, few, grouped } from '@cadastre/core/text';
import { constantText, type Price } from '@cadastre/cost/price';
import { rangesText } from '@cadastre/cost/value-range';
import type { FindOptions, Found } from '@cadastre/operations/catalog/find';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { commaList } from '../option-values.ts';

const MOST_PASSED_OVER = 10;

const price = ({ files, cells, cost }: Price): string =>
  `${count(files, 'file')} and ${count(cells, 'cell')}, cost ${grouped(cost)}`;

function headline([best]: Found['answers'], hasSets: boolean): string {
  if (!best) return hasSets ? 'No asset answers alone.' : 'No asset answers.';
  const claim = `${best.asset} ${best.verified ? 'answers' : 'may answer, not verified'}: ${price(best)}.`;
  if (best.rows === null || best.holds.length === 0) return claim;
  return `${claim} It holds ${count(best.rows, 'row')}, with ${rangesText(best.holds)}.`;
}

function ranking(answers: Found['answers']): Block {
  const hasRanges = answers.some(({ holds }) => holds.length > 0);
  return {
    head: ['Asset', 'Subject', ...(hasRanges ? ['Holds', 'Rows'] : []), 'Files', 'Cells', 'Cost'],
    rows: answers.map(({ asset, subject, verified, holds, rows, files, cells, cost }) => [
      verified ? asset : `${asset} (not verified)`,
      subject,
      ...(hasRanges ? [rangesText(holds), rows ?? ''] : []),
      files,
      cells,
      cost,
    ]),
  };
}

function blocksOf(result: Found, all: boolean): Block[] {
  const { answers, together, shortfalls, entriesLookedAt, filesLookedAt, fellBack, otherSubjects } = result;
  const [best] = answers;
  const sets = (verified: boolean): string[] =>
    together
      .filter((set) => set.verified === verified)
      .map(
        (set) =>
          `${few(set.assets, 12)}: ${price(set)}${set.overlap ? `; they ${verified ? '' : 'may '}share some rows` : ''}`,
      );
  const others = otherSubjects.map(({ asset, subject, holds }) => {
    const notes = [asset !== subject && subject, !all && holds.length > 0 && `within ${rangesText(holds)}`];
    return notes.some(Boolean) ? `${asset} (${notes.filter(Boolean).join(', ')})` : asset;
  });
  const lacking = (asset: string, lacks: readonly string[]): string => {
    const within = rangesText(shortfalls.find((one) => one.asset === asset)?.within ?? []);
    return `${asset} lacks ${lacks.join(' and ')}${within && `, within ${within}`}`;
  };
  const areVerified = all && answers.every(({ verified }) => verified);
  const passedOver = best ? shortfalls.slice(0, MOST_PASSED_OVER) : [];
  return [
    headline(answers, together.length > 0),
    all && best ? ranking(answers) : '',
    ...titled('These answer together', sets(true)),
    ...titled('These may answer together, not verified', sets(false)),
    ...titled(
      'Nearest',
      result.nearest.map(({ asset, lacks }) => lacking(asset, lacks)),
    ),
    ...titled(
      'Passed over',
      passedOver.map((one) => lacking(one.asset, [shortfallText(one)])),
    ),
    {
      items: [
        `Looked at ${count(entriesLookedAt, 'entry', 'entries')}.${best || together.length ? ` ${constantText(result)}` : ''}`,
        fellBack &&
          `The catalog was wrong, so the search fell back to storage and looked at ${count(filesLookedAt, 'file')}.`,
        result.settledByReading.length > 0 &&
          `The entries could not tell, so rows were read from ${few(result.settledByReading)}.`,
        others.length > 0 &&
          `Assets of other subjects ${areVerified ? '' : 'may '}answer too: ${few(others)}. Choose with --subject.`,
      ].filter((line) => typeof line === 'string'),
    },
  ];
}

export const find = command('find', 'Find the asset that has the rows you need, and what they cost', [
  'find country=DE day=2024-01-01..2024-01-31 --columns customer,total',
  'find state=open,paid --all',
])
  .argument(
    '[filters...]',
    'conditions on the rows: column=value, column=a,b, column=a..b, column>=a, column<=b or column=null',
  )
  .option('--columns <a,b>', 'the columns that the asset must have, separated by commas', commaList)
  .option('--subject <subject>', 'look only at the assets of this subject')
  .option('--all', 'list every asset that has the rows, cheapest first')
  .withServerOption()
  .runs(async (cadastre, filters: string[], options: Common & FindOptions) => {
    const result = await cadastre.find(filters, options);
    report(options, result, () => blocksOf(result, options.all ?? false));
    const [best] = result.answers;
    setExit({ findings: !best, unreachable: best ? !best.verified : result.unchecked.length > 0 });
  });

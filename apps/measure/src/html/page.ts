import type { ArrangementFigures } from '@cadastre/advisor/evaluate';
import type { Measurement } from '@cadastre/advisor/measure';
import type { SearchStudy } from '@cadastre/advisor/search-study';
import { compareText } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import { comparison, MOST_STORES, overview, perStore, staleness, storeText } from '../report.ts';
import { searchBlocks } from '../search-report.ts';
import { barChart, costChart } from './charts.ts';
import { blocksHtml } from './markup.ts';
import { STYLE } from './style.ts';

/** The page runs and fetches nothing, and says so to the browser. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const charts = (figures: readonly string[]): string => `<div class="charts">${figures.join('\n')}</div>`;

function unitCharts(all: readonly (readonly [string, ArrangementFigures])[]): string[] {
  const groups = all.map(([, { stores }]) =>
    stores
      .slice(0, MOST_STORES)
      .sort((a, b) => compareText(a.name, b.name))
      .map((store) => ({
        label: `${storeText(store)}, key: ${keyText(store.key)}${store.unmeasured ? ' (unmeasured)' : ''}`,
        values: Object.values(store.questions).map(({ cost }) => cost),
      })),
  );
  const most = Math.max(...groups.flat().flatMap(({ values }) => values));
  return all.map(([name, { costs }], i) => barChart(name, Object.keys(costs), groups[i] ?? [], most));
}

function searchCharts({ fresh, changed }: SearchStudy): string[] {
  const rounds = Object.entries({
    'With a fresh catalog': fresh,
    ...(changed && { 'After storage changes': changed }),
  });
  const most = Math.max(
    ...rounds.flatMap(([, { tasks }]) => tasks.flatMap((one) => [one.withoutCatalog, one.withCatalog])),
  );
  return rounds.map(([caption, { tasks }]) => {
    const groups = tasks.map((one) => ({ label: one.task, values: [one.withoutCatalog, one.withCatalog] }));
    return barChart(caption, ['without a catalog', 'with it'], groups, most);
  });
}

/** A measurement as one page that needs no other file. */
export function pageOf(measurement: Measurement): string {
  const { arrangements, sweep, search, workspace } = measurement;
  const mixes = [...new Set(sweep.map(({ mix }) => mix))];
  const split = Object.entries(arrangements).filter(([, { stores }]) => stores.length > 1);
  const searched = search ? searchBlocks(search) : [];
  const body = [
    '<h1>What each arrangement costs</h1>',
    blocksHtml(overview(measurement)),
    blocksHtml([
      { heading: 'Cost against the file constant' },
      'A ring marks a break-even point, and the dashed line the constant in use.',
    ]),
    charts(mixes.map((mix) => costChart(measurement, mix))),
    blocksHtml(comparison(measurement)),
    ...(split.length
      ? [
          blocksHtml([{ heading: 'Cost per unit' }, 'What each question costs in each store.']),
          charts(unitCharts(split)),
        ]
      : []),
    blocksHtml(split.flatMap(([name, figures]) => perStore(name, figures))),
    ...(search ? [blocksHtml(searched.slice(0, 2)), charts(searchCharts(search)), blocksHtml(searched.slice(2))] : []),
    blocksHtml(workspace ? staleness(workspace) : []),
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>What each arrangement costs</title>
<style>${STYLE}</style>
</head>
<body>
${body.join('\n')}
</body>
</html>
`;
}

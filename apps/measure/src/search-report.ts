import type { SearchRound, SearchStudy } from '@cadastre/advisor/search-study';
import { count } from '@cadastre/core/text';
import type { Block, ReportTable } from '@cadastre/output/document';

function roundTable({ tasks, withoutCatalog, withCatalog }: SearchRound): ReportTable {
  return {
    head: ['Task', 'Without a catalog', 'With it', 'Falls back', 'Finds'],
    rows: [
      ...tasks.map((one) => [
        one.task,
        one.withoutCatalog,
        one.withCatalog,
        one.fellBack ? 'yes' : 'no',
        one.finds ?? 'nothing',
      ]),
      ['total', withoutCatalog, withCatalog],
    ],
  };
}

export function searchBlocks({ assets, fresh, changed }: SearchStudy): Block[] {
  const first: Block[] = [
    { heading: 'Search' },
    `Files and entries looked at to find the asset that answers, among ${count(assets, 'asset')}.`,
    roundTable(fresh),
  ];
  if (!changed) return first;
  const degrees = new Map(changed.stale.map(({ asset, degree }) => [asset, degree]));
  return [
    ...first,
    { heading: 'Search after storage changes' },
    'The changes are made to a scratch copy of the files, and the catalog is left as it was.',
    {
      head: ['Stale entry', 'Degree', 'What', 'Entry says', 'Storage has'],
      rows: changed.differences.map(({ asset, what, entry, storage }, i, all) => [
        ...(all[i - 1]?.asset === asset ? ['', ''] : [asset, degrees.get(asset)]),
        what,
        entry,
        storage,
      ]),
    },
    roundTable(changed),
  ];
}

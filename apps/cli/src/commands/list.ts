import { sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { assetJson, assetTable } from '../asset-report.ts';
import { command } from '../command.ts';
import { type Common, openCatalog, report } from '../io.ts';

export const list = command('list', 'List the assets', ['list', 'list --json']).action(async (options: Common) => {
  const [{ entries, workspace }, { standings }] = await Promise.all([
    openCatalog(),
    import('@cadastre/catalog/verifications'),
  ]);
  const standingOf = standings(workspace);
  const assets = entries.map((entry) => ({ ...assetJson(entry), ...standingOf(entry) }));
  report(options, assets, () =>
    entries.length === 0
      ? ['The catalog is empty. Run "cadastre scan <path>" or "cadastre build".']
      : [
          assetTable(entries, standingOf),
          `${count(entries.length, 'asset')} in ${count(
            sum(entries, ({ files }) => files),
            'file',
          )}.`,
          assets.some(({ unmeasured }) => unmeasured)
            ? 'An unmeasured product declares no questions that its key was chosen for.'
            : '',
        ],
  );
});

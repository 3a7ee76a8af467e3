import { sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { assetTable } from '../asset-report.ts';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const list = command('list', 'List the assets', ['list', 'list --json'])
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
            assets.some(({ unmeasured }) => unmeasured)
              ? 'An unmeasured product declares no questions that its key was chosen for.'
              : '',
          ],
    );
  });

import { sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { assetJson, assetTable } from '../asset-report.ts';
import { command } from '../command.ts';
import { type Common, openCatalog, report } from '../io.ts';
import { listFromServer } from '../remote-catalog.ts';
import { type ServerOption, withServerOption } from '../server-access.ts';

async function assetsHere() {
  const [{ entries, workspace }, { standings }] = await Promise.all([
    openCatalog(),
    import('@cadastre/catalog/state/verifications'),
  ]);
  const standingOf = standings(workspace);
  return entries.map((entry) => ({ ...assetJson(entry), ...standingOf(entry) }));
}

export const list = command('list', 'List the assets', ['list', 'list --json']).action(
  async (options: Common & ServerOption) => {
    const assets: Awaited<ReturnType<typeof assetsHere>> = await (options.server
      ? listFromServer(options.server, 'assets')
      : assetsHere());
    report(options, assets, () =>
      assets.length === 0
        ? ['The catalog is empty. Run "cadastre scan <path>" or "cadastre build".']
        : [
            assetTable(assets, (asset) => asset),
            `${count(assets.length, 'asset')} in ${count(
              sum(assets, ({ files }) => files),
              'file',
            )}.`,
            assets.some(({ unmeasured }) => unmeasured)
              ? 'An unmeasured product declares no questions that its key was chosen for.'
              : '',
          ],
    );
  },
);

withServerOption(list);

import { count } from '@cadastre/core/text';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

export const verify = command('verify', "Check products' files against their checksums", [
  'verify',
  'verify orders @acme/returns',
])
  .argument(
    '[targets...]',
    "the assets, packages, folders or manifests to verify; by default all the workspace's products",
  )
  .runs(async (cadastre, targets: string[], options: Common) => {
    const { ok, assets } = await cadastre.verify(targets);
    const faults = assets.flatMap(({ asset, faults, refused }) =>
      refused ? `${asset}: ${refused}` : faults.map(({ path, fault }) => `${asset}: ${path} is ${fault}`),
    );
    const unchecked = assets.flatMap(({ asset, unchecked }) => (unchecked ? `${asset}: ${unchecked}` : []));
    report(options, { ok, assets }, () => [
      {
        head: ['Asset', 'Files', 'Result'],
        rows: assets.map(({ asset, files, faults, unchecked, refused }) => [
          asset,
          files,
          refused ? 'refused' : unchecked ? 'unchecked' : faults.length ? count(faults.length, 'fault') : 'intact',
        ]),
      },
      ...titled('Faults; install the product again, or publish it with --force', faults),
      ...titled('Unchecked', unchecked),
    ]);
    setExit({ findings: faults.length > 0, unreachable: unchecked.length > 0 });
  });

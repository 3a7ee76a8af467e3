import { count, few } from '@cadastre/core/text';
import type { LocateOptions } from '@cadastre/operations/product/locate';
import type { WithdrawOptions } from '@cadastre/operations/product/versions';
import { shortPath } from '@cadastre/system/paths';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

export const locate = command('locate', 'Find the assets and kept versions that hold a personal value', [
  'locate someone@example.org',
  'locate - --column email',
])
  .argument(
    '<value>',
    "the value to look for, or - to read it from standard input and keep it out of the shell's history",
  )
  .option(
    '--column <name>',
    'look only in columns of this name and those derived from them; by default in all personal columns',
  )
  .runs(async (cadastre, given: string, options: Common & LocateOptions) => {
    const value = given === '-' ? await (await import('../stdin.ts')).secretFromStdin('value') : given;
    const result = await cadastre.locate(value, options);
    const { holdings, searched, unchecked, logged } = result;
    const rows = holdings.map(({ asset, owner, version, releases, current, folder, rows: found }) => [
      asset,
      owner,
      folder
        ? `in no kept version, at ${shortPath(folder)}`
        : [version ?? [], releases.map((release) => `v${release}`), current ? '(current)' : []].flat().join(' '),
      found,
    ]);
    report(options, result, () => [
      rows.length ? { head: ['Asset', 'Owner', 'Version', 'Rows'], rows } : '',
      logged.length ? `The query log has it too, at ${few(logged)}. Remove those lines from .cadastre/.` : '',
      ...titled(
        'Could not be searched',
        unchecked.map(({ asset, reason }) => `${asset}: ${reason}`),
      ),
      `It is in ${count(new Set(holdings.map(({ asset }) => asset)).size, 'asset')}, of ${searched} that could hold it.`,
    ]);
    setExit({ findings: holdings.length + logged.length > 0, unreachable: unchecked.length > 0 });
  });

export const withdraw = command('withdraw', 'Permanently remove versions of a product, even released ones', [
  'withdraw orders 1.4.0 --reason "erasure 2041"',
  'withdraw orders 11 12',
])
  .argument('<asset>', 'the product to remove versions of')
  .argument('<versions...>', 'version numbers that "cadastre show" lists, or package versions such as 1.4.0')
  .option('--reason <text>', 'the reason that readers of these versions are given')
  .option(
    '--successor <text>',
    'the version that readers are told to use instead; by default the highest release of the same major version',
  )
  .runs(async (cadastre, asset: string, versions: string[], options: Common & WithdrawOptions) => {
    const result = await cadastre.withdraw(asset, versions, options);
    const { files, successor, tarballs } = result;
    report(options, result, () => [
      `Withdrew ${count(result.versions.length, 'version')} of ${result.asset}, and removed ${count(files, 'file')}. The successor is ${successor}.`,
      ...titled(
        'These tarballs hold the rows themselves, so take them off the registry',
        tarballs.map((spec) => `npm unpublish ${spec}`),
      ),
    ]);
    setExit({ findings: tarballs.length > 0 });
  });

import { byteSize, count, few } from '@cadastre/core/text';
import type { GcOptions, RollbackOptions } from '@cadastre/operations/product/versions';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';
import { wholeNumber } from '../option-values.ts';

export const rollback = command('rollback', 'Go back to an earlier version of a product', [
  'rollback orders',
  'rollback orders --to 12',
])
  .argument('<asset>', 'the product to roll back')
  .option(
    '--to <version>',
    'the version to go back to, as "cadastre show" numbers it; by default the previous one',
    wholeNumber(1, 1_000_000_000),
  )
  .runs(async (cadastre, asset: string, options: Common & RollbackOptions) => {
    const result = await cadastre.rollback(asset, options);
    report(options, result, () => [
      `${result.asset} went from version ${result.from} to version ${result.to}, with ${count(result.rows, 'row')}. ` +
        'It stays there until other rows are published.',
    ]);
  });

export const gc = command('gc', "Remove the files that only a product's old versions need", [
  'gc',
  'gc orders --keep 3 --apply',
])
  .argument('[assets...]', 'the products to clean up; by default all that are published from this workspace')
  .option(
    '--keep <versions>',
    'how many versions of each product to keep, counting the current one; by default 7',
    wholeNumber(1, 1_000_000),
  )
  .option('--apply', 'remove the files; without this, only list them')
  .runs(async (cadastre, assets: string[], options: Common & GcOptions) => {
    const result = await cadastre.gc(assets, options);
    const { applied, files, bytes, products } = result;
    const total = `${count(files, 'file')}, ${byteSize(bytes)}`;
    report(options, result, () => [
      products.length
        ? {
            head: ['Product', 'Versions kept', 'dropped', 'Files to remove', 'Bytes'],
            rows: products.map((one) => [one.asset, one.kept.length, one.dropped.length, one.files.length, one.bytes]),
          }
        : '',
      ...titled(
        'Files',
        products.flatMap((one) => (one.files.length ? `${one.asset}: ${few(one.files, 3)}` : [])),
      ),
      applied
        ? `Removed ${total}.`
        : files
          ? `${total} can go. Add --apply to remove them.`
          : 'There is nothing to remove.',
    ]);
  });

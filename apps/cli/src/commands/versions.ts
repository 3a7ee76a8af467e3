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
  .argument('<asset>')
  .option('--to <version>', 'a number that "show" lists; by default the one before', wholeNumber(1, 1_000_000_000))
  .runs(async (cadastre, asset: string, options: Common & RollbackOptions) => {
    const result = await cadastre.rollback(asset, options);
    report(options, result, () => [
      `${result.asset} went from version ${result.from} to version ${result.to}, with ${count(result.rows, 'row')}. ` +
        'It stays there until other rows are published.',
    ]);
  });

export const gc = command('gc', 'Remove the files that no kept or released version needs', [
  'gc',
  'gc orders --keep 3 --apply',
])
  .argument('[assets...]', 'by default, all products that are published from here')
  .option(
    '--keep <versions>',
    'how many of each to keep, the current one among them; by default 7',
    wholeNumber(1, 1_000_000),
  )
  .option('--apply', 'remove them; otherwise only show them')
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

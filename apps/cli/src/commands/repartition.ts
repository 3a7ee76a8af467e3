import { byteSize, count } from '@cadastre/core/text';
import { layoutText } from '@cadastre/cost/layout-text';
import type { RepartitionOptions } from '@cadastre/operations/layout/repartition';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { rowCount } from '../layout-options.ts';
import { keyList } from '../option-values.ts';

export const repartition = command('repartition', 'Rewrite an asset under another key or order', [
  'repartition orders --key "country,month(placed_at)"',
  'repartition orders --key none --order-by "bands16(customer_id),total" --file-rows 1000000 --apply',
])
  .argument('<asset>')
  .option(
    '--key <columns>',
    'columns, year(time), month(time), day(time), bucket16(column), or none; by default it stays',
    keyList,
  )
  .option('--order-by <terms>', 'the order of rows: what a key may have, bands16(column) or zorder(a,b)', keyList)
  .option('--row-group-rows <n>', 'the rows in a row group; by default 122880', rowCount)
  .option('--file-rows <n>', 'the most rows in a file; by default a partition is one file', rowCount)
  .option('--bloom-filters <columns>', 'columns to write Bloom filters for', keyList)
  .option('--apply', 'write the new layout, compare it with the old and switch the catalog; otherwise only plan')
  .option('--to <location>', 'a new folder, or a URL in a bucket; by default beside the old files')
  .runs(async (cadastre, asset: string, options: Common & RepartitionOptions) => {
    const result = await cadastre.repartition(asset, options);
    const { rewriteBlocks } = await import('@cadastre/measure/advice/next-steps');
    report(options, result, () => [
      `${result.asset}: ${count(result.rows, 'row')}, ${byteSize(result.bytes)}.`,
      {
        head: ['Layout', 'Key', 'Files', 'Rows in smallest', 'in median', 'Location'],
        rows: Object.entries({ old: result.from, new: result.to }).map(([which, one]) => [
          which,
          layoutText(one).replace(/^key /, ''),
          one.files,
          one.smallestFile,
          one.medianFile,
          one.location && shortPath(one.location),
        ]),
      },
      ...rewriteBlocks(result),
    ]);
    setExit({ unreachable: result.engineErrors.length > 0 });
  });

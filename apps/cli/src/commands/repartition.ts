import { byteSize, count } from '@cadastre/core/text';
import { layoutText } from '@cadastre/cost/layout-text';
import type { RepartitionOptions } from '@cadastre/operations/layout/repartition';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { rowCount } from '../layout-options.ts';
import { keyList } from '../option-values.ts';

export const repartition = command('repartition', 'Rewrite an asset with a new partition key or sort order', [
  'repartition orders --key "country,month(placed_at)"',
  'repartition orders --key none --order-by "bands16(customer_id),total" --file-rows 1000000 --apply',
])
  .argument('<asset>', 'the asset to rewrite')
  .option(
    '--key <columns>',
    'the new partition key: columns, year(time), month(time), day(time) or bucket16(column), separated by commas, or none; by default the current key',
    keyList,
  )
  .option(
    '--order-by <terms>',
    'the sort order of the rows: any terms that --key takes, bands16(column) or zorder(a,b)',
    keyList,
  )
  .option('--row-group-rows <n>', 'the number of rows in a Parquet row group; by default 122880', rowCount)
  .option('--file-rows <n>', 'the maximum number of rows in a file; by default each partition is one file', rowCount)
  .option('--bloom-filters <columns>', 'the columns to write Bloom filters for, separated by commas', keyList)
  .option(
    '--apply',
    'write the new layout, verify its rows against the old files, and switch the catalog to it; without this, only show the plan',
  )
  .option('--to <location>', 'the new folder or bucket URL to write to; by default beside the old files')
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

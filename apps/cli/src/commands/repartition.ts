import type { Repartition } from '@cadastre/catalog/repartition/repartition';
import { byteSize, count, few } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { RepartitionOptions } from '@cadastre/operations/layout/repartition';
import type { Block } from '@cadastre/output/document';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { keyList } from '../option-values.ts';

const shown = (path: string): string => shortPath(path);

function outcomeOf({ asset, product, verified, oldFiles = [], to }: Repartition): Block[] {
  if (product) {
    return [
      `${asset} is a published product, so nothing is rewritten here. In its defineProduct, set`,
      `  ${product.line}`,
      `and run "cadastre publish ${shown(product.folder)}", then "cadastre build".`,
    ];
  }
  if (!verified) return ['Nothing was changed. Add --apply to write the new layout and switch the catalog to it.'];
  const items = [
    `Both layouts hold ${count(verified.rows, 'row')} with the checksum ${verified.checksum}.`,
    `${asset} is now read from ${shown(to.location ?? '')}. Whatever writes to it has to write there from now on.`,
    `The old files are out of the catalog, and stay until you remove them: ${few(oldFiles.map(shown))}`,
    '"cadastre drift" reports anything that is written there.',
  ];
  return [{ items }];
}

export const repartition = command('repartition', 'Rewrite an asset under another partition key', [
  'repartition orders --key "country,month(placed_at)"',
  'repartition orders --key "bucket64(customer_id)" --apply',
])
  .argument('<asset>')
  .requiredOption('--key <columns>', 'columns, year(time), month(time), day(time), bucket16(column); or none', keyList)
  .option('--apply', 'write the new layout, compare it with the old and switch the catalog; otherwise only plan')
  .option('--to <location>', 'a new folder, or a URL in a bucket; by default beside the old files')
  .runs(async (cadastre, asset: string, options: Common & RepartitionOptions) => {
    const result = await cadastre.repartition(asset, options);
    report(options, result, () => [
      `${result.asset}: ${count(result.rows, 'row')}, ${byteSize(result.bytes)}.`,
      {
        head: ['Layout', 'Key', 'Files', 'Rows in smallest', 'in median', 'Location'],
        rows: Object.entries({ old: result.from, new: result.to }).map(([which, one]) => [
          which,
          keyText(one.key),
          one.files,
          one.smallestFile,
          one.medianFile,
          one.location && shown(one.location),
        ]),
      },
      ...outcomeOf(result),
    ]);
    setExit({ unreachable: result.engineErrors.length > 0 });
  });

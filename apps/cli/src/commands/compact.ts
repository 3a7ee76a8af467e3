import type { Compaction } from '@cadastre/catalog/compact/compact';
import { byteSize, count, few, grouped, shellWord } from '@cadastre/core/text';
import type { CompactOptions } from '@cadastre/operations/layout/compact';
import type { Block } from '@cadastre/output/document';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { positiveNumber } from '../option-values.ts';

function outcomeOf({ asset, merged, applied, product, leftAlone }: Compaction): Block {
  if (product) {
    const publish = `cadastre publish ${shellWord(shortPath(product.folder))} --rewrite --current`;
    return `${asset} is a published product, so nothing is rewritten here. Its owner merges its files with "${publish}".`;
  }
  if (merged.files === 0)
    return leftAlone.length > 0 ? 'Nothing was changed.' : 'No partition has small files to merge.';
  return applied
    ? 'Each merged file was compared with the small files before they were removed.'
    : 'Nothing was changed. Add --apply to merge them and remove the small files.';
}

export const compact = command('compact', "Merge an asset's small files within their partitions", [
  'compact events',
  'compact events --apply',
])
  .argument('<asset>', 'the asset whose files to merge')
  .option('--apply', 'merge the small files, verify the result and remove them; without this, only show the plan')
  .option(
    '--file-mb <size>',
    'the size of a merged file in megabytes, by default 128; files under half that size are merged',
    positiveNumber,
  )
  .runs(async (cadastre, asset: string, options: Common & CompactOptions) => {
    const result = await cadastre.compact(asset, options);
    const { handoverBlocks } = await import('@cadastre/measure/advice/next-steps');
    const { merged, filesBefore, filesAfter, leftAlone } = result;
    const folders = few(merged.partitions.filter(Boolean));
    report(options, result, () => [
      `${result.asset}: ${count(result.rows, 'row')} in ${count(filesBefore, 'file')}.`,
      merged.files > 0
        ? `Merging ${count(merged.files, 'small file')} (${byteSize(merged.bytes)}) leaves ${grouped(filesAfter)} in all.${folders && ` They are in ${folders}.`}`
        : '',
      {
        items: leftAlone.map(
          ({ folder, files, reason }) =>
            `${count(files, 'small file')} in ${folder || '.'} cannot be merged in place: ${reason}.`,
        ),
      },
      leftAlone.length > 0 ? '"cadastre repartition" writes the whole asset anew, and keeps the old files.' : '',
      ...(result.engine ? handoverBlocks(result.asset, result) : [outcomeOf(result)]),
    ]);
    setExit({ findings: leftAlone.length > 0, unreachable: result.engineErrors.length > 0 });
  });

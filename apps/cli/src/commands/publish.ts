import { count } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import { shortPath } from '@cadastre/system/paths';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const publish = command('publish', "Check a product's rows, write them as Parquet and measure them", [
  'publish',
  'publish packages/orders',
])
  .argument('[dir]', 'the folder with product.ts or src/product.ts, or the file itself', '.')
  .runs(async (cadastre, target: string, options: Common) => {
    const { published, removed } = await cadastre.publish(target);
    report(options, { published, removed }, () => [
      {
        items: [
          ...published.map(
            ({ name, rows, files, partitionKey, folder, changed }) =>
              `${changed ? 'Published' : 'Unchanged'} ${name}: ${count(rows, 'row')} in ${count(files, 'file')}, ` +
              `key ${keyText(partitionKey)}, at ${shortPath(folder)}`,
          ),
          ...removed.map((name) => `Removed ${name}, which the package no longer defines`),
        ],
      },
    ]);
  });

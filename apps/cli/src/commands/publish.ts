import { InputError } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { Publication, PublishedAsset, PublishOptions } from '@cadastre/operations/product/publish';
import { shortPath } from '@cadastre/system/paths';
import { InvalidArgumentError, Option } from 'commander';
import { exitFor, troubleBlocks } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, note, report } from '../io.ts';

function assignment(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, column, sql] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!column || !sql) throw new InvalidArgumentError('Give a column, then =, and then its value.');
  return { ...earlier, [column.trim()]: sql };
}

function assetLine({
  name,
  rows,
  files,
  written,
  partitionKey,
  folder,
  changed,
  version,
  held,
}: PublishedAsset): string {
  if (held)
    return `Held ${name} at version ${version}, because these rows were rolled back. Correct them, or add --force.`;
  const stored = changed && written < files ? ` (${written} new)` : '';
  return (
    `${changed ? 'Published' : 'Unchanged'} ${name}: ${count(rows, 'row')} in ${count(files, 'file')}${stored}, ` +
    `key ${keyText(partitionKey)}, version ${version}, at ${shortPath(folder)}`
  );
}

const linesOf = ({ published, removed }: Publication): string[] => [
  ...published.map(assetLine),
  ...removed.map((name) => `Removed ${name}, which the package no longer defines`),
];

export const publish = command('publish', "Check a product's rows, write them as Parquet and measure them", [
  'publish',
  'publish packages/orders',
  'publish --all',
])
  .argument('[dir]', 'the folder with product.ts or src/product.ts, or the file itself; by default this one')
  .addOption(
    new Option('--all', "publish the workspace's products, inputs first, and build the catalog").conflicts([
      'rewrite',
      'set',
      'erase',
      'replace',
      'acceptDrop',
    ]),
  )
  .option('--force', 'read the rows even if their sources are unchanged or were rolled back')
  .option('--current', 'read no rows, and write the package from the current version')
  .option('--rewrite', 'rewrite the published rows to follow a new schema or key')
  .option('--set <column=sql>', "in a rewrite, a column's value; may be repeated", assignment)
  .option('--erase <column=value>', 'rewrite the published rows without those that have this value', assignment)
  .option('--replace', 'let these rows replace all that is published, whatever the mode')
  .option('--accept-drop', 'let an event table lose rows')
  .runs(async (cadastre, target: string | undefined, options: Common & PublishOptions & { all?: boolean }) => {
    if (!options.all) {
      const result = await cadastre.publish(target, options);
      return report(options, result, () => [{ items: linesOf(result) }]);
    }
    if (target !== undefined)
      throw new InputError(`--all publishes the whole workspace. Leave out ${target}, or --all.`);
    const result = await cadastre.publishAll(options);
    const { catalog, failed } = result;
    const built = `The catalog has ${count(catalog.assets, 'asset')} in ${count(catalog.files, 'file')}.`;
    report(options, result, () => [{ items: [...linesOf(result), built] }, ...troubleBlocks(catalog)]);
    for (const { folder, error } of failed) note(`Error: ${shortPath(folder)}: ${error}`);
    exitFor(catalog);
    process.exitCode = Math.max(Number(process.exitCode ?? 0), ...failed.map(({ exitCode }) => exitCode));
  });

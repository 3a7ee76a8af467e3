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

export const publish = command('publish', "Check a product's rows, and publish them as Parquet files", [
  'publish',
  'publish packages/orders',
  'publish --all',
])
  .argument('[dir]', 'the folder with product.ts or src/product.ts, or that file itself; by default the current folder')
  .addOption(
    new Option('--all', "publish all the workspace's products, inputs first, and then build the catalog").conflicts([
      'rewrite',
      'set',
      'erase',
      'replace',
      'acceptDrop',
    ]),
  )
  .option('--force', 'publish even if the sources are unchanged, or the same rows were rolled back')
  .option('--current', 'read no new rows, and write the package from the current version')
  .option('--rewrite', 'rewrite the published rows to follow a new schema or key')
  .option(
    '--set <column=sql>',
    'with --rewrite, set a column to an SQL expression over the old columns; may be repeated',
    assignment,
  )
  .option(
    '--erase <column=value>',
    'rewrite the published rows, leaving out those that have this value in this column',
    assignment,
  )
  .option('--replace', "replace all the published rows with the new ones, whatever the product's mode")
  .option('--accept-drop', 'publish an event table even though it has fewer rows than before')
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

import { few } from '@cadastre/core/text';
import type { ForgetOptions, ScanOptions } from '@cadastre/operations/catalog/scan';
import { assetTable } from '../asset-report.ts';
import { accountBlocks, exitFor, troubleBlocks } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';
import { repeatable } from '../option-values.ts';
import { type ReadFlags, readFlags, withOptionNames } from '../read-flags.ts';

export const scan = command('scan', 'Catalogue Parquet, CSV, JSON Lines, Delta and Iceberg tables', [
  'scan /data/lake --owner platform --exclude "tmp_*"',
  'scan s3://bucket/exports/orders --name orders',
  'scan gs://open-data/census --anonymous',
  'scan https://catalog.example.com/api --warehouse sales --allow s3://warehouse',
  'scan /data/lake/weather.csv --null NA --date-order dmy',
])
  .argument(
    '<path>',
    "the lake to scan: a folder, a file, an s3://, gs://, az:// or abfss:// URL, or an Iceberg REST catalog's URL",
  )
  .option('--name <name>', 'treat the whole path as one asset with this name')
  .option('--owner <owner>', 'the person or team that owns the tables')
  .option(
    '--subject <subject>',
    'a name shared by assets that hold parts or copies of the same rows, so that "cadastre find" compares them',
  )
  .option('--exclude <glob>', 'leave out the files and folders that match this pattern; may be repeated', repeatable)
  .option(
    '--allow <location>',
    "also read files in this folder or URL when a table's metadata points there; may be repeated",
    repeatable,
  )
  .option('--warehouse <name>', 'the warehouse to scan in an Iceberg REST catalog')
  .option(
    '--token-variable <name>',
    "the environment variable that holds the REST catalog's token; by default CADASTRE_ICEBERG_TOKEN",
  )
  .option('--anonymous', 'read a public bucket without sending credentials')
  .option('--requester-pays', 'accept the charges of a requester-pays bucket')
  .withOptions(readFlags())
  .runs(async (cadastre, path: string, options: Common & ScanOptions & ReadFlags) => {
    const result = await cadastre.scan(path, withOptionNames(options));
    report(options, result, () => [
      result.assets.length ? assetTable(result.assets) : 'No table was catalogued.',
      result.removed.length ? `Removed: ${result.removed.join(', ')}` : '',
      ...troubleBlocks(result),
      result.assets.length > 1 && result.findings.some(({ code }) => code === 'csv' || code === 'json')
        ? "An option holds for all of the scanned path. To give it to one table, scan that table's own path with it."
        : '',
      ...accountBlocks(result),
    ]);
    exitFor(result);
  });

export const forget = command('forget', 'Remove an asset or a scanned path from the catalog, not its data', [
  'forget orders',
  'forget /data/lake',
  'forget orders --old-locations',
])
  .argument('<target>', 'the name of an asset, or a path that was scanned')
  .option(
    '--old-locations',
    'keep the asset, and only stop watching the locations that it had before it was repartitioned',
  )
  .runs(async (cadastre, target: string, options: Common & ForgetOptions) => {
    const result = await cadastre.forget(target, options);
    report(options, result, () => [
      `Forgot ${few(result.forgotten, 12) || 'a source with no assets'}. In cadastre.yaml, ${result.setting}. No data was touched.`,
    ]);
  });

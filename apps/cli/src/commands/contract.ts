import { groupBy } from '@cadastre/core/collections';
import { indentedJson } from '@cadastre/core/json';
import { count, few, grouped } from '@cadastre/core/text';
import type { ExportOptions } from '@cadastre/operations/quality/contracts';
import type { Block } from '@cadastre/output/document';
import type { ImportOptions, ImportReport } from '@cadastre/quality/standards';
import { Option } from 'commander';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, note, print, report } from '../io.ts';
import { lossBlocks } from '../loss-report.ts';

const IMPORTS = ['contract import target/manifest.json', 'contract import orders.odcs.yaml --owner "checkout team"'];
const EXPORTS = ['contract export orders --output orders.odcs.yaml', 'contract export orders --format odps'];

function reviewBlocks({ entities }: ImportReport): Block[] {
  return titled(
    'To review',
    entities.flatMap(({ entity, review }) => review.map((line) => `${entity}: ${line}`)),
  );
}

function standardBlocks(result: ImportReport): Block[] {
  const { entities, notCarried } = result;
  return [
    ...lossBlocks(notCarried),
    ...reviewBlocks(result),
    entities.length ? `Wrote ${count(entities.length, 'entity file')}: ${few(entities.map((one) => one.file))}.` : '',
  ];
}

function dbtBlocks(result: ImportReport): Block[] {
  const { entities, notCarried, removed = [], conflicts = [], lockFile } = result;
  const reasons = [...groupBy(notCarried, ({ message }) => message)];
  const changed = (change: string) => entities.filter((one) => one.change === change);
  const changes = Object.entries({ Added: changed('added'), Updated: changed('updated'), Removed: removed }).flatMap(
    ([verb, own]) =>
      own.length
        ? `${verb}: ${few(
            own.map(({ entity }) => entity),
            12,
          )}`
        : [],
  );
  const tied = entities.filter(({ table }) => table).length;
  return [
    ...titled(
      'Not carried over',
      reasons.map(
        ([reason, own]) =>
          `${few(
            own.map(({ path }) => path),
            3,
          )}: ${reason}`,
      ),
    ),
    ...titled(
      'Changed both here and in dbt; the file keeps its own',
      conflicts.map(({ file, path, message }) => `${file}: ${path}: ${message}`),
    ),
    ...reviewBlocks(result),
    {
      items: [
        ...(changes.length ? changes : ['No entity file changed.']),
        `${count(entities.length, 'entity', 'entities')} from dbt, ${grouped(tied)} with an asset.` +
          (tied < entities.length ? ' The others are checked once their tables are scanned.' : ''),
        `Commit ${lockFile} with the entity files: the next import needs it to keep your edits.`,
      ],
    },
  ];
}

const importing = command('import', 'Write entity files from a dbt manifest or an ODCS 3.0 or 3.1 document', IMPORTS)
  .argument('<file>')
  .option('--owner <team>', "in place of an ODCS document's team, and for dbt nodes that name none")
  .option('--output <folder>', "by default, the workspace's entities folder")
  .option('--force', 'replace files that exist, with any edits in them')
  .runs(async (cadastre, file: string, options: Common & ImportOptions) => {
    const result = await cadastre.contract.import(file, options);
    report(options, result, () => (result.lockFile ? dbtBlocks : standardBlocks)(result));
  });

const exporting = command('export', 'Write a contract as ODCS 3.1.0, or a product as ODPS 1.0.0', EXPORTS)
  .argument('<entity>')
  .addOption(new Option('--format <standard>', 'which of the two').choices(['odcs', 'odps']).default('odcs'))
  .option('--contract-version <version>', "by default the package's, or 1.0.0")
  .option('--output <file>', 'write to a file: JSON if it ends in .json, and otherwise YAML')
  .runs(async (cadastre, name: string, options: Common & ExportOptions) => {
    const { json, output } = options;
    const { document, notCarried, text } = await cadastre.contract.export(name, options);
    if (output === undefined && !json) print(text);
    for (const loss of notCarried) note(`Not carried over: ${loss}.`);
    if (json) print(`${indentedJson({ document, notCarried, output: output ?? null })}\n`);
    else if (output !== undefined) note(`Wrote ${output}.`);
  });

export const contract = command('contract', 'Import dbt projects, and import and export the open data standards', [
  ...IMPORTS,
  ...EXPORTS,
])
  .addCommand(importing)
  .addCommand(exporting);

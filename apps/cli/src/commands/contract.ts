import { indentedJson } from '@cadastre/core/json';
import type { ExportOptions } from '@cadastre/operations/quality/contracts';
import type { ImportOptions } from '@cadastre/quality/standards';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, note, print, report } from '../io.ts';

const IMPORTS = ['contract import target/manifest.json', 'contract import orders.odcs.yaml --owner "checkout team"'];
const EXPORTS = ['contract export orders --output orders.odcs.yaml', 'contract export orders --format odps'];

const importing = command('import', 'Write entity files from a dbt manifest or an ODCS 3.0 or 3.1 document', IMPORTS)
  .argument('<file>', "dbt's manifest.json, or an Open Data Contract Standard (ODCS) document")
  .option(
    '--owner <team>',
    "the owner to record: it replaces an ODCS document's team, and fills in for dbt nodes that have none",
  )
  .option('--output <folder>', "the folder to write to; by default the workspace's entities folder")
  .option('--force', 'overwrite existing entity files, losing any edits in them')
  .runs(async (cadastre, file: string, options: Common & ImportOptions) => {
    const result = await cadastre.contract.import(file, options);
    const { importBlocks } = await import('../import-report.ts');
    report(options, result, () => importBlocks(result));
  });

const exporting = command('export', 'Write a contract as ODCS 3.1.0, or a product as ODPS 1.0.0', EXPORTS)
  .argument('<entity>', 'the entity or product to export')
  .addOption(
    new Option(
      '--format <standard>',
      'odcs is the Open Data Contract Standard, and odps the Open Data Product Standard',
    )
      .choices(['odcs', 'odps'])
      .default('odcs'),
  )
  .option(
    '--contract-version <version>',
    "the version to state in the document; by default the package's version, or 1.0.0",
  )
  .option('--output <file>', 'write to this file: as JSON if its name ends in .json, and otherwise as YAML')
  .runs(async (cadastre, name: string, options: Common & ExportOptions) => {
    const { json, output } = options;
    const { document, notCarried, text } = await cadastre.contract.export(name, options);
    if (output === undefined && !json) print(text);
    for (const loss of notCarried) note(`Not carried over: ${loss}.`);
    if (json) print(`${indentedJson({ document, notCarried, output: output ?? null })}\n`);
    else if (output !== undefined) note(`Wrote ${output}.`);
  });

export const contract = command('contract', 'Import contracts from dbt or ODCS, and export ODCS or ODPS', [
  ...IMPORTS,
  ...EXPORTS,
])
  .addCommand(importing)
  .addCommand(exporting);

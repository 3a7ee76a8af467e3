import { indentedJson } from '@cadastre/core/json';
import type { ExportOptions } from '@cadastre/operations/quality/contracts';
import type { ImportOptions } from '@cadastre/quality/standards';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, note, print, report } from '../io.ts';

const IMPORTS = ['contract import target/manifest.json', 'contract import orders.odcs.yaml --owner "checkout team"'];
const EXPORTS = ['contract export orders --output orders.odcs.yaml', 'contract export orders --format odps'];

const importing = command('import', 'Write entity files from a dbt manifest or an ODCS 3.0 or 3.1 document', IMPORTS)
  .argument('<file>')
  .option('--owner <team>', "in place of an ODCS document's team, and for dbt nodes that name none")
  .option('--output <folder>', "by default, the workspace's entities folder")
  .option('--force', 'replace files that exist, with any edits in them')
  .runs(async (cadastre, file: string, options: Common & ImportOptions) => {
    const result = await cadastre.contract.import(file, options);
    const { importBlocks } = await import('../import-report.ts');
    report(options, result, () => importBlocks(result));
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

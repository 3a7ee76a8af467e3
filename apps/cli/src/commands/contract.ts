import { count, few } from '@cadastre/core/text';
import type { ExportOptions, ImportOptions } from '@cadastre/quality/standards';
import { Option } from 'commander';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, note, openCatalog, print, report, warn } from '../io.ts';
import { lossBlocks } from '../loss-report.ts';
import { send } from '../send.ts';

const IMPORTS = ['contract import orders.odcs.yaml --owner "checkout team"'];
const EXPORTS = ['contract export orders --output orders.odcs.yaml', 'contract export orders --format odps'];

const importing = command('import', 'Write entity files from an ODCS 3.0 or 3.1 document', IMPORTS)
  .argument('<file>')
  .option('--owner <team>', "by default, the document's team")
  .option('--output <folder>', "by default, the workspace's entities folder")
  .option('--force', 'replace files that exist')
  .action(async (file: string) => {
    const options = importing.optsWithGlobals<Common & ImportOptions>();
    const [{ Workspace }, { importContract }] = await Promise.all([
      import('@cadastre/workspace/workspace'),
      import('@cadastre/quality/standards'),
    ]);
    const result = importContract(Workspace.find() ?? new Workspace('.'), file, options);
    const { entities, notCarried } = result;
    if (entities.length === 0) warn(`${file} describes no table with properties, so no entity was written.`);
    report(options, result, () => [
      ...lossBlocks(notCarried),
      ...titled(
        'To review',
        entities.flatMap(({ entity, review }) => review.map((line) => `${entity}: ${line}`)),
      ),
      entities.length ? `Wrote ${count(entities.length, 'entity file')}: ${few(entities.map((one) => one.file))}.` : '',
    ]);
  });

const exporting = command('export', 'Write a contract as ODCS 3.1.0, or a product as ODPS 1.0.0', EXPORTS)
  .argument('<entity>')
  .addOption(new Option('--format <standard>', 'which of the two').choices(['odcs', 'odps']).default('odcs'))
  .option('--contract-version <version>', "by default the package's, or 1.0.0")
  .option('--output <file>', 'write to a file: JSON if it ends in .json, and otherwise YAML')
  .action(async (name: string) => {
    const { json, output, format, contractVersion } = exporting.optsWithGlobals<
      Common & ExportOptions & { output?: string; contractVersion?: string }
    >();
    const [catalog, { exportContract }, { yamlDocument, yamlText }, { stringifyExact }] = await Promise.all([
      openCatalog(),
      import('@cadastre/quality/standards'),
      import('@cadastre/quality/entity-text'),
      import('@cadastre/core/json'),
    ]);
    const { document, notCarried } = await exportContract(catalog, name, { format, version: contractVersion });
    const text = /\.json$/i.test(output ?? '') ? `${stringifyExact(document, 2)}\n` : yamlText(yamlDocument(document));
    if (output !== undefined || !json) await send([text], output);
    for (const loss of notCarried) note(`Not carried over: ${loss}.`);
    if (json) print(`${stringifyExact({ document, notCarried, output: output ?? null }, 2)}\n`);
    else if (output !== undefined) note(`Wrote ${output}.`);
  });

export const contract = command('contract', 'Import and export the open data standards', [...IMPORTS, ...EXPORTS])
  .addCommand(importing)
  .addCommand(exporting);

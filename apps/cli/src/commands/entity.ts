import { count } from '@cadastre/core/text';
import type { DraftOptions } from '@cadastre/quality/draft';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, print, report, setExit } from '../io.ts';
import { lossBlocks } from '../loss-report.ts';

const EXAMPLES = ['entity draft orders --owner "checkout team"', 'entity draft orders --output -'];

const draft = command('draft', "Draft an entity file from an asset's data", EXAMPLES)
  .argument('<asset>', 'the asset to describe')
  .option('--owner <team>', "the owner to record; by default the asset's owner")
  .option('--output <file>', 'the file to write, or - for standard output; by default entities/<asset>.yaml')
  .option('--force', 'overwrite the file if it exists')
  .runs(async (cadastre, asset: string, options: Common & DraftOptions) => {
    const result = await cadastre.entity.draft(asset, options);
    if (result.file === null && !options.json) return void print(result.text);
    report(options, result, () => [
      `Wrote ${result.file}.`,
      ...titled('To review', result.review),
      'Edit it, then run "cadastre validate", "cadastre build" and "cadastre check".',
    ]);
  });

export const entity = command('entity', "Write entity files, which hold the assets' contracts", EXAMPLES).addCommand(
  draft,
);

export const validate = command('validate', 'Find mistakes in the contracts themselves', [
  'validate',
  'validate --json',
]).runs(async (cadastre, options: Common) => {
  const result = await cadastre.validate();
  const { ok, entities, problems, notCarried } = result;
  const { diagnosticText } = await import('@cadastre/catalog/contracts/entity-files');
  report(options, result, () => [
    ...lossBlocks(notCarried),
    { items: problems.map(diagnosticText) },
    // Scripts match this line, so it has no singular.
    ok
      ? `OK -- ${entities} entities validated`
      : `FAILED -- ${count(problems.length, 'problem')} in ${count(new Set(problems.map(({ file }) => file)).size, 'file')}`,
  ]);
  setExit({ findings: !ok });
});

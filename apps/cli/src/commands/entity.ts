import type { DraftOptions } from '@cadastre/quality/draft';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, print, report } from '../io.ts';

const EXAMPLES = ['entity draft orders --owner "checkout team"', 'entity draft orders --output -'];

const draft = command('draft', 'Write a first entity file from the data', EXAMPLES)
  .argument('<asset>')
  .option('--owner <team>', "by default, the asset's")
  .option('--output <file>', 'by default entities/<asset>.yaml; - prints it')
  .option('--force', 'replace a file that exists')
  .runs(async (cadastre, asset: string, options: Common & DraftOptions) => {
    const result = await cadastre.entity.draft(asset, options);
    if (result.file === null && !options.json) return void print(result.text);
    report(options, result, () => [
      `Wrote ${result.file}.`,
      ...titled('To review', result.review),
      'Edit it, then run "cadastre validate", "cadastre build" and "cadastre check".',
    ]);
  });

export const entity = command('entity', 'Write entity files', EXAMPLES).addCommand(draft);

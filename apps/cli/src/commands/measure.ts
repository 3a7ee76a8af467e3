import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, warn } from '../io.ts';
import { send } from '../send.ts';

interface Options extends Common {
  readonly format: 'table' | 'markdown' | 'csv' | 'json';
  readonly output?: string;
}

export const measure = command('measure', 'Compare what each arrangement of the same rows costs', [
  'measure',
  'measure scenario.yaml --format markdown --output report.md',
])
  .argument('[scenario]', "a scenario file; by default the workspace's own")
  .addOption(new Option('--format <format>').choices(['table', 'markdown', 'csv', 'json']).default('table'))
  .option('--output <file>', 'write the report to a file')
  .action(async (file: string | undefined, options: Options) => {
    const [{ measure }, { render }] = await Promise.all([
      import('@cadastre/scenario/measure'),
      import('@cadastre/measure/render'),
    ]);
    const measurement = await measure(file);
    measurement.warnings.forEach(warn);
    await send([render(measurement, options.json ? 'json' : options.format)], options.output);
  });

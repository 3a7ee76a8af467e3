import type { MeasureOptions } from '@cadastre/operations/layout/measure';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, note, send } from '../io.ts';

interface Options extends Common, MeasureOptions {
  readonly format: 'table' | 'markdown' | 'csv' | 'json' | 'html';
  readonly html?: string | true;
  readonly output?: string;
}

export const measure = command('measure', 'Compare query costs across arrangements of the same rows', [
  'measure',
  'measure scenario.yaml --format markdown --output report.md',
  'measure --html report.html',
])
  .argument('[scenario]', "a scenario file; by default the workspace's own")
  .addOption(
    new Option('--format <format>', "the report's format")
      .choices(['table', 'markdown', 'csv', 'json', 'html'])
      .default('table'),
  )
  .option('--output <file>', 'write the report to this file')
  .option('--html [file]', 'write a self-contained web page with charts; by default to measure.html')
  .withEngineOption()
  .withServerOption()
  .runs(async (cadastre, given: string | undefined, options: Options) => {
    // In `measure --html scenario.yaml` the file is the scenario, and must not be written over.
    const isScenario = typeof options.html === 'string' && /\.(ya?ml|json)$/i.test(options.html);
    const named = typeof options.html === 'string' ? options.html : undefined;
    const file = given ?? (isScenario ? named : undefined);
    const page = options.html && ((isScenario ? undefined : named) ?? options.output ?? 'measure.html');
    const measurement = await cadastre.measure(file, options);
    const { render } = await import('@cadastre/measure/render');
    if (page) {
      await send([render(measurement, 'html')], page);
      note(`Wrote ${page}.`);
    }
    const output = options.output === page ? undefined : options.output;
    // With --json and no --format, the file gets the JSON too.
    const format = options.json && options.format === 'table' ? 'json' : options.format;
    if (output !== undefined) {
      await send([render(measurement, format)], output);
      note(`Wrote ${output}.`);
    }
    if (options.json) await send([render(measurement, 'json')]);
    else if (!page && output === undefined) await send([render(measurement, format)]);
  });

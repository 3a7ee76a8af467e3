import { InputError, PartialTableError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import type { CheckOptions } from '@cadastre/operations/quality/check';
import type { CheckReport } from '@cadastre/quality/check';
import { Option } from 'commander';
import type { ReportOptions } from '../check-report.ts';
import { command } from '../command.ts';
import { type Common, report, send, setExit } from '../io.ts';

interface Options extends Common, CheckOptions, ReportOptions {
  readonly output?: string;
  readonly server?: string;
}

/** The report of a run that met a partial table has the failure, and the other tables' results too. */
function reportIn(error: unknown): CheckReport {
  if (error instanceof PartialTableError && error.report) return error.report as CheckReport;
  throw error;
}

export const check = command('check', 'Check the data against its contracts, and look for anomalies', [
  'check',
  'check orders --all --now 2024-01-31T08:00:00Z',
  'check --fail-on critical --format junit --output checks.xml',
])
  .argument('[entities...]', 'the entities or assets to check; by default all')
  .option('--all', 'also list the checks that passed')
  .option('--now <time>', 'measure freshness as of this time, which is in UTC unless it has a zone')
  .addOption(
    new Option('--fail-on <severity>', 'exit with 1 if a check of this severity or higher fails')
      .choices(['critical', 'warning', 'info'])
      .default('warning'),
  )
  // Not from CADASTRE_SERVER, lest a job that means to run its checks only read old ones.
  .addOption(
    new Option('--server <url>', "show this server's latest results instead of running the checks").conflicts([
      'now',
      'format',
      'output',
      'engine',
      'full',
    ]),
  )
  .option('--full', 'read every file, not only those that changed since the last run')
  .option('--strict', 'count a check that was not evaluated as a failure')
  .addOption(
    new Option(
      '--format <format>',
      "the report's format; by default it follows the extension of --output, or is a table",
    ).choices(['table', 'json', 'junit']),
  )
  .option('--output <file>', 'also write the report to this file')
  .withEngineOption()
  .runs(async (cadastre, entities: string[], options: Options) => {
    const { json, output } = options;
    const { blocksOf, recordedBlocks, textOf } = await import('../check-report.ts');
    if (options.server) {
      const recorded = await cadastre.recordedChecks({ ...options, entities });
      report(options, recorded, () => recordedBlocks(recorded, options));
      return setExit({ findings: !recorded.ok });
    }
    const implied = /\.xml$/i.test(output ?? '') ? 'junit' : json || /\.json$/i.test(output ?? '') ? 'json' : 'table';
    const format = options.format ?? implied;
    if (json && output === undefined && format !== 'json') throw new InputError('Give --json or --format, not both.');
    const result = await cadastre.check({ ...options, entities }).catch(reportIn);
    const { ok, checks } = result;
    if (output !== undefined) report(options, result, () => blocksOf(result, options));
    await send([await textOf(format, result, options)], output);
    setExit({ findings: !ok, unreachable: checks.some(({ reason }) => reason === 'unreachable') });
  });

export const acceptDrop = command('accept-drop', 'Accept a drop in the row count that made the last check fail', [
  'accept-drop orders --reason "test orders were removed"',
])
  .argument('<entity>', 'the entity whose row count dropped')
  .option('--reason <text>', 'why the drop is expected; this is kept in the check history')
  .runs(async (cadastre, name: string, options: Common & { reason?: string }) => {
    const drop = await cadastre.acceptDrop(name, options);
    report(options, drop, () => [
      `${drop.entity} is now held to ${count(drop.to, 'row')}, down from ${grouped(drop.from)}.`,
    ]);
  });

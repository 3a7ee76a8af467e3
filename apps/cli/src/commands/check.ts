import { InputError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import type { CheckOptions } from '@cadastre/operations/quality/check';
import type { Block } from '@cadastre/output/document';
import { terminalText } from '@cadastre/output/terminal';
import type { CheckReport } from '@cadastre/quality/check';
import { labelOf } from '@cadastre/quality/checks/labels';
import type { CheckResult } from '@cadastre/quality/checks/model';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type EngineChoice, engineOption } from '../engine-option.ts';
import { type Common, openCatalog, report, setExit, warn } from '../io.ts';
import { send } from '../send.ts';

interface Options extends Common, EngineChoice, Pick<CheckOptions, 'failOn' | 'strict'> {
  readonly now?: string;
  readonly format?: 'table' | 'json' | 'junit';
  readonly output?: string;
  readonly all?: boolean;
  readonly server?: string;
}

/** A time without a zone is in UTC, whatever the machine's zone is. */
async function clockAt(text: string): Promise<Date> {
  const [{ parserOf }, { TIMESTAMPTZ }] = await Promise.all([
    import('@cadastre/contract/values'),
    import('@cadastre/contract/columns'),
  ]);
  const nanos = parserOf(TIMESTAMPTZ)(text.toUpperCase());
  if (typeof nanos !== 'bigint')
    throw new InputError(`--now: "${text}" is not a time. Write it as 2024-01-31T08:00:00Z.`);
  return new Date(Number(nanos / 1_000_000n));
}

function rowOf(check: CheckResult): string[] {
  const { entity, status, severity, message, samples } = check;
  const examples =
    samples.length && status === 'failed' ? `: ${samples.map((one) => JSON.stringify(one)).join(', ')}` : '';
  return [
    entity,
    labelOf(check),
    status === 'failed' ? 'FAILED' : status.replace('_', ' '),
    severity,
    message + examples,
  ];
}

function blocksOf({ checks, summary, ok }: CheckReport, { all, failOn }: Options): Block[] {
  const rows = checks.filter(({ status }) => all || status !== 'passed').map(rowOf);
  const entities = count(new Set(checks.map(({ entity }) => entity)).size, 'entity', 'entities');
  return [
    rows.length ? { head: ['Entity', 'Check', 'Status', 'Severity', 'Found'], rows } : '',
    `${count(checks.length, 'check')} on ${entities}: ${grouped(summary.passed)} passed, ${grouped(summary.failed)} failed, ` +
      `${grouped(summary.not_evaluated)} not evaluated.${ok && summary.failed ? ` No failure is as severe as ${failOn}.` : ''}` +
      (all || summary.passed === 0 ? '' : ' Add --all to list those that passed.'),
  ];
}

async function textOf(format: Options['format'], result: CheckReport, options: Options): Promise<string> {
  if (format === 'junit') return (await import('@cadastre/quality/junit')).junitOf(result);
  return format === 'json' ? `${JSON.stringify(result, null, 2)}\n` : terminalText(blocksOf(result, options));
}

export const check = command('check', 'Run the checks that follow from the contracts', [
  'check',
  'check orders --all --now 2024-01-31T08:00:00Z',
  'check --fail-on critical --format junit --output checks.xml',
])
  .argument('[entities...]', 'by default, all')
  .option('--all', 'in the table, list the checks that passed too')
  .option('--now <time>', 'take ages from this time; without a zone it is UTC')
  .addOption(
    new Option('--fail-on <severity>', 'the least severity at which a failure exits with 1')
      .choices(['critical', 'warning', 'info'])
      .default('warning'),
  )
  // Not from CADASTRE_SERVER, lest a job that means to run its checks only read old ones.
  .addOption(
    new Option('--server <url>', "report this server's last results, and run nothing").conflicts([
      'now',
      'format',
      'output',
      'engine',
    ]),
  )
  .option('--strict', 'count a check that was not evaluated as a failure')
  .addOption(
    new Option('--format <format>', "by default a table, or what --output's extension says").choices([
      'table',
      'json',
      'junit',
    ]),
  )
  .option('--output <file>', 'write the report to a file too')
  .addOption(engineOption())
  .action(async (entities: string[], options: Options) => {
    const { json, output, failOn, strict } = options;
    if (options.server)
      return (await import('../recorded-checks.ts')).reportRecordedChecks(options.server, entities, options);
    const implied = /\.xml$/i.test(output ?? '') ? 'junit' : json || /\.json$/i.test(output ?? '') ? 'json' : 'table';
    const format = options.format ?? implied;
    if (json && output === undefined && format !== 'json') throw new InputError('Give --json or --format, not both.');
    const now = options.now === undefined ? undefined : await clockAt(options.now);
    const [catalog, { check }] = await Promise.all([openCatalog(), import('@cadastre/operations/quality/check')]);
    const result = await check(catalog, { entities, now, failOn, strict, engine: options.engine });
    const { ok, checks, notCarried, warnings, webhookError } = result;
    for (const { file, message } of warnings) warn(`${file}: ${message}`);
    if (notCarried.length > 0)
      warn(
        `No check covers ${count(notCarried.length, 'statement')} of schemas or ODCS documents. "cadastre validate" lists them.`,
      );
    if (webhookError) warn(`The webhook was not told: ${webhookError}. The next run will try again.`);
    if (output !== undefined) report(options, result, () => blocksOf(result, options));
    await send([await textOf(format, result, options)], output);
    setExit({ findings: !ok, unreachable: checks.some(({ reason }) => reason === 'unreachable') });
  });

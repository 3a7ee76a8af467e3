import { InputError, PartialTableError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import type { CheckOptions } from '@cadastre/operations/quality/check';
import type { RecordedChecks } from '@cadastre/operations/quality/recorded-checks';
import type { Block } from '@cadastre/output/document';
import { terminalText } from '@cadastre/output/terminal';
import type { CheckReport } from '@cadastre/quality/check';
import { labelOf, ownerText } from '@cadastre/quality/checks/labels';
import { isAnomaly, type OwnedResult } from '@cadastre/quality/checks/model';
import { Option } from 'commander';
import { causeBlocks } from '../cause-report.ts';
import { command } from '../command.ts';
import { type Common, report, send, setExit } from '../io.ts';

interface Options extends Common, CheckOptions {
  readonly format?: 'table' | 'json' | 'junit';
  readonly output?: string;
  readonly all?: boolean;
  readonly server?: string;
}

const HEAD = ['Entity', 'Check', 'Status', 'Severity', 'Found'];

const totalsText = ({ passed, failed, not_evaluated }: CheckReport['summary']): string =>
  `${grouped(passed)} passed, ${grouped(failed)} failed, ${grouped(not_evaluated)} not evaluated`;

function rowOf(check: OwnedResult): string[] {
  const { entity, status, severity, message, samples } = check;
  const examples =
    samples.length && status === 'failed' ? `: ${samples.map((one) => JSON.stringify(one)).join(', ')}` : '';
  return [
    status === 'failed' && check.version ? ownerText(check) : entity,
    labelOf(check),
    status !== 'failed'
      ? status.replace('_', ' ')
      : isAnomaly(check.kind) && severity === 'info'
        ? 'WARNING'
        : 'FAILED',
    severity,
    message + examples,
  ];
}

function blocksOf({ checks, summary, ok }: CheckReport, { all, failOn }: Options): Block[] {
  const rows = checks.filter(({ status }) => all || status !== 'passed').map(rowOf);
  const entities = count(new Set(checks.map(({ entity }) => entity)).size, 'entity', 'entities');
  return [
    rows.length ? { head: HEAD, rows } : '',
    ...causeBlocks(checks),
    `${count(checks.length, 'check')} on ${entities}: ${totalsText(summary)}.` +
      (ok && summary.failed ? ` No failure is as severe as ${failOn}.` : '') +
      (all || summary.passed === 0 ? '' : ' Add --all to list those that passed.'),
  ];
}

function recordedBlocks({ checks, summary, checkedAt }: RecordedChecks, { all }: Options): Block[] {
  const rows = checks
    .filter(({ status }) => all || status !== 'passed')
    .map(({ entity, kind, column, status, severity, message }) => [
      entity,
      `${kind} ${column ?? ''}`,
      status.replace('_', ' '),
      severity,
      message,
    ]);
  return [
    rows.length ? { head: HEAD, rows } : '',
    `${count(checks.length, 'recorded check')}, the oldest from ${checkedAt}: ${totalsText(summary)}.`,
  ];
}

async function textOf(format: Options['format'], result: CheckReport, options: Options): Promise<string> {
  if (format === 'junit') return (await import('@cadastre/quality/junit')).junitOf(result);
  return format === 'json' ? `${JSON.stringify(result, null, 2)}\n` : terminalText(blocksOf(result, options));
}

/** The report of a run that met a partial table has the failure, and the other tables' results too. */
function reportIn(error: unknown): CheckReport {
  if (error instanceof PartialTableError && error.report) return error.report as CheckReport;
  throw error;
}

export const check = command('check', 'Run the checks of the contracts, and look for anomalies', [
  'check',
  'check orders --all --now 2024-01-31T08:00:00Z',
  'check --fail-on critical --format junit --output checks.xml',
])
  .argument('[entities...]', 'entities or assets; by default, all')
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
      'full',
    ]),
  )
  .option('--full', 'read every file, and not only those that changed')
  .option('--strict', 'count a check that was not evaluated as a failure')
  .addOption(
    new Option('--format <format>', "by default a table, or what --output's extension says").choices([
      'table',
      'json',
      'junit',
    ]),
  )
  .option('--output <file>', 'write the report to a file too')
  .withEngineOption()
  .runs(async (cadastre, entities: string[], options: Options) => {
    const { json, output } = options;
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

export const acceptDrop = command('accept-drop', 'Accept the drop in rows that the last check failed on', [
  'accept-drop orders --reason "test orders were removed"',
])
  .argument('<entity>')
  .option('--reason <text>', 'kept in the history')
  .runs(async (cadastre, name: string, options: Common & { reason?: string }) => {
    const drop = await cadastre.acceptDrop(name, options);
    report(options, drop, () => [
      `${drop.entity} is now held to ${count(drop.to, 'row')}, down from ${grouped(drop.from)}.`,
    ]);
  });

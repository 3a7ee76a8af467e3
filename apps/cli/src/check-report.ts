import { groupBy } from '@cadastre/core/collections';
import { count, few } from '@cadastre/core/text';
import type { CheckOptions } from '@cadastre/operations/quality/check';
import type { RecordedChecks } from '@cadastre/operations/quality/recorded-checks';
import type { Block } from '@cadastre/output/document';
import { terminalText } from '@cadastre/output/terminal';
import type { CheckReport } from '@cadastre/quality/check';
import { labelOf, ownerText } from '@cadastre/quality/checks/labels';
import { isWarning, type OwnedResult } from '@cadastre/quality/checks/model';
import { countsOf, tallyText } from '@cadastre/quality/checks/tally';
import { causeBlocks } from './cause-report.ts';

export interface ReportOptions extends Pick<CheckOptions, 'failOn'> {
  readonly format?: 'table' | 'json' | 'junit';
  readonly all?: boolean;
}

const HEAD = ['Entity', 'Check', 'Status', 'Severity', 'Found'];

function rowOf(check: OwnedResult): string[] {
  const { entity, status, severity, message, samples } = check;
  const examples =
    samples.length && status === 'failed' ? `: ${samples.map((one) => JSON.stringify(one)).join(', ')}` : '';
  return [
    status === 'failed' && check.version ? ownerText(check) : entity,
    labelOf(check),
    status !== 'failed' ? status.replace('_', ' ') : isWarning(check) ? 'WARNING' : 'FAILED',
    severity,
    message + examples,
  ];
}

/** The entities that are only described here, such as the models of a warehouse. A row for each check would bury the failures. */
function withoutRows(checks: readonly OwnedResult[]): Set<string> {
  const isUnread = ({ reason }: OwnedResult): boolean => reason === 'no_table' || reason === 'unsupported';
  return new Set(
    [...groupBy(checks, ({ entity }) => entity)].flatMap(([entity, own]) => (own.every(isUnread) ? entity : [])),
  );
}

export function blocksOf({ checks, ok }: CheckReport, { all, failOn }: ReportOptions): Block[] {
  const unread = all ? new Set<string>() : withoutRows(checks);
  const rows = checks.filter(({ status, entity }) => all || (status !== 'passed' && !unread.has(entity))).map(rowOf);
  const counts = countsOf(checks);
  const entities = count(new Set(checks.map(({ entity }) => entity)).size, 'entity', 'entities');
  return [
    rows.length ? { head: HEAD, rows } : '',
    unread.size ? `Not evaluated, because there is no lakehouse or file source: ${few([...unread])}.` : '',
    ...causeBlocks(checks),
    `${count(checks.length, 'check')} on ${entities}: ${tallyText(counts)}.` +
      (ok && counts.failed > counts.warnings ? ` No failure is as severe as ${failOn}.` : '') +
      (all || counts.passed === 0 ? '' : ' Add --all to list those that passed.'),
  ];
}

export function recordedBlocks({ checks, checkedAt }: RecordedChecks, { all }: ReportOptions): Block[] {
  const rows = checks
    .filter(({ status }) => all || status !== 'passed')
    .map(({ entity, kind, column, target, status, severity, message }) => [
      entity,
      labelOf({ kind, column, target }),
      isWarning({ status, kind, severity }) ? 'warning' : status.replace('_', ' '),
      severity,
      message,
    ]);
  return [
    rows.length ? { head: HEAD, rows } : '',
    `${count(checks.length, 'recorded check')}, the oldest from ${checkedAt}: ${tallyText(countsOf(checks))}.`,
  ];
}

export async function textOf(
  format: ReportOptions['format'],
  result: CheckReport,
  options: ReportOptions,
): Promise<string> {
  if (format === 'junit') return (await import('@cadastre/quality/junit')).junitOf(result);
  return format === 'json' ? `${JSON.stringify(result, null, 2)}\n` : terminalText(blocksOf(result, options));
}

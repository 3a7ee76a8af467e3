import { groupBy } from '@cadastre/core/collections';
import type { CheckReport } from './check.ts';
import { labelOf } from './checks/labels.ts';
import type { CheckResult, OwnedResult } from './checks/model.ts';

/** XML 1.0 cannot hold most control characters, even escaped. */
function escaped(text: string): string {
  return text
    .replace(/[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[&<>"\t\n\r]/g, (char) => `&#${char.charCodeAt(0)};`);
}

function counts(checks: readonly CheckResult[]): string {
  const having = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
  return `tests="${checks.length}" failures="${having('failed')}" errors="0" skipped="${having('not_evaluated')}"`;
}

function propertiesOf({ owner, version }: OwnedResult): string[] {
  const known = Object.entries({ owner, version }).flatMap(([name, value]) =>
    value ? `      <property name="${name}" value="${escaped(value)}"/>` : [],
  );
  return known.length ? ['    <properties>', ...known, '    </properties>'] : [];
}

function testCase(check: OwnedResult): string {
  const { entity, status, severity, message, observed, threshold, samples, owner, version, cause, downstream } = check;
  const open = `    <testcase classname="${escaped(entity)}" name="${escaped(labelOf(check))}"`;
  if (status === 'passed') return `${open}/>`;
  const facts = escaped(JSON.stringify({ observed, threshold, samples, owner, version, cause, downstream }));
  const inner =
    status === 'failed'
      ? `<failure type="${severity}" message="${escaped(message)}">${facts}</failure>`
      : `<skipped message="${escaped(message)}"/>`;
  return `${open}>\n      ${inner}\n    </testcase>`;
}

/** A run as JUnit XML: a suite for each entity, with checks that were not evaluated as skipped. */
export function junitOf({ checks, checkedAt }: CheckReport): string {
  const suites = [...groupBy(checks, ({ entity }) => entity)].flatMap(([entity, own]) => [
    `  <testsuite name="${escaped(entity)}" ${counts(own)} timestamp="${checkedAt.slice(0, 19)}">`,
    ...propertiesOf(own[0]),
    ...own.map(testCase),
    '  </testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="cadastre" ${counts(checks)}>`,
    ...suites,
    '</testsuites>\n',
  ].join('\n');
}

import type { Catalog } from '@cadastre/catalog/catalog';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { groupBy } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import type { CheckReport } from '@cadastre/quality/check';
import { labelOf } from '@cadastre/quality/checks/labels';
import type { CheckResult } from '@cadastre/quality/checks/model';
import { AUDIENCE, datasetsUnder } from './datasets.ts';
import { type Emitter, failureText } from './emitter.ts';
import { type Dataset, facet } from './events.ts';

/** Receivers limit the size of a request, commonly to a megabyte. */
const EVENT_CHARACTERS = 500_000;

/** It has no message and no samples, which may quote values. */
function assertionOf(check: CheckResult): object {
  const { kind, column, status, severity, threshold, observed } = check;
  return {
    assertion: kind,
    name: labelOf(check),
    column: column ?? undefined,
    success: status === 'passed',
    severity: severity === 'critical' ? 'error' : 'warn',
    expected: threshold?.toString(),
    actual: observed?.toString(),
  };
}

/** An assertion is true or false, so a check that was not evaluated is left out. */
function inputsOf({ checks }: CheckReport, policy: PrivacyPolicy): Dataset[] {
  const datasetOf = datasetsUnder(policy);
  const evaluated = checks.filter(({ status }) => status !== 'not_evaluated');
  return [...groupBy(evaluated, ({ entity }) => entity)].flatMap(([entity, own]) => {
    const dataset = datasetOf(policy.contracts.target(entity));
    const assertions = own.map((check) => assertionOf(policy.check(check)));
    const dataQualityAssertions = facet('DataQualityAssertionsDatasetFacet', { assertions });
    return dataset ? { ...dataset, inputFacets: { dataQualityAssertions } } : [];
  });
}

function failureOf({ ok, checks, summary }: CheckReport): string | undefined {
  if (ok && !checks.some(({ reason }) => reason === 'unreachable')) return undefined;
  return `${count(summary.failed, 'check')} failed, and ${summary.not_evaluated} could not be evaluated.`;
}

/** Does the work of `check` as a run of the job `check`, whose inputs are the tables with their results. */
export async function reportCheck(
  emitter: Emitter,
  catalog: Catalog,
  work: () => Promise<CheckReport>,
): Promise<CheckReport> {
  const run = await emitter.start('check');
  const report = await work().catch(async (error) => {
    await run('FAIL', { error: failureText('check', error) });
    throw error;
  });
  await emitter.finish(async () => {
    // The events of a run add up, so a large one is told in parts.
    let [inputs, size]: [Dataset[], number] = [[], 0];
    for (const input of inputsOf(report, await PrivacyPolicy.now(catalog, AUDIENCE))) {
      const own = JSON.stringify(input).length;
      if (size > 0 && size + own > EVENT_CHARACTERS) {
        await run('RUNNING', { inputs });
        [inputs, size] = [[], 0];
      }
      inputs.push(input);
      size += own;
    }
    const error = failureOf(report);
    await run(error ? 'FAIL' : 'COMPLETE', { inputs, error });
  });
  return report;
}

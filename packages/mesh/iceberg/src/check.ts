import type { Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { WithheldError } from '@cadastre/catalog/privacy/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { surveyedLayouts } from './file-fields.ts';
import { named, refuseByEntries } from './names.ts';
import { mayPassThrough } from './pass-through.ts';
import { planTable, refuseDeletes } from './plan.ts';
import { InexpressibleError } from './refusal.ts';

/** Why an asset is not served, as far as the catalog shows without a look at storage. */
export async function whyNotServed(entry: Entry, policy: PrivacyPolicy): Promise<string | undefined> {
  const { name } = entry;
  if (mayPassThrough(entry, policy)) return undefined;
  try {
    refuseByEntries({ name, entries: [entry], asset: entry }, policy);
    if (entry.refused) throw new InexpressibleError('it cannot be read');
    const survey = policy.contracts.catalog.surveyOf(entry);
    refuseDeletes(await fileIndexOf(survey).all());
    // What a Delta or Iceberg table's files have is only in their footers.
    const members = [{ root: '', survey, layouts: survey.mapping ? [] : await surveyedLayouts(survey) }];
    const current = { columns: survey.columns, members };
    planTable({ name, current, others: [], withholds: () => false, describe: () => undefined });
    return undefined;
  } catch (error) {
    if (!(error instanceof InexpressibleError || error instanceof WithheldError)) throw error;
    const { message } = named(name, error) as Error;
    return error instanceof WithheldError ? message : policy.text(message);
  }
}

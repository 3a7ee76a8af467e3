import type { Catalog } from '@cadastre/catalog/catalog';
import { drift as compare, type DriftReport } from '@cadastre/catalog/drift/drift';
import { joinPages } from '@cadastre/catalog/drift/summary';
import { refuseUnbuilt } from '@cadastre/catalog/products/findings';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';
import { pagesFromServer } from '../remote/requests.ts';
import { renewMetadata } from './derived.ts';

/** In pages of the usual size, so that each stays within the server's limit on time. */
async function driftOnServer(context: Context, asset: readonly string[]): Promise<DriftReport> {
  return joinPages(await pagesFromServer<DriftReport>(context, 'drift', { asset }));
}

const surveysIn = ({ entries }: Catalog): string => JSON.stringify(entries.map(({ name, survey }) => [name, survey]));

/** If a writer replaces entries meanwhile, the comparison is made once more, so that it speaks of those. */
async function driftHere(context: Context, assets: readonly string[], mayRepeat = true): Promise<DriftReport> {
  const catalog = await context.catalog();
  refuseUnbuilt(catalog, { needsLakes: true });
  const entries = assets.length ? [...new Set(assets.map((name) => catalog.require(name)))] : undefined;
  const comparing = compare(catalog, { entries, warn: context.warn });
  await Promise.allSettled([comparing]);
  const isOvertaken = mayRepeat && surveysIn(await context.catalog()) !== surveysIn(catalog);
  return isOvertaken ? driftHere(context, assets, false) : comparing;
}

export async function drift(context: Context, assets: readonly string[] = []): Promise<DriftReport> {
  if (context.server) return driftOnServer(context, assets);
  const report = await driftHere(context, assets);
  context.warnUnrecorded('The outcome is not recorded');
  await renewMetadata(context);
  return (await reportPolicy(context)).drift(report);
}

import { diagnosticText } from '@cadastre/catalog/contracts/entity-files';
import { drift } from '@cadastre/catalog/drift/drift';
import { build as aggregate, type UpdateReport } from '@cadastre/catalog/scan/update';
import { sum } from '@cadastre/core/collections';
import { buildMetadata, type MetadataReport, refuseBadInput } from '@cadastre/quality/metadata';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';

export interface BuildOptions {
  /** A PostgreSQL database that also gets `_metadata`. */
  readonly metadataTo?: string;
}

export interface Built extends UpdateReport {
  readonly files: number;
  readonly rows: number;
  readonly metadata: MetadataReport;
}

export async function build(context: Context, { metadataTo }: BuildOptions = {}): Promise<Built> {
  const { warn } = context;
  const target = { postgres: metadataTo };
  await refuseBadInput(await context.catalog(), target);
  const report = await aggregate(context.workspaceToChange());
  const catalog = await context.catalog();
  const { entries } = catalog;
  const policy = await reportPolicy(context, catalog);
  // A manifest is what its package says. Whether the files agree is seen here, and not left for a later query.
  const compared = await drift(catalog, { entries: entries.filter(({ origin }) => origin.kind === 'package'), warn });
  // A package with a fault is in the report already.
  const isNews = ({ asset }: { asset: string }): boolean => !catalog.require(asset).packageFault;
  const [stale, unchecked] = [compared.stale.filter(isNews), compared.unchecked.filter(isNews)];
  for (const { asset, degree } of stale)
    warn(`The files of ${asset} differ from its manifest (${degree}). Publish it again.`);
  const unreadable = unchecked.filter(({ refused }) => refused).map(({ asset, reason }) => ({ asset, reason }));
  for (const { asset, reason } of unchecked.flatMap((one) => (one.refused ? [] : policy.reason(one))))
    warn(`The files of ${asset} could not be checked: ${reason}.`);
  if (entries.length === 0)
    warn('No manifest was found. Run "cadastre publish", and check "packages" in cadastre.yaml.');

  const metadata = await buildMetadata(context.workspace(), target);
  for (const problem of metadata.dangling) warn(diagnosticText(problem));
  return {
    ...policy.change({ ...report, refused: [...report.refused, ...unreadable] }),
    files: sum(entries, ({ files }) => files),
    rows: sum(entries, ({ rows }) => rows),
    metadata,
  };
}

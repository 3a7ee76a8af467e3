import * as catalog from '@cadastre/catalog/repartition/repartition';
import { type EngineSync, renewMetadata, syncEngineIfUsed } from '../catalog/derived.ts';
import type { Context } from '../context.ts';

export interface RepartitionOptions extends Omit<catalog.RepartitionOptions, 'onProgress'> {
  /** Columns, or terms such as `month(placed_at)`. An empty key means no partitions. By default the key stays. */
  readonly key?: readonly string[];
}

export type Repartitioned = catalog.Repartition & EngineSync;

export async function repartition(
  context: Context,
  asset: string,
  { key, apply, to, orderBy, rowGroupRows, fileRows, bloomFilters }: RepartitionOptions = {},
): Promise<Repartitioned> {
  const layout = { orderBy, rowGroupRows, fileRows, bloomFilters };
  const options = { ...layout, apply, to: context.path(to), onProgress: context.step };
  const report = await catalog.repartition(
    apply ? context.workspaceToChange() : context.workspace(),
    asset,
    key,
    options,
  );
  report.warnings.forEach(context.warn);
  if (report.applied) await renewMetadata(context);
  return { ...report, ...(report.applied ? await syncEngineIfUsed(context) : { engineErrors: [] }) };
}

import type { Advice } from '@cadastre/advisor/advice/result';
import { type AdviceOptions, advise as search } from '@cadastre/advisor/advise';
import * as mesh from '@cadastre/advisor/advise-all';
import { type Calibration, calibrate as timeStorage } from '@cadastre/advisor/calibrate';
import { at } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { layoutIn } from '@cadastre/cost/layout';
import { saveCalibration } from '@cadastre/workspace/constant';
import type { Context } from '../context.ts';
import { type Repartitioned, repartition } from './repartition.ts';

export interface AdviseOptions extends Omit<AdviceOptions, 'onProgress' | 'sampleRows'> {
  /** Write the advised layout of an asset and switch the catalog to it, as `repartition` does. */
  readonly apply?: boolean;
  /** Where `apply` writes; by default beside the old files. */
  readonly to?: string;
}

export interface Advised extends Advice {
  /** False also for a product and for a Delta or Iceberg table, whose store has the lines or statements to use. */
  readonly applied: boolean;
  readonly rewrite?: Repartitioned;
}

export async function advise(context: Context, target?: string, options: AdviseOptions = {}): Promise<Advised> {
  const { apply, to } = options;
  if (to !== undefined && !apply) throw new InputError('--to is where --apply writes. Add --apply.');
  if (apply) {
    context.workspaceToChange();
    if (target === undefined || /\.(ya?ml|json)$/i.test(target))
      throw new InputError('--apply rewrites one asset. Give its name in place of the scenario.');
    (await context.catalog()).require(target);
  }
  const paths = { workload: context.path(options.workload), scratch: context.path(options.scratch) };
  const advice = await search(target, { ...options, ...paths, onProgress: context.step }, context.folder);
  advice.warnings.forEach(context.warn);
  const store = at(advice.stores, 0);
  if (!apply || store.verdict === 'keep' || store.product || store.engine) return { ...advice, applied: false };
  const rewrite = await repartition(context, advice.subject, { ...layoutIn(store), apply, to });
  return { ...advice, applied: rewrite.applied, rewrite };
}

export type AdviseAllOptions = mesh.AdviseAllOptions;

export async function adviseAll(context: Context, options: AdviseAllOptions = {}): Promise<mesh.MeshAdvice> {
  const { constant, model, maxFiles } = options;
  const given = { constant, model, maxFiles, workload: context.path(options.workload) };
  const advice = await mesh.adviseAll(await context.catalog(), given);
  advice.warnings.forEach(context.warn);
  return advice;
}

export interface CalibrateOptions {
  /** Keep the constant in `cadastre.yaml`. */
  readonly save?: boolean;
}

export interface Calibrated extends Calibration {
  readonly saved: boolean;
}

export async function calibrate(
  context: Context,
  target?: string,
  options: CalibrateOptions = {},
): Promise<Calibrated> {
  const workspace = options.save ? context.workspaceToChange() : undefined;
  const calibration = await timeStorage(target, context.folder);
  const { constant, low, high, storage } = calibration;
  const on = new Date().toISOString().slice(0, 10);
  if (workspace) await saveCalibration(workspace, { constant, low, high, storage, on });
  return { ...calibration, saved: workspace !== undefined };
}

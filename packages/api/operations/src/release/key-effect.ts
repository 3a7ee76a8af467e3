import { evaluate, type Figures } from '@cadastre/advisor/evaluate';
import { openScenario, pricingOf } from '@cadastre/advisor/measure';
import { type Model, modelOf } from '@cadastre/advisor/model';
import type { Manifest } from '@cadastre/contract/manifest';
import { CadastreError } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { Constant } from '@cadastre/cost/price';
import { keyOf } from '@cadastre/cost/prune';
import { withEngine } from '@cadastre/lake/query/engine';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';

export interface CostChange {
  readonly arrangement: string;
  /** A question, or `mix` and a mix's name. */
  readonly item: string;
  readonly before: number;
  readonly after: number;
}

/** What a new partition key does to a scenario's costs, or why that cannot be said. */
export type KeyEffect = { readonly asset: string } & (
  | (Constant & { readonly costs: readonly CostChange[] })
  | { readonly unpriced: string }
);

/** The arrangements that have the asset as a store, with that store laid out as a manifest has it. */
async function withLayout(model: Model, asset: string, { survey }: Manifest): Promise<Model> {
  const layout = { key: keyOf(survey), files: await fileIndexOf(survey).all(), width: survey.columns.length };
  const arrangements = model.arrangements
    .filter(({ stores }) => stores.some((store) => store.asset === asset))
    .map((one) => ({
      ...one,
      stores: one.stores.map((store) => (store.asset === asset ? { ...store, ...layout } : store)),
    }));
  return { ...model, arrangements };
}

function costsIn({ arrangements }: Figures): { arrangement: string; item: string; cost: number }[] {
  return Object.entries(arrangements).flatMap(([arrangement, { costs, mixes }]) => [
    ...Object.entries(costs).map(([item, cost]) => ({ arrangement, item, cost })),
    ...Object.entries(mixes).map(([mix, { cost }]) => ({ arrangement, item: `mix ${mix}`, cost })),
  ]);
}

/** Prices a scenario, by default the workspace's own, with each of two versions of an asset. */
export async function keyEffect(
  before: Manifest,
  after: Manifest,
  workspace?: Workspace,
  scenario?: string,
): Promise<KeyEffect> {
  const { name: asset } = after;
  if (scenario === undefined && !(workspace && readConfig(workspace).scenario)) {
    return { asset, unpriced: 'there is no scenario. Give one with --scenario' };
  }
  try {
    const document = await openScenario(scenario, workspace);
    const model = await withEngine((engine) => modelOf(document, engine));
    const pricing = pricingOf(document);
    const costsWith = async (version: Manifest) => costsIn(evaluate(await withLayout(model, asset, version), pricing));
    const [old, now] = [await costsWith(before), await costsWith(after)];
    if (now.length === 0) return { asset, unpriced: 'no arrangement of the scenario has it among its assets' };
    const costs = now.map(({ cost, ...what }, i) => ({ ...what, before: old[i]?.cost ?? 0, after: cost }));
    const { fileConstant, constantBasis, constantOrigin } = pricing;
    return { asset, fileConstant, constantBasis, constantOrigin, costs };
  } catch (error) {
    // The comparison itself is still valid, even if the change has broken the workspace's own scenario.
    if (scenario !== undefined || !(error instanceof CadastreError)) throw error;
    return { asset, unpriced: `the scenario cannot be evaluated: ${error.message.split('\n')[0]}` };
  }
}

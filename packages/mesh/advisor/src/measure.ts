import { DEGREES, type Degree } from '@cadastre/catalog/drift/degree';
import { type DriftReport, drift } from '@cadastre/catalog/drift/drift';
import { isUnmeasured } from '@cadastre/catalog/entry';
import { namesOf } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { withEngine } from '@cadastre/lake/query/engine';
import type { EngineName } from '@cadastre/lake/query/row-source';
import { chosenEngine, trinoRouter } from '@cadastre/trino/choose';
import { readConfig } from '@cadastre/workspace/config';
import { assumed, constantOf } from '@cadastre/workspace/constant';
import { CONFIG_FILE, type Workspace } from '@cadastre/workspace/workspace';
import { ScenarioDocument } from './document.ts';
import { evaluate, type Figures, type Pricing } from './evaluate.ts';
import { modelOf } from './model.ts';
import { type SearchStudy, searchStudy } from './search-study.ts';

/** Counting groups needs little, and whatever needs more spills to disk. */
const MEMORY_LIMIT = '512MB';

/** How many of the workspace's entries are stale at this moment. */
export interface Staleness {
  readonly entries: number;
  readonly stale: Readonly<Record<Degree, number>>;
  readonly unchecked: number;
  /** Products that were made from an input which has changed since. */
  readonly behind: DriftReport['behind'];
  /** Products that declare no question that their key was chosen for. */
  readonly unmeasured: readonly string[];
}

export interface Measurement extends Figures {
  readonly search?: SearchStudy;
  /** Left out where there is no workspace. */
  readonly workspace?: Staleness;
  readonly warnings: readonly string[];
}

/** The scenario in a file, or else the one that the workspace names. */
export async function openScenario(
  file: string | undefined,
  workspace: Workspace | undefined,
): Promise<ScenarioDocument> {
  if (file !== undefined) return ScenarioDocument.open(file, workspace);
  const own = workspace && readConfig(workspace).scenario;
  if (!workspace || own === undefined) {
    throw new InputError(`Give a scenario file, or name one as "scenario" in ${CONFIG_FILE}.`);
  }
  return ScenarioDocument.open(workspace.absolute(own), workspace);
}

export function pricingOf({ scenario, workspace }: ScenarioDocument): Pricing {
  const constant =
    scenario.fileConstant === undefined ? constantOf(workspace) : assumed(scenario.fileConstant, 'set in the scenario');
  const sweep = scenario.sweep ?? [0.5, 1, 2, 4].map((factor) => Math.round(constant.fileConstant * factor));
  return { ...constant, sweep: [...new Set(sweep)], format: scenario.format, labels: scenario.labels };
}

async function stalenessOf(document: ScenarioDocument): Promise<Staleness> {
  const { entries, stale, unchecked, behind } = await drift(document.catalog([]), { record: false });
  const counts = DEGREES.map((degree) => [degree, stale.filter((one) => one.degree === degree).length]);
  const unmeasured = namesOf(document.catalog([]).entries.filter(isUnmeasured));
  return { entries, stale: Object.fromEntries(counts), unchecked: unchecked.length, behind, unmeasured };
}

/** A mistyped value matches no file, and so makes an arrangement look free. These quote nothing from the rows. */
export function unmatchedWarnings({ arrangements }: Figures): string[] {
  return Object.entries(arrangements).flatMap(([arrangement, { questions }]) =>
    Object.entries(questions)
      .filter(([, { files }]) => files === 0)
      .map(([name]) => `The question ${name} touches no file of ${arrangement}. Check the values in its where.`),
  );
}

/** Evaluates a scenario on the real files. Without a file, it is the workspace's own. */
export async function measure(
  file: string | undefined,
  workspace: Workspace | undefined,
  options: { readonly engine?: EngineName } = {},
): Promise<Measurement> {
  const document = await openScenario(file, workspace);
  const { search } = document.scenario;
  return withEngine(
    async (engine) => {
      const isOnTrino = chosenEngine(document.workspace, options.engine) === 'trino';
      const route = isOnTrino
        ? await trinoRouter(document.catalog([]), engine, (text) => document.warnings.add(text))
        : undefined;
      const figures = evaluate(await modelOf(document, engine, undefined, route), pricingOf(document));
      for (const warning of unmatchedWarnings(figures)) document.warnings.add(warning);
      return {
        ...figures,
        search: search && (await searchStudy(document, search, engine)),
        workspace: document.workspace && (await stalenessOf(document)),
        warnings: [...document.warnings],
      };
    },
    { memoryLimit: MEMORY_LIMIT },
  );
}

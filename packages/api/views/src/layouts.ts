import { advise } from '@cadastre/advisor/advise';
import { type Arrangement, arrangementOf } from '@cadastre/advisor/arrangements';
import { evaluate, type StoreFigures } from '@cadastre/advisor/evaluate';
import { fingerprintOf } from '@cadastre/advisor/fingerprint';
import { openScenario, pricingOf } from '@cadastre/advisor/measure';
import { modelOf } from '@cadastre/advisor/model';
import { at, distinct, sum } from '@cadastre/core/collections';
import { CadastreError, InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { totalWork } from '@cadastre/cost/price';
import { withEngine } from '@cadastre/lake/query/engine';
import { UnreadableError } from '@cadastre/storage/storage';
import type { Workspace } from '@cadastre/workspace/workspace';
import { shownMessage, shownWarnings, withholdsIn } from './measurement.ts';
import type { Decider, KeyLayout, Layouts } from './schemas/measure.ts';
import type { Snapshot } from './snapshot.ts';

const KEYS_FOR_EACH_STORE = 8;

type Key = readonly string[];

const idOf = (key: Key): string => JSON.stringify(key.map(fold).sort());

/** The keys that advice ranks best for any store under any mix, and those that are cheapest at other file constants. */
async function candidateKeys(workspace: Workspace, arrangement: string, mixes: readonly string[]): Promise<Key[]> {
  const keys: Key[] = [];
  for (const mix of mixes) {
    const { stores, standard } = await advise(
      undefined,
      { arrangement, mix, top: KEYS_FOR_EACH_STORE },
      workspace.root,
    );
    keys.push(standard.key);
    for (const { candidates, holds } of stores) {
      keys.push(...candidates.map(({ key }) => key), holds.below ?? [], holds.above ?? []);
    }
  }
  return keys;
}

/** Stores that share one key, as one layout. */
function layoutOf(stores: readonly StoreFigures[], questions: readonly string[]): KeyLayout {
  return {
    key: stores[0]?.key ?? [],
    files: sum(stores, ({ files }) => files),
    work: questions.map((name) => totalWork(stores.flatMap((store) => store.questions[name] ?? []))),
  };
}

/** Equal for as long as `layoutsOf` would give the same figures. A scenario that cannot be listed equals nothing. */
export async function layoutsFingerprint({ catalog }: Snapshot): Promise<string | symbol> {
  return fingerprintOf(await openScenario(undefined, catalog.workspace)).catch((error) => {
    // Measuring meets the same fault, and explains it better.
    if (error instanceof CadastreError || error instanceof UnreadableError) return Symbol();
    throw error;
  });
}

/**
 * What each question reads under the present keys and under others. From that a browser prices any choice of keys at
 * any file constant, without asking again.
 */
export async function layoutsOf(snapshot: Snapshot): Promise<Layouts> {
  const { workspace } = snapshot.catalog;
  const measuredAt = new Date().toISOString();
  const document = await openScenario(undefined, workspace);
  const pricing = pricingOf(document);
  return withEngine(async (engine) => {
    const model = await modelOf(document, engine);
    const questions = [...model.questions.keys()];
    const mixes = [...model.mixes].map(([name, mix]) => ({
      name,
      times: questions.map((question) => (Object.hasOwn(mix, question) ? (mix[question] ?? 0) : 0)),
    }));
    const asked = mixes.filter(({ times }) => times.some(Boolean)).map(({ name }) => name);
    const figuresOf = (one: Arrangement) =>
      at(Object.values(evaluate({ ...model, arrangements: [one] }, pricing).arrangements), 0);

    const arrangements: Layouts['arrangements'][number][] = [];
    for (const arrangement of model.arrangements) {
      const { name, splitBy, isFree } = arrangement;
      const { decidingParties, layoutsTouched, addresses, stores } = figuresOf(arrangement);
      const shape = { name, decidingParties, layoutsTouched, addresses };
      const keys = await candidateKeys(workspace, name, asked).catch((error) => {
        if (error instanceof InputError) return error;
        throw error;
      });
      if (keys instanceof InputError) {
        const whole = { name: 'all', label: null, asset: null, present: layoutOf(stores, questions), others: [] };
        const notAdvised = shownMessage(snapshot, keys.message, 'advise');
        arrangements.push({ ...shape, deciders: [whole], notAdvised });
        continue;
      }
      const tried: (readonly StoreFigures[])[] = [];
      for (const key of distinct(keys, idOf)) {
        const spec = { splitBy: splitBy?.name, key: [...key] };
        tried.push(figuresOf(await arrangementOf(document, model.rows, name, spec)).stores);
      }
      const isWithheld = splitBy !== undefined && withholdsIn(snapshot, document.scenario, splitBy.name);
      const deciderOf = (own: readonly StoreFigures[], store?: StoreFigures, place = 0): Decider => {
        const present = layoutOf(own, questions);
        const others = tried.map((all) =>
          layoutOf(store ? all.filter((one) => one.name === store.name) : all, questions),
        );
        return {
          name: !store ? 'all' : isWithheld ? `store ${place + 1}` : store.name,
          label: (!isWithheld && store?.label) || null,
          asset: store?.asset ?? null,
          present,
          others: others.filter(
            ({ key, files }) => files > 0 && (idOf(key) !== idOf(present.key) || files !== present.files),
          ),
        };
      };
      const deciders = isFree ? stores.map((store, i) => deciderOf([store], store, i)) : [deciderOf(stores)];
      arrangements.push({ ...shape, deciders, notAdvised: null });
    }
    const { fileConstant, constantBasis, constantOrigin, sweep } = pricing;
    const warnings = shownWarnings(snapshot, [...document.warnings], evaluate(model, pricing));
    return {
      measuredAt,
      fileConstant,
      constantBasis,
      constantOrigin,
      sweep,
      rows: model.rows.count,
      questions,
      mixes,
      arrangements,
      warnings,
    };
  });
}

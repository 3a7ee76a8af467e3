import { priceOf, repeated, totalWork, type Work } from '@cadastre/cost/price';
import type { Decider, KeyLayout, Layouts } from '@cadastre/views/schemas/measure';

export interface PricingTerms {
  readonly constant: number;
  /** How often each question is asked. */
  readonly times: readonly number[];
}

function workOf({ work }: KeyLayout, { times }: PricingTerms): Work {
  return totalWork(work.map((one, i) => repeated(one, times[i] ?? 0)));
}

export function costOf(layout: KeyLayout, terms: PricingTerms): number {
  return priceOf(workOf(layout, terms), terms.constant).cost;
}

/** On a tie the present layout stays, and otherwise the one with fewer files is chosen. */
function advised({ present, others }: Decider, terms: PricingTerms): KeyLayout {
  const [best] = others.toSorted((a, b) => costOf(a, terms) - costOf(b, terms) || a.files - b.files);
  return best && costOf(best, terms) < costOf(present, terms) ? best : present;
}

/** Names a choice of key in the URL. */
export function choiceText(arrangement: string, decider: Decider, { key }: KeyLayout): string {
  return JSON.stringify([arrangement, decider.name, ...key]);
}

export type PricedArrangement = ReturnType<typeof priceArrangements>[number];

/** Each arrangement with some of its keys changed. */
export function priceArrangements({ arrangements }: Layouts, choices: readonly string[], terms: PricingTerms) {
  const wanted = new Set(choices);
  return arrangements.map((arrangement, place) => {
    const deciders = arrangement.deciders.map((decider) => ({
      ...decider,
      chosen:
        decider.others.find((other) => wanted.has(choiceText(arrangement.name, decider, other))) ?? decider.present,
      advised: advised(decider, terms),
    }));
    const priced = (which: 'chosen' | 'present' | 'advised') =>
      priceOf(totalWork(deciders.map((decider) => workOf(decider[which], terms))), terms.constant);
    return {
      ...arrangement,
      place,
      deciders,
      price: priced('chosen'),
      present: priced('present'),
      advised: priced('advised'),
    };
  });
}

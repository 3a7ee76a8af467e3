import { at, sum } from '@cadastre/core/collections';
import type { Scalar } from '@cadastre/core/json';
import { count, grouped } from '@cadastre/core/text';
import type { FilterCall } from './plan.ts';
import { pythonRandom } from './twister.ts';

interface Identified {
  readonly fid: string;
}

type Values = readonly (Scalar | undefined)[];

interface BuiltIn {
  readonly usage: string;
  /** Without names, it takes a number for each input. With them, it takes one input. */
  readonly names?: readonly string[];
  accepts(values: Values): boolean;
  run<F extends Identified>(inputs: readonly AsyncIterable<F>[], values: Values): AsyncIterable<F>;
}

const MOST_WINDOW = 1_000_000;

const isWhole = (value: unknown, least: number, most: number): boolean =>
  Number.isInteger(value) && Number(value) >= least && Number(value) <= most;

function adler32(text: string): number {
  let [low, high] = [1, 0];
  for (const byte of new TextEncoder().encode(text)) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return high * 65_536 + low;
}

const byRemainder = (name: string, numberOf: (file: Identified, place: number) => number): BuiltIn => ({
  usage: `${name}(modulo, remainder), with two whole numbers and the remainder below the modulo`,
  names: ['modulo', 'remainder'],
  accepts: ([modulo, remainder]) => isWhole(modulo, 1, Infinity) && isWhole(remainder, 0, Number(modulo) - 1),
  async *run(inputs, [modulo, remainder]) {
    let place = 0;
    for await (const file of at(inputs, 0)) if (numberOf(file, place++) % Number(modulo) === remainder) yield file;
  },
});

const sample: BuiltIn = {
  usage: 'sample(fraction), with a number from 0 to 1',
  names: ['fraction'],
  accepts: ([fraction]) => typeof fraction === 'number' && fraction >= 0,
  // The sum is rounded as MetaCat's is, so that the picks are the same.
  async *run(inputs, [fraction]) {
    let total = 0;
    for await (const file of at(inputs, 0)) {
      total += Number(fraction);
      if (total < 1) continue;
      total -= 1;
      yield file;
    }
  },
};

const limit: BuiltIn = {
  usage: 'limit(limit), with a whole number',
  names: ['limit'],
  accepts: ([most]) => isWhole(most, 0, Infinity),
  async *run(inputs, [most]) {
    let left = Number(most);
    for await (const file of at(inputs, 0)) {
      if (left-- <= 0) return;
      yield file;
    }
  },
};

const randomize: BuiltIn = {
  usage: `randomize(seed = 1, window = 1000), with whole numbers and a window of up to ${grouped(MOST_WINDOW)}`,
  names: ['seed', 'window'],
  accepts: ([seed = 0, window = 1]) =>
    (typeof seed === 'bigint' || Number.isInteger(seed)) && isWhole(window, 1, MOST_WINDOW),
  async *run<F>(
    inputs: readonly AsyncIterable<F>[],
    [seed = Math.floor(Math.random() * 2 ** 53), window = 1000]: Values,
  ) {
    const below = pythonRandom(BigInt(seed));
    const slots = new Array<F | undefined>(Number(window));
    for await (const file of at(inputs, 0)) {
      const slot = below(slots.length);
      const before = slots[slot];
      if (before) yield before;
      slots[slot] = file;
    }
    for (const file of slots) if (file) yield file;
  },
};

const mix: BuiltIn = {
  usage: 'mix(1, 2)(first, second), with a weight for each input',
  accepts: (weights) => weights.every((weight) => typeof weight === 'number' && weight >= 0) && weights.some(Boolean),
  async *run(inputs, weights) {
    const total = sum(weights, Number);
    // Weights that sum to 1 but for rounding are left as they are, so that they give MetaCat's order.
    const scale = Math.abs(total - 1) < 1e-9 ? 1 : total;
    const lanes = inputs.map((input, i) => ({
      files: input[Symbol.asyncIterator](),
      weight: Number(weights[i]) / scale,
      score: 0,
    }));
    const seen = new Set<string>();
    try {
      for (;;) {
        for (const lane of lanes) lane.score += lane.weight;
        const winner = lanes
          .filter(({ weight }) => weight)
          .reduce((best, lane) => (lane.score >= best.score ? lane : best));
        const top = winner.score;
        for (const lane of lanes) lane.score -= top;
        winner.score = -1;
        let next = await winner.files.next();
        while (!next.done && seen.has(next.value.fid)) next = await winner.files.next();
        if (next.done) return;
        seen.add(next.value.fid);
        yield next.value;
      }
    } finally {
      for (const { files } of lanes) await files.return?.();
    }
  },
};

const stride = byRemainder('stride', (_, place) => place);
const hash = byRemainder('hash', ({ fid }) => adler32(fid));

const BUILT_IN = new Map(
  Object.entries({ sample, stride, every_nth: stride, hash, randomize, mix, random_mix: mix, limit }),
);

export const FILTER_NAMES: readonly string[] = [...BUILT_IN.keys()];

function valuesOf({ names }: BuiltIn, { args, named }: FilterCall): Values {
  return names ? names.map((name, i) => args[i] ?? named[name]) : args;
}

/** A call of a built-in filter, with a seed if it needs one and has none. */
export function seeded(call: FilterCall, nextSeed?: () => number): FilterCall {
  const needsSeed = call.name === 'randomize' && valuesOf(randomize, call)[0] === undefined;
  return needsSeed && nextSeed ? { ...call, named: { ...call.named, seed: nextSeed() } } : call;
}

/** What is wrong with a call of a built-in filter. */
export function builtInProblem(call: FilterCall, inputs: number): string | undefined {
  const filter = BUILT_IN.get(call.name) as BuiltIn;
  const { names, usage } = filter;
  const expected = names ? 1 : call.args.length;
  const isKnown = Object.keys(call.named).every((name) => names?.includes(name, call.args.length));
  if (!isKnown || call.args.length > (names?.length ?? Infinity) || !filter.accepts(valuesOf(filter, call))) {
    return `These arguments do not fit. Write ${usage}.`;
  }
  return inputs === expected ? undefined : `This needs ${count(expected, 'input')}, not ${inputs}. Write ${usage}.`;
}

export function runBuiltIn<F extends Identified>(
  call: FilterCall,
  inputs: readonly AsyncIterable<F>[],
): AsyncIterable<F> {
  const filter = BUILT_IN.get(call.name) as BuiltIn;
  return filter.run(inputs, valuesOf(filter, call));
}

import { PERIODS, REGION_CODES, type Region, type SubscriberType, TYPES } from './network.ts';

const SEED = 20260218;
const SUBSCRIBERS = 200;

export interface Subscriber {
  readonly subscriber: string;
  readonly region: Region;
  readonly type: SubscriberType;
  readonly startingIndex: number;
}

export interface Reading {
  readonly subscriber: string;
  readonly period: string;
  readonly region: Region;
  readonly type: SubscriberType;
  /** What the meter showed at the end of the period. */
  readonly index: number;
  readonly unit: string;
}

/** Draws whole numbers below a bound. The seed is scrambled first, because neighbouring seeds would start alike. */
function stream(seed: number): (bound: number) => number {
  const a = Math.imul(seed ^ (seed >>> 16), 2246822507);
  const b = Math.imul(a ^ (a >>> 13), 3266489909);
  let state = b ^ (b >>> 16);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((bound * state) / 2 ** 32);
  };
}

export function subscribers(): Subscriber[] {
  return Array.from({ length: SUBSCRIBERS }, (_, i) => {
    const draw = stream(SEED + 37 * i);
    return {
      subscriber: `A${String(i + 1).padStart(3, '0')}`,
      region: REGION_CODES[draw(REGION_CODES.length)] as Region,
      type: TYPES[draw(TYPES.length)] as SubscriberType,
      startingIndex: 10000 + draw(60000),
    };
  });
}

/** Every subscriber's meter, read once in each period. */
export function readings(): Reading[] {
  return subscribers().flatMap(({ subscriber, region, type, startingIndex }, i) => {
    let index = startingIndex;
    return PERIODS.map((period, p) => {
      index += 4 + stream(SEED + 101 * i + 7 * p)(46);
      return { subscriber, period, region, type, index, unit: 'm3' };
    });
  });
}

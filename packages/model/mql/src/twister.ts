const SIZE = 624;

/** Whole numbers below a bound, the same as Python's `random.Random(seed).randrange` gives. */
export function pythonRandom(seed: bigint): (bound: number) => number {
  const key: number[] = [];
  for (let rest = seed < 0n ? -seed : seed; rest > 0n || !key.length; rest >>= 32n)
    key.push(Number(rest & 0xffffffffn));

  const state = new Uint32Array(SIZE);
  const word = (i: number): number => state[i % SIZE] as number;
  const mixed = (i: number, factor: number): number => Math.imul(word(i - 1) ^ (word(i - 1) >>> 30), factor);
  state[0] = 19_650_218;
  for (let i = 1; i < SIZE; i++) state[i] = mixed(i, 1_812_433_253) + i;
  let at = 1;
  const put = (value: number): void => {
    state[at++] = value;
    if (at < SIZE) return;
    state[0] = word(SIZE - 1);
    at = 1;
  };
  for (let k = 0; k < Math.max(SIZE, key.length); k++) {
    put((word(at) ^ mixed(at, 1_664_525)) + (key[k % key.length] as number) + (k % key.length));
  }
  for (let k = 1; k < SIZE; k++) put((word(at) ^ mixed(at, 1_566_083_941)) - at);
  state[0] = 0x80000000;

  let place = 0;
  function next(): number {
    const pair = (word(place) & 0x80000000) | (word(place + 1) & 0x7fffffff);
    let value = word(place + 397) ^ (pair >>> 1) ^ (pair & 1 ? 0x9908b0df : 0);
    state[place] = value;
    place = (place + 1) % SIZE;
    value ^= value >>> 11;
    value ^= (value << 7) & 0x9d2c5680;
    value ^= (value << 15) & 0xefc60000;
    return value ^ (value >>> 18);
  }
  return (bound) => {
    for (;;) {
      const value = next() >>> Math.clz32(bound);
      if (value < bound) return value;
    }
  };
}

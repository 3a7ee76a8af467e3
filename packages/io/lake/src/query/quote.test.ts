import { expect, test } from 'vitest';
import { withEngine } from './engine.ts';
import { listLiteral } from './quote.ts';

test.each(['', "it's", null, 'a\0b', 'é,😀', '\x1e', 'a\x1eb', 'a\x1fb'])('a long list keeps the value %j', (odd) =>
  withEngine(async (engine) => {
    const values = [odd, ...Array.from({ length: 200 }, (_, i) => (i % 70 ? String(i) : null)), odd];
    expect((await engine.texts(`SELECT unnest(${listLiteral(values)})`)).flat()).toEqual(values);
  }),
);

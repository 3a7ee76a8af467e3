import { expect, test } from 'vitest';
import { subscribers } from './source.ts';

test('subscribers.csv holds the subscribers that the readings come from', async () => {
  const lines = subscribers().map((one) => `${one.subscriber},${one.region},${one.type},${one.startingIndex}\n`);
  await expect(`subscriber,region,type,starting_index\n${lines.join('')}`).toMatchFileSnapshot('../subscribers.csv');
});

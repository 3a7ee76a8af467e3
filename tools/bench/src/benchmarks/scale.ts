import { join } from 'node:path';
import { type Benchmark, medians, type Result, within } from '../harness.ts';

import { drift, partitionOf, query, scanAnew, writeLake } from '../lakes.ts';

const scale: Benchmark = async (folder) => {
  const [small, large] = [join(folder, 'small'), join(folder, 'large')];
  await writeLake(small, 10_000, partitionOf);
  await writeLake(large, 100_000, partitionOf);
  const results: Result[] = [];
  for (const [name, run] of Object.entries({ scan: scanAnew, drift, sql: query })) {
    const [ours, peer] = await medians(3, [() => run(large), () => run(small)]);
    const what = `${name}, 100,000 files against 10,000`;
    const growth = ours.megabytes / peer.megabytes;
    const sizes = { ours: `${Math.round(ours.megabytes)} MB`, peer: `${Math.round(peer.megabytes)} MB` };
    results.push(within(what, ours, peer, 12), {
      what,
      ...sizes,
      figure: `${growth.toFixed(1)}× the memory`,
      target: '≤ 12×',
      met: growth <= 12,
    });
  }
  return results;
};

export default scale;

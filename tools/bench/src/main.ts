import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { suggest } from '@cadastre/core/suggest';
import { terminalText } from '@cadastre/output/terminal';
import type { Benchmark } from './harness.ts';
import { find, lake, scale } from './lake.ts';
import { measure } from './measure.ts';

const BENCHMARKS = new Map<string, Benchmark>(Object.entries({ measure, lake, scale, find }));

const asked = process.argv.slice(2);
console.log(
  `Node ${process.version}, ${availableParallelism()} cores. Times are medians, of whole processes unless said otherwise.\n`,
);
for (const name of asked.length ? asked : BENCHMARKS.keys()) {
  const benchmark = BENCHMARKS.get(name);
  if (!benchmark) {
    console.error(`Unknown benchmark "${name}". ${suggest(name, [...BENCHMARKS.keys()])}`);
    process.exit(2);
  }
  const folder = mkdtempSync(join(tmpdir(), 'cadastre-bench-'));
  const results = await benchmark(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
  const rows = results.map(({ what, ours, peer, figure, target, met }) => [
    what,
    ours,
    peer,
    figure,
    target,
    met === undefined ? '' : met ? 'met' : 'MISSED',
  ]);
  console.log(terminalText([{ head: [name, 'Cadastre', 'Peer', 'Figure', 'Target', ''], rows }]));
}

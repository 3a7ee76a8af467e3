import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { terminalText } from '@cadastre/output/terminal';
import { readArguments } from './arguments.ts';
import type { Benchmark } from './harness.ts';

/** Each file in `benchmarks` is one, with `measure` first. */
const NAMES = readdirSync(join(import.meta.dirname, 'benchmarks'))
  .map((file) => file.replace(/\.ts$/, ''))
  .sort((a, b) => Number(b === 'measure') - Number(a === 'measure'));

const { asked, keep, options } = readArguments(NAMES);
console.log(
  `Node ${process.version}, ${availableParallelism()} cores. Times are medians, of whole processes unless said otherwise.\n`,
);
for (const name of asked.length ? asked : NAMES) {
  const benchmark: Benchmark = (await import(`./benchmarks/${name}.ts`)).default;
  const folder = keep ? resolve(keep, name) : mkdtempSync(join(tmpdir(), 'cadastre-bench-'));
  mkdirSync(folder, { recursive: true });
  const results = await benchmark(folder, options).finally(
    () => keep || rmSync(folder, { recursive: true, force: true }),
  );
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

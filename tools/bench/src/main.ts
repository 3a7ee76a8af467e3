import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { suggest } from '@cadastre/core/suggest';
import { terminalText } from '@cadastre/output/terminal';
import type { Benchmark } from './harness.ts';

/** Each file in `benchmarks` is one, with `measure` first. */
const NAMES = readdirSync(join(import.meta.dirname, 'benchmarks'))
  .map((file) => file.replace(/\.ts$/, ''))
  .sort((a, b) => Number(b === 'measure') - Number(a === 'measure'));

const asked = process.argv.slice(2);
console.log(
  `Node ${process.version}, ${availableParallelism()} cores. Times are medians, of whole processes unless said otherwise.\n`,
);
for (const name of asked.length ? asked : NAMES) {
  if (!NAMES.includes(name)) {
    console.error(`Unknown benchmark "${name}". ${suggest(name, NAMES)}`);
    process.exit(2);
  }
  const benchmark: Benchmark = (await import(`./benchmarks/${name}.ts`)).default;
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

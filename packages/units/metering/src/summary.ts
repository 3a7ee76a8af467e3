// What `npm start` ends with. Every figure is asked of the command, in the workspace that this is run in.
import { execFileSync } from 'node:child_process';

const BIN = 'bin/cadastre.js';

interface Asset {
  readonly package: { readonly name: string } | null;
  readonly files: number;
}

interface Measurement {
  readonly rows: number;
  readonly fileConstant: number;
  readonly arrangements: Record<string, { readonly files: number; readonly costs: Record<string, number> }>;
  readonly search: {
    readonly fresh: {
      readonly tasks: readonly unknown[];
      readonly withoutCatalog: number;
      readonly withCatalog: number;
    };
  };
}

const NEXT_STEPS = [
  ['serve --port 0', 'browse the catalog'],
  ['show product_bati', 'see a contract'],
  ['find region=kuzey period=2026-03', 'find who has the rows'],
  ['sql "SELECT sum(m3) FROM mesh"', 'query five products'],
  ['--help', 'see every command'],
] as const;

const ask = <T>(command: string): T =>
  JSON.parse(execFileSync(process.execPath, [BIN, command, '--json'], { encoding: 'utf8', maxBuffer: Infinity }));
const format = (value: number): string => value.toLocaleString('en-US');

const assets = ask<Asset[]>('list');
const { rows, fileConstant, arrangements, search } = ask<Measurement>('measure');
const { tasks, withCatalog, withoutCatalog } = search.fresh;
const products = assets.flatMap((asset) => asset.package?.name ?? []);
const files = assets.reduce((total, asset) => total + asset.files, 0);
const questions = Object.keys(Object.values(arrangements)[0]?.costs ?? {});
const costs = [
  ['Arrangement', 'Files', ...questions],
  ...Object.entries(arrangements).map(([name, one]) => [name, ...[one.files, ...Object.values(one.costs)].map(format)]),
].map(([name = '', ...cells]) => `  ${name.padEnd(11)}${cells.map((cell) => cell.padStart(13)).join('')}`);
const width = Math.max(...NEXT_STEPS.map(([command]) => command.length));

console.log(`
Summary
═══════

Published ${products.length} data products from ${new Set(products).size} packages.
The catalog has ${assets.length} assets in ${format(files)} files.

What each question costs on the same ${format(rows)} rows (cells read + ${format(fileConstant)} per file):
${costs.join('\n')}

${tasks.length} searches for an asset take ${format(withCatalog)} look-ups with the catalog, and ${format(withoutCatalog)} without.

Try next:
${NEXT_STEPS.map(([command, purpose]) => `  node ${BIN} ${command.padEnd(width)}  # ${purpose}`).join('\n')}`);

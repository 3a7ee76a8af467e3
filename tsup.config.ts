import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'tsup';

/** Libraries of many small modules, each of which would cost every command a millisecond to load. */
const BUNDLED = ['zod', 'get-east-asian-width', 'p-map', 'ensure-string'];

function licenceOf(library: string): string {
  const folder = `node_modules/${library}`;
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${library}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
}

/** Writes dist/web. It runs here because tsup empties dist/, so that every way of building gives the app too. */
function buildWebApp(): void {
  execFileSync(process.execPath, ['node_modules/vite/bin/vite.js', 'build', 'apps/web'], {
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: ['ignore', 2, 2],
  });
}

export default defineConfig({
  entry: { cli: 'apps/cli/src/main.ts', index: 'apps/cli/src/index.ts' },
  format: 'esm',
  target: 'node20',
  clean: true,
  silent: true,
  noExternal: [/^@cadastre\//, ...BUNDLED],
  async onSuccess() {
    writeFileSync('dist/THIRD-PARTY-LICENSES.txt', BUNDLED.map(licenceOf).join('\n\n'));
    buildWebApp();
  },
  dts: {
    entry: { index: 'apps/cli/src/index.ts' },
    // Without these paths the declarations would import workspace packages, which are not published.
    compilerOptions: {
      paths: Object.fromEntries(
        globSync(['packages/*/*', 'apps/*'], { onlyDirectories: true }).map((folder) => [
          `@cadastre/${basename(folder)}/*`,
          [`./${folder}src/*.ts`],
        ]),
      ),
    },
  },
});

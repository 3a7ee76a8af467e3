import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { defineConfig } from 'tsup';

/** Libraries of many small modules, each of which would cost every command a millisecond to load. */
const BUNDLED = ['zod', 'lossless-json', 'get-east-asian-width', 'p-map'];

function licenceOf(library: string): string {
  const folder = `node_modules/${library}`;
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${library}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
}

export default defineConfig({
  entry: { cli: 'apps/cli/src/main.ts', index: 'apps/cli/src/index.ts' },
  format: 'esm',
  target: 'node20',
  clean: true,
  silent: true,
  noExternal: [/^@cadastre\//, ...BUNDLED],
  onSuccess: async () => writeFileSync('dist/THIRD-PARTY-LICENSES.txt', BUNDLED.map(licenceOf).join('\n\n')),
  dts: {
    entry: { index: 'apps/cli/src/index.ts' },
    // Without these paths the declarations would import workspace packages, which are not published.
    compilerOptions: {
      paths: Object.fromEntries(
        readdirSync('packages').map((name) => [`@cadastre/${name}/*`, [`./packages/${name}/src/*.ts`]]),
      ),
    },
  },
});

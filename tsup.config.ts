import { basename } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'tsup';

/** Only the library's type declarations. `tools/setup/bundle.mjs` makes the rest of dist/. */
export default defineConfig({
  entry: { index: 'apps/cli/src/index.ts' },
  format: 'esm',
  silent: true,
  dts: {
    only: true,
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

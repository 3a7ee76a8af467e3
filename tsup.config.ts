import { defineConfig } from 'tsup';

export default defineConfig({
  entry: { cli: 'apps/cli/src/main.ts', index: 'apps/cli/src/index.ts' },
  format: 'esm',
  target: 'node20',
  clean: true,
  silent: true,
  noExternal: [/^@cadastre\//],
  dts: {
    entry: { index: 'apps/cli/src/index.ts' },
    // Without these paths the declarations would import workspace packages, which are not published.
    compilerOptions: {
      paths: Object.fromEntries(
        ['core', 'contract', 'cost', 'lake', 'product', 'catalog', 'sql', 'scenario', 'quality', 'release'].map(
          (name) => [`@cadastre/${name}/*`, [`./packages/${name}/src/*.ts`]],
        ),
      ),
    },
  },
});

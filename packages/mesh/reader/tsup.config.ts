import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'node20',
  clean: true,
  silent: true,
  tsconfig: '../../../tsconfig.base.json',
  noExternal: [/^@cadastre\//],
  dts: true,
});

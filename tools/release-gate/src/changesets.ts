import { createRequire } from 'node:module';

/** Changesets' own reader. It is CommonJS with a default export, which `import` would wrap twice. */
export const readChangesets: typeof import('@changesets/read').default = createRequire(import.meta.url)(
  '@changesets/read',
).default;

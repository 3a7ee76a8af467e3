import { defineConfig } from 'vitest/config';

const project = (name: string, suffix: string, exclude: string[] = []) => ({
  test: {
    name,
    include: [`{packages,apps,tools}/*/src/**/*${suffix}`],
    exclude,
    globalSetup: name === 'cluster' ? ['tools/testing/src/trino-setup.ts'] : [],
    testTimeout: ['services', 'cluster'].includes(name) ? 900_000 : 120_000,
    hookTimeout: 900_000,
  },
});

export default defineConfig({
  test: {
    projects: [
      project('unit', '.test.ts', ['**/*.corpus.test.ts', '**/*.service.test.ts', '**/*.cluster.test.ts']),
      project('corpus', '.corpus.test.ts'),
      project('services', '.service.test.ts'),
      project('cluster', '.cluster.test.ts'),
    ],
  },
});

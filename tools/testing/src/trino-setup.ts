import type { TestProject } from 'vitest/node';
import { startTrino, type TrinoCluster } from './trino.ts';

declare module 'vitest' {
  interface ProvidedContext {
    trino: Omit<TrinoCluster, 'stop'>;
  }
}

/** One cluster serves all the tests, each in a schema of its own. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const { stop, ...cluster } = await startTrino();
  project.provide('trino', cluster);
  return stop;
}

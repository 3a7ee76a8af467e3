import type { TestProject } from 'vitest/node';
import { startS3 } from './s3.ts';
import { startTrino, type TrinoCluster } from './trino.ts';

declare module 'vitest' {
  interface ProvidedContext {
    trino: Omit<TrinoCluster, 'stop'>;
    /** The environment of the S3 server that the cluster writes Delta tables to. */
    s3: Record<string, string>;
  }
}

/** One cluster serves all the tests, each in a schema of its own. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const s3 = await startS3();
  const { stop, ...cluster } = await startTrino({ s3: s3.env }).catch((error) =>
    s3.stop().then(() => Promise.reject(error)),
  );
  project.provide('trino', cluster);
  project.provide('s3', s3.env);
  return () => stop().finally(s3.stop);
}

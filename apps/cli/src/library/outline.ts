import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from '@cadastre/core/errors';
import type { PackageOutline } from '@cadastre/product/mesh/outline';
import { DISTRIBUTION } from '@cadastre/system/distribution';

/** Runs product files in a thread of their own, whose modules go when it does. What they print is left out. */
export async function outlineApart(folders: readonly string[]): Promise<PackageOutline[]> {
  const worker = new Worker(join(DISTRIBUTION, 'dist/outline-worker.js'), {
    workerData: folders,
    stdout: true,
    stderr: true,
    execArgv: [],
  });
  for (const output of [worker.stdout, worker.stderr]) output.resume();
  const outlines: PackageOutline[] = [];
  const ending = await new Promise<string | undefined>((resolve) => {
    worker.on('message', (outline) => outlines.push(outline) === folders.length && resolve(undefined));
    worker.on('error', (error) => resolve(messageOf(error)));
    worker.on('exit', (code) => resolve(`it ended the process with code ${code}`));
  });
  await worker.terminate();
  const [folder, ...rest] = folders.slice(outlines.length);
  if (folder === undefined) return outlines;
  return [
    ...outlines,
    { folder, error: `Its product file could not be run: ${ending}.` },
    ...(rest.length ? await outlineApart(rest) : []),
  ];
}

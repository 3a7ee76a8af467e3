import { availableParallelism, totalmem } from 'node:os';
import { messageOf } from '@cadastre/core/errors';
import { isDiskFull } from '@cadastre/system/files';
import { type Engine, withEngine } from './engine.ts';

/** Work that needs more spills to disk. */
const FIRST_MEGABYTES = Math.max(300, 75 * availableParallelism());

const limits = new WeakMap<Engine, number>();

/** An engine whose memory does not grow with the rows. */
export function withBoundedEngine<T>(action: (engine: Engine) => Promise<T>): Promise<T> {
  return withEngine(action, { memoryLimit: `${FIRST_MEGABYTES}MB` });
}

/** Runs work that can be repeated. Wide rows and some SQL cannot spill, so they get twice the memory until they fit. */
export async function withRoom<T>(engine: Engine, work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      const megabytes = 2 * (limits.get(engine) ?? FIRST_MEGABYTES);
      if (!/Out of Memory Error/.test(messageOf(error)) || isDiskFull(error) || megabytes * 1e6 > totalmem())
        throw error;
      limits.set(engine, megabytes);
      await engine.run(`SET memory_limit = '${megabytes}MB'`);
    }
  }
}

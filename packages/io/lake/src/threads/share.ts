import { setImmediate as nextTurn } from 'node:timers/promises';
import { THREADS, type Thread } from './thread.ts';

/** A second task waits in each thread, since the main one hands out none while it works. */
const MOST_LOAD = 2;

export const ENOUGH_TASKS = 4 * (THREADS.length + 1);

/**
 * Works through a queue on this thread and on those that are ready. `work` is called in the queue's order, with the
 * thread to use or with none for this one, and may add to the queue.
 */
export async function share<T>(queue: readonly T[], work: (task: T, thread?: Thread) => Promise<void>): Promise<void> {
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let next = 0;
  const start = (thread?: Thread): Promise<void> => {
    const done = work(queue[next++] as T, thread)
      .catch((error) => void failures.push(error))
      .finally(() => running.delete(done));
    running.add(done);
    return done;
  };
  while (failures.length === 0 && (next < queue.length || running.size > 0)) {
    for (const thread of THREADS) {
      // The last tasks are not made to wait behind others.
      for (let load = thread.load; thread.isReady && load < MOST_LOAD; load++)
        if (queue.length - next > 1 + load * THREADS.length) void start(thread);
    }
    await (next < queue.length ? start() : Promise.race(running));
    if (next < queue.length) await nextTurn();
  }
  await Promise.all(running);
  if (failures.length > 0) throw failures[0];
}

/** Enough parts of a list to keep every core busy, each of a size between the bounds. */
export function partsFor<T>(items: readonly T[], least: number, most = Infinity): T[][] {
  const size = Math.min(most, Math.max(least, Math.ceil(items.length / ENOUGH_TASKS)));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

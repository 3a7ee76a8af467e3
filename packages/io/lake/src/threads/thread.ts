import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { DISTRIBUTION } from '@cadastre/system/distribution';
import type { Tasks } from './worker.ts';

/** Past this the main thread cannot keep them busy. */
const MOST_THREADS = 15;
const IDLE_MS = 5_000;

/** A thread that lists folders and reads footers on disk. It starts when it is told to, and ends when it is idle. */
export class Thread {
  isReady = false;
  private worker?: Worker;
  private idle?: NodeJS.Timeout;
  private readonly waiting: ((answer?: never) => void)[] = [];

  /** How many tasks it has. */
  get load(): number {
    return this.waiting.length;
  }

  start(): void {
    if (this.worker) return;
    const worker = new Worker(join(DISTRIBUTION, 'dist/lake-worker.js'), { execArgv: [] });
    const end = (): void => void (this.worker === worker && this.stop());
    worker.on('error', end).on('exit', end);
    worker.on('message', (answer) => {
      if (this.isReady) this.waiting.shift()?.(answer as never);
      this.isReady = true;
      if (this.load > 0) return;
      worker.unref();
      this.idle = setTimeout(end, IDLE_MS).unref();
    });
    worker.unref();
    this.worker = worker;
  }

  /** Gives `undefined` if the thread ends first, and the caller then does the task itself. */
  run<K extends keyof Tasks>(
    name: K,
    task: Parameters<Tasks[K]>[0],
  ): Promise<Awaited<ReturnType<Tasks[K]>> | undefined> {
    return new Promise((resolve) => {
      if (!this.worker) return resolve(undefined);
      clearTimeout(this.idle);
      this.waiting.push(resolve);
      this.worker.ref();
      this.worker.postMessage([name, task]);
    });
  }

  private stop(): void {
    clearTimeout(this.idle);
    void this.worker?.removeAllListeners('message').terminate();
    [this.worker, this.isReady] = [undefined, false];
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}

/** One for each core but the main thread's. */
export const THREADS: readonly Thread[] = Array.from(
  { length: Math.min(availableParallelism() - 1, MOST_THREADS) },
  () => new Thread(),
);

export function startThreads(): void {
  for (const thread of THREADS) thread.start();
}

/**
 * Less work than this is done without a thread. One takes about 50 ms to start, but a single spare core is busy for
 * the first second with compiling the main thread's code.
 */
const WORTH_THREADS_MS = THREADS.length > 1 ? 50 : 1000;
let aloneMs = 0;

/**
 * Counts time that the main thread spent on work that threads could share, and starts them once there has been enough.
 * The main thread takes the next of the `waiting` tasks itself.
 */
export function startThreadsAfter(ms: number, waiting: number): void {
  aloneMs += ms;
  if (aloneMs <= WORTH_THREADS_MS || waiting <= 1) return;
  aloneMs = 0;
  startThreads();
}

import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, StorageError } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';

/** Shorter waits are usual, and pass without a word. */
const QUIET_MS = 2000;
/** Many requests may wait for one thing at once. */
const REPEAT_MS = 30_000;

let listener = (message: string): void => process.emitWarning(message, 'CadastreWarning');
let last = { message: '', at: 0 };

/** Sets who is told of long waits. By default they become Node's process warnings. */
export function reportWaitsTo(tell: (message: string) => void): void {
  listener = tell;
}

/** The limit of a wait, in seconds. */
export function waitLimit(usual: number): number {
  const given = process.env.CADASTRE_WAIT_SECONDS;
  if (!given) return usual;
  // A timer holds no more than 24 days.
  if (Number(given) > 0) return Math.min(Number(given), 2_000_000);
  throw new InputError(`CADASTRE_WAIT_SECONDS is "${given}". Set it to a number above 0.`);
}

/** The end of a wait for a lock, whether a folder's or a database's. */
export function stillWriting(name: string, seconds: number): StorageError {
  return new StorageError(
    `Another process is still writing to ${name} after ${count(seconds, 'second')}. ` +
      'Try again when it has ended, or raise CADASTRE_WAIT_SECONDS.',
  );
}

export function tellOfWait(what: string, seconds?: number): void {
  const message = `Waiting for ${what}${seconds ? `, for up to ${count(seconds, 'second')}` : ''}.`;
  if (message === last.message && performance.now() - last.at < REPEAT_MS) return;
  last = { message, at: performance.now() };
  listener(message);
}

/** Says what is being waited for, if work that has a limit of its own takes long. */
export function announced<T>(what: string, work: Promise<T>, seconds?: number, quietMs = 5000): Promise<T> {
  const timer = setTimeout(tellOfWait, quietMs, what, seconds).unref();
  return work.finally(() => clearTimeout(timer));
}

/** The pauses between attempts, in milliseconds, until the limit has passed. The clock is one that cannot be set. */
function* pauses(what: string, seconds: number): Generator<number> {
  const began = performance.now();
  for (let waited = 0; waited < seconds * 1000; waited = performance.now() - began) {
    if (waited > QUIET_MS) tellOfWait(what, seconds);
    // Uneven, so that those who wait together do not come back together.
    yield Math.min(1 + waited, 50 + Math.random() * 100);
  }
}

/** Attempts something until it gives a value. Gives `undefined` if it has not when the limit has passed. */
export async function poll<T>(
  what: string,
  seconds: number,
  attempt: () => T | undefined | Promise<T | undefined>,
): Promise<T | undefined> {
  for (const pause of pauses(what, seconds)) {
    const result = await attempt();
    if (result !== undefined) return result;
    await sleep(pause);
  }
  return undefined;
}

export function pollSync<T>(what: string, seconds: number, attempt: () => T | undefined): T | undefined {
  for (const pause of pauses(what, seconds)) {
    const result = attempt();
    if (result !== undefined) return result;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
  }
  return undefined;
}

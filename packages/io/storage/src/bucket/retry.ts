import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { CadastreError } from '@cadastre/core/errors';
import { announced, tellOfWait, waitLimit } from '@cadastre/system/wait';
import { ANSWER_SECONDS, type Bucket } from './bucket.ts';
import { BucketError } from './faults.ts';

const RETRY_SECONDS = 30;
/** A wrong endpoint or account is likelier than an outage, so it is reported soon. */
const OFFLINE_ATTEMPTS = 4;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 4000;
const QUIET_MS = 2000;

/** The SDKs' own retries are off, so that all stores wait alike. Throws `BucketError` for the store's faults. */
export async function retried<T>(bucket: Bucket, request: () => Promise<T>): Promise<T> {
  const [{ title }, seconds] = [bucket.words, waitLimit(RETRY_SECONDS)];
  let firstFailure: number | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      return await announced(title, request());
    } catch (error) {
      if (error instanceof CadastreError) throw error;
      const { cause, detail } = error instanceof BucketError ? error : bucket.faultOf(error);
      firstFailure ??= performance.now();
      const waited = performance.now() - firstFailure;
      const mayPass = cause === 'busy' || (cause === 'offline' && attempt < OFFLINE_ATTEMPTS);
      if (!mayPass || waited >= seconds * 1000) throw new BucketError(cause, detail);
      if (waited > QUIET_MS) tellOfWait(title, seconds);
      // Uneven, so that requests that failed together do not come back together.
      await sleep(Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2));
    }
  }
}

/** The pieces of an answer. One that breaks off or stalls is a fault that may pass, however the SDK reports it. */
export async function* piecesOf(body: Readable): AsyncGenerator<Buffer> {
  const stall = setTimeout(() => body.destroy(new Error('stalled')), waitLimit(ANSWER_SECONDS) * 1000);
  try {
    for await (const piece of body) {
      stall.refresh();
      yield piece;
    }
  } catch {
    throw new BucketError('busy', 'its answer broke off');
  } finally {
    clearTimeout(stall);
  }
}

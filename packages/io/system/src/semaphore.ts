/** A first-in, first-out semaphore. Unlike those of the common libraries, it lets one waiting caller be aborted. */
export class Semaphore {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  /** Waits for a slot, and gives the function that releases it. */
  async take(signal?: AbortSignal): Promise<() => void> {
    signal?.throwIfAborted();
    if (this.free > 0) this.free--;
    else await this.wait(signal);
    return () => {
      const [next] = this.waiting;
      if (next) next();
      else this.free++;
    };
  }

  async during<T>(action: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const release = await this.take(signal);
    try {
      return await action();
    } finally {
      release();
    }
  }

  private wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        this.waiting.delete(grant);
        reject(signal?.reason);
      };
      const grant = (): void => {
        this.waiting.delete(grant);
        signal?.removeEventListener('abort', abort);
        resolve();
      };
      this.waiting.add(grant);
      signal?.addEventListener('abort', abort, { once: true });
    });
  }
}

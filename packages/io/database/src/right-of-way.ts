/** After this long a read no longer counts as short, and nothing waits for it. */
const SHORT_MS = 25;

/**
 * Lets short reads pass between the batches of a stream. Both are handled by one thread, so a look-up of three
 * statements would otherwise wait behind three batches.
 */
export class RightOfWay {
  private readonly passing = new Set<Promise<void>>();

  /** Gives the function to call when the read has ended. */
  take(): () => void {
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      const timer = setTimeout(() => end(), SHORT_MS);
      end = () => {
        clearTimeout(timer);
        this.passing.delete(ended);
        resolve();
      };
    });
    this.passing.add(ended);
    return end;
  }

  /** Waits for the reads that have begun, and for no later one, so a stream always moves on. */
  giveWay(): Promise<unknown> {
    return Promise.all(this.passing);
  }
}

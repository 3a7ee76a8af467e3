import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { grouped } from '@cadastre/core/text';
import { yieldIfDue } from './exit-hooks.ts';

// Work at any depth reports to the operation that it runs in. Outside `trackProgress`, nothing here does anything.

/** The count is 0 where nothing is counted, and a percentage has the total 100. An empty label takes back the last report. */
export type ProgressListener = (label: string, count: number, total?: number) => void;

const POLL_MS = 250;

class Tracker {
  readonly steps: string[] = [];
  last: Parameters<ProgressListener> = ['', 0];

  constructor(
    private readonly title: string,
    public listener?: ProgressListener,
  ) {}

  labelOf(detail?: string): string {
    return [this.steps.length > 0 ? this.steps : this.title, detail ?? []].flat().join(', ');
  }

  report(label = this.labelOf(), count = 0, total?: number): void {
    this.last = [label, count, total];
    this.listener?.(...this.last);
  }
}

const trackers = new AsyncLocalStorage<Tracker>();

/** Runs work, and tells a listener how far it is until it ends. The title stands for it wherever it names no step. */
export async function trackProgress<T>(listener: ProgressListener, title: string, work: () => Promise<T>): Promise<T> {
  const tracker = new Tracker(title, listener);
  tracker.report();
  try {
    return await trackers.run(tracker, work);
  } finally {
    tracker.report('');
    tracker.listener = undefined;
  }
}

export function isProgressTracked(): boolean {
  return trackers.getStore()?.listener !== undefined;
}

/** Goes through items, each of which is a step of the work: "Checking orders (2 of 12)". */
export async function* inSteps<T>(items: readonly T[], labelOf: (item: T) => string): AsyncGenerator<T> {
  const tracker = trackers.getStore();
  if (!tracker) return yield* items;
  for (const [i, item] of items.entries()) {
    const step = labelOf(item) + (items.length > 1 ? ` (${grouped(i + 1)} of ${grouped(items.length)})` : '');
    tracker.steps.push(step);
    try {
      tracker.report();
      await yieldIfDue();
      yield item;
    } finally {
      tracker.steps.splice(tracker.steps.lastIndexOf(step), 1);
    }
  }
  tracker.report();
}

/** Gives a function that is told how many more things are done, by default one. */
export function progressCounter(detail: string, total?: number): (more?: number) => void {
  const tracker = trackers.getStore();
  if (!tracker) return () => {};
  const label = tracker.labelOf(detail);
  let done = 0;
  return (more = 1) => {
    done += more;
    tracker.report(label, done, total);
    if (done === total) tracker.report();
  };
}

/** For work that keeps its own count. */
export function reportProgress(detail: string, count: number): void {
  const tracker = trackers.getStore();
  tracker?.report(tracker.labelOf(detail), count);
}

/**
 * Reports a percentage, whenever there is one and nothing else is being counted, until the function that is given back
 * is called. A negative number stands for none.
 */
export function pollPercentage(detail: string, read: () => number): () => void {
  const tracker = trackers.getStore();
  if (!tracker) return () => {};
  let seen = tracker.last;
  let isShown = false;
  const poll = (percentage: number): void => {
    const isDue = percentage >= 0 && seen === tracker.last;
    if (isDue) tracker.listener?.(tracker.labelOf(detail), Math.floor(percentage), 100);
    else if (isShown) tracker.listener?.(...tracker.last);
    [seen, isShown] = [tracker.last, isDue];
  };
  const timer = setInterval(() => poll(read()), POLL_MS).unref();
  return () => {
    clearInterval(timer);
    poll(-1);
  };
}

/**
 * Takes back the last report before a user's own code runs. A status line listens for Ctrl-C, which Node would not hear
 * while that code is busy, and `onInterrupt` takes two turns to stop listening.
 */
export async function pauseProgress(): Promise<void> {
  const tracker = trackers.getStore();
  if (!tracker) return;
  tracker.report('');
  await nextTurn();
  await nextTurn();
}

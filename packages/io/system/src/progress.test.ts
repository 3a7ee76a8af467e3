import { expect, onTestFinished, test, vi } from 'vitest';
import { inSteps, pollPercentage, progressCounter, reportProgress, trackProgress } from './progress.ts';

async function reportsOf(work) {
  const reports = [];
  await trackProgress((...report) => reports.push(report.filter(Boolean).join('|')), 'Working', work);
  return reports;
}

test('a count is reported under the steps that it is in, and the end takes it back', async () => {
  const work = async () => {
    for await (const name of inSteps(['a', 'b'], (name) => `Reading ${name}`)) {
      if (name === 'b') break;
      const done = progressCounter('files', 3);
      done();
      done(2);
    }
    reportProgress('rows', 7);
  };
  expect(await reportsOf(work)).toEqual([
    'Working',
    'Reading a (1 of 2)',
    'Reading a (1 of 2), files|1|3',
    'Reading a (1 of 2), files|3|3',
    'Reading a (1 of 2)',
    'Reading b (2 of 2)',
    'Working, rows|7',
    '',
  ]);
});

test('operations that overlap keep their reports apart, and one that has ended gets no more', async () => {
  const late = [];
  const work = (count) => async () => {
    await new Promise(setImmediate);
    reportProgress('rows', count);
    late.push(progressCounter('late'));
  };
  const both = await Promise.all([reportsOf(work(1)), reportsOf(work(2))]);
  for (const done of late) done();
  expect(both).toEqual([1, 2].map((count) => ['Working', `Working, rows|${count}`, '']));
});

test('a percentage gives way to counts, and is never read if nobody listens', async () => {
  vi.useFakeTimers();
  onTestFinished(vi.useRealTimers);
  pollPercentage('query', () => 1);
  expect(vi.getTimerCount()).toBe(0);
  const work = async () => {
    const stop = pollPercentage('query', () => 41.9);
    reportProgress('rows', 1);
    vi.advanceTimersToNextTimer().advanceTimersToNextTimer();
    stop();
  };
  expect(await reportsOf(work)).toEqual(['Working', 'Working, rows|1', 'Working, query|41|100', 'Working, rows|1', '']);
});

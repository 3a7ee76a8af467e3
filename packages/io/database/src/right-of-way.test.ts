import { expect, onTestFinished, test, vi } from 'vitest';
import { RightOfWay } from './right-of-way.ts';

test('a stream waits for the reads that have begun, but not for later or long ones', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [way, goOn] = [new RightOfWay(), vi.fn()];
  const endFirst = way.take();
  way.giveWay().then(goOn);
  way.take();
  await vi.advanceTimersByTimeAsync(10);
  expect(goOn).not.toHaveBeenCalled();
  endFirst();
  await vi.advanceTimersByTimeAsync(0);
  expect(goOn).toHaveBeenCalledTimes(1);
  way.giveWay().then(goOn);
  await vi.advanceTimersByTimeAsync(15);
  expect(goOn).toHaveBeenCalledTimes(2);
});

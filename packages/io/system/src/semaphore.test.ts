import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Semaphore } from './semaphore.ts';

test('only so many callers run at once, and the others follow in order', async () => {
  const semaphore = new Semaphore(2);
  const [release] = [await semaphore.take(), await semaphore.take()];
  const order = [];
  const waiting = [1, 2, 3].map((n) => semaphore.during(async () => order.push(n)));
  await setImmediate();
  expect(order).toEqual([]);
  release();
  await Promise.all(waiting);
  expect(order).toEqual([1, 2, 3]);
});

test('a caller that is aborted while it waits leaves the queue at once and takes no slot', async () => {
  const semaphore = new Semaphore(1);
  const release = await semaphore.take();
  const controller = new AbortController();
  const [aborted, next] = [semaphore.take(controller.signal), semaphore.during(async () => 'ran')];
  controller.abort(new Error('gone'));
  await expect(aborted).rejects.toThrow('gone');
  release();
  expect(await next).toBe('ran');
  await expect(semaphore.take(controller.signal)).rejects.toThrow('gone');
});

test('an action that fails frees its slot', async () => {
  const semaphore = new Semaphore(1);
  await expect(semaphore.during(() => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect(await semaphore.during(async () => 1)).toBe(1);
});

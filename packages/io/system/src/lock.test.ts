import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { start, tempFolder } from '@cadastre/testing';
import { expect, onTestFinished, test } from 'vitest';
import { withLock } from './lock.ts';

function inProcess(folder, body) {
  const program = `
    import { readFileSync, writeFileSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    import { withLock } from './lock.ts';
    const folder = process.argv[1];
    ${body}`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', program, folder];
  const running = start(import.meta.dirname, process.execPath, args);
  onTestFinished(() => running.child.kill('SIGKILL'));
  return running;
}

test('processes that update one file under the lock lose no update', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'count'), '0');
  const body = `
    for (let i = 0; i < 50; i++) {
      await withLock(folder, async () => {
        const count = Number(readFileSync(folder + '/count', 'utf8'));
        await setTimeout(2);
        writeFileSync(folder + '/count', String(count + 1));
      });
    }`;
  const outcomes = await Promise.all([1, 2, 3].map(() => inProcess(folder, body).done));
  expect(outcomes.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(readFileSync(join(folder, 'count'), 'utf8')).toBe('150');
});

test('callers in one process exclude each other', async () => {
  const folder = tempFolder();
  const steps = [];
  const action = async () => {
    steps.push('in');
    await setTimeout(20);
    steps.push('out');
  };
  await Promise.all([withLock(folder, action), withLock(folder, action)]);
  expect(steps).toEqual(['in', 'out', 'in', 'out']);
});

test.each(['SIGKILL', 'SIGINT'])('a holder that is ended by %s lets the next one in', async (signal) => {
  const folder = tempFolder();
  const { child, done } = inProcess(folder, "await withLock(folder, () => setTimeout(100_000, console.log('held')));");
  await once(child.stdout, 'data');
  const next = withLock(folder, () => 'entered');
  expect(await Promise.race([next, setTimeout(250, 'waiting')])).toBe('waiting');
  child.kill(signal);
  await done;
  expect([child.signalCode, await next, readdirSync(folder)]).toEqual([signal, 'entered', []]);
});

test('the lock adds no listener to its process', async () => {
  const body = `
    const listeners = () => process.eventNames().map((name) => String(name) + process.listenerCount(name)).join();
    const before = listeners();
    console.log(await withLock(folder, listeners) === before);`;
  expect((await inProcess(tempFolder(), body).done).stdout).toBe('true\n');
});

test('an action that fails releases the lock, and keeps its own error', async () => {
  const folder = tempFolder();
  await expect(withLock(folder, () => Promise.reject(new RangeError('no')))).rejects.toThrow(RangeError);
  expect(await withLock(folder, () => 1)).toBe(1);
});

test("release 0.1's lock folder does not block", async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, '.lock'));
  expect(await withLock(folder, () => 1)).toBe(1);
});

test('a folder that cannot be made is a storage error', async () => {
  const file = join(tempFolder(), 'file');
  writeFileSync(file, '');
  await expect(withLock(join(file, 'state'), () => 1)).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/state cannot be written: not a directory\.$/),
  });
});

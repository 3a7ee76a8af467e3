import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { folderWith, parquet } from '@cadastre/testing';
import { copiesAt } from '@cadastre/testing/lake';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FileReader } from '../files/read-files.ts';
import { withEngine } from '../query/engine.ts';
import { surveyTable } from '../survey/survey.ts';
import { inPathOrder } from '../tables/digest.ts';
import { listAll } from '../tables/listing.ts';
import { share } from './share.ts';
import { startThreads, THREADS, Thread } from './thread.ts';

// As on a machine with three cores, whatever this one has.
vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 3 }));

let run;
beforeEach(() => {
  run = vi.spyOn(Thread.prototype, 'run');
});
afterEach(() => vi.restoreAllMocks());

async function readyThreads() {
  startThreads();
  await vi.waitUntil(() => THREADS.every(({ isReady }) => isReady), { timeout: 60_000 });
}

const answers = (name) => run.mock.settledResults.filter(({ value }, i) => value && run.mock.calls[i][0] === name);

test('threads list what one thread does, with links, loops and a folder that holds most of the lake', async () => {
  const paths = Array.from({ length: 3000 }, (_, i) => `${i < 100 ? 'a' : 'z/deep'}/${i % 60}/${i}/f`);
  const root = await folderWith(Object.fromEntries([...paths, 'z/deep/9/.git/x'].map((path) => [path, path])));
  for (const name of ['x', 'y']) mkdirSync(join(root, 'z/deep/9', name));
  const links = { 'x/toY': '../y', 'y/toX': '../x', up: '..', broken: 'nowhere', toA: '../../../a/1' };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, 'z/deep/9', path));
  const storage = new DiskStorage(root);
  const { files, passed, errors } = await storage.list();
  expect([files.length, passed.length, errors.length]).toEqual([3002, 4, 1]);
  await readyThreads();
  expect(await listAll(storage, 2000)).toEqual({ files: inPathOrder(files), passed: inPathOrder(passed), errors });
  expect(answers('list').length).toBeGreaterThan(0);
});

test.each([90, 900])('threads survey %i files as one does, damaged ones and other schemas included', async (count) => {
  const pathOf = (i) => `n=${String(i).padStart(3, '0')}/part-0.parquet`;
  const odd = {
    [pathOf(5)]: 'PAR1 cut short',
    [pathOf(20)]: parquet("SELECT 'a' AS late, 9007199254740993 AS id, [NULL]::INT[] AS list"),
    [pathOf(21)]: '',
    [pathOf(70)]: parquet('SELECT 1.5 AS last'),
  };
  const storage = new DiskStorage(
    await folderWith({ ...(await copiesAt([...Array(count).keys()].map(pathOf))), ...odd }),
  );
  const survey = () =>
    withEngine(async (engine) => {
      let opened = 0;
      const reader = new FileReader(engine, (files) => (opened += files));
      const found = await surveyTable({ storage }, (await storage.list()).files, reader);
      return { ...found, files: (await fileIndexOf(found).all()).map((file) => ({ ...file })), opened };
    });
  await readyThreads();
  const shared = await survey();
  expect(answers('footers').length).toBeGreaterThan(1);
  expect(shared.columns.map(({ name }) => name)).toEqual(['id', 'email', 'late', 'list', 'last', 'n']);
  expect(shared.rejected.map(({ path }) => path)).toEqual([pathOf(5), pathOf(21)]);
  // As when each thread ends before it answers.
  run.mockResolvedValue(undefined);
  expect(await survey()).toEqual(shared);
});

test('a failure ends the sharing once the tasks under way have ended', async () => {
  const [begun, ended] = [[], []];
  const work = async (task, thread) => {
    begun.push(task);
    await thread?.run('list', { location: import.meta.dirname, folders: [''], budget: 1 });
    ended.push(task);
    if (task === 6) throw new Error('six');
  };
  await readyThreads();
  await expect(share([...Array(5000).keys()], work)).rejects.toThrow('six');
  expect(ended).toHaveLength(begun.length);
  expect(begun.length).toBeLessThan(5000);
});

test('slow work starts the threads only if some is left for them', async () => {
  const start = vi.spyOn(Thread.prototype, 'start').mockImplementation(() => {});
  vi.spyOn(Thread.prototype, 'load', 'get').mockReturnValue(Infinity);
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 10_000));
  const survey = async (count) => {
    const paths = [...Array(count).keys()].map((i) => `n=${i}/part-0.parquet`);
    const storage = new DiskStorage(await folderWith(await copiesAt(paths)));
    await withEngine(async (engine) => surveyTable({ storage }, (await storage.list()).files, new FileReader(engine)));
  };
  await survey(3);
  expect(start).not.toHaveBeenCalled();
  await survey(90);
  expect(start).toHaveBeenCalled();
});

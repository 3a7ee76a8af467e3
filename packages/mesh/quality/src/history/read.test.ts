import { cadastre } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { pastRuns } from '@cadastre/testing/history';
import { expect, test } from 'vitest';
import { latestResults, pastResults } from './read.ts';

test('a reader that never rests does not keep a check out, and sees its run', async () => {
  const lake = await described({ 't/a.csv': 'id\n1\n1\n' }, entity('t', [field('id', 'BIGINT', { unique: true })]));
  const { workspace } = lake;
  expect(await latestResults(workspace)).toEqual([]);
  await cadastre(workspace.root, 'check');
  let [isDone, asked] = [false, 0];
  const readers = Array.from({ length: 4 }, async () => {
    while (!isDone) await pastResults(workspace, { entity: `absent ${asked++}` });
  });
  const { json } = await cadastre(workspace.root, 'check', '--json');
  isDone = true;
  await Promise.all(readers);
  expect(json.run).toBe(2);
  expect((await pastRuns(workspace)).map(({ run, failed }) => [run, failed])).toEqual([
    [2, 1],
    [1, 1],
  ]);
  const latest = await latestResults(workspace, { entity: 't' });
  expect(await latestResults(workspace, { entity: 't' })).toBe(latest);
  expect(latest.map(({ run, kind, status }) => [run, kind, status])).toEqual(
    json.checks.map(({ kind, status }) => [2, kind, status]),
  );
});

import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { REPOSITORY, tempFolder } from '@cadastre/testing';
import { pastRuns } from '@cadastre/testing/history';
import { startPostgres } from '@cadastre/testing/postgres';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';
import { HistoryWriter } from '../history.ts';
import { dumpHistory, loadHistory } from './dump.ts';
import { historyFile } from './file.ts';
import { writeHistory } from './open.ts';
import { latestResults } from './read.ts';

const STORED = join(REPOSITORY, 'apps/cli/fixtures/formats/0.1');

async function newWorkspace() {
  const workspace = new Workspace(tempFolder());
  if (process.env.CADASTRE_TEST_STORE === 'postgres')
    appendFileSync(workspace.configFile, `database: ${await startPostgres()}\n`);
  return workspace;
}

async function dumped(workspace) {
  const lines = [];
  for await (const line of dumpHistory(workspace)) lines.push(line);
  return lines;
}

const result = (more) => ({
  ...{ entity: 't', column: 'id', kind: 'unique', severity: 'critical', status: 'failed' },
  ...{ observed: 2, threshold: 0, message: 'repeated', samples: [], ...more },
});

const record = (workspace, results) =>
  writeHistory(workspace, (transaction, kind) =>
    new HistoryWriter(transaction, kind).record(results, new Date(), String),
  );

// DuckDB takes a few rows cell by cell, and many a column at a time.
test.each([1, 3000])('%i results come back in order, with their numbers and text as they were', async (length) => {
  const workspace = await newWorkspace();
  const message = "it's\t\\N\n\u00e9 and a NUL \0 in the middle";
  await record(
    workspace,
    Array.from({ length }, (_, i) => result({ column: `c${length - i}`, observed: i, threshold: 0.05, message })),
  );
  const found = await latestResults(workspace, { entity: 't' });
  expect(
    found.map(({ run, column, target, observed, threshold, message }) => [
      run,
      column,
      target,
      observed,
      threshold,
      message,
    ]),
  ).toEqual(
    Array.from({ length }, (_, i) => [1, `c${length - i}`, null, String(i), '0.05', message.replace('\0', '\ufffd')]),
  );
});

test('writers at the same time each get a run of their own, and one that fails leaves nothing', async () => {
  const workspace = await newWorkspace();
  const numbers = await Promise.all([1, 2, 3, 4].map(() => record(workspace, [result()])));
  expect(numbers.sort()).toEqual([1, 2, 3, 4]);
  await expect(record(workspace, [result({ message: null })])).rejects.toThrow(/null/i);
  expect((await dumped(workspace)).filter((line) => line.startsWith('["runs"'))).toHaveLength(4);
});

test('reading makes no history file', async () => {
  const workspace = await newWorkspace();
  expect([await pastRuns(workspace), await dumped(workspace)]).toEqual([[], []]);
  expect(existsSync(historyFile(workspace))).toBe(false);
});

test("a file of release 0.1 gives the rows of that release's backup, and takes a new run", async () => {
  const [workspace, restored] = [await newWorkspace(), await newWorkspace()];
  mkdirSync(workspace.statePath('history'), { recursive: true });
  const unzipped = (path) => gunzipSync(readFileSync(join(STORED, path)));
  writeFileSync(historyFile(workspace), unzipped('workspace/state/history/checks.duckdb.gz'));
  const backup = String(unzipped('backup.gz')).match(/^\["(runs|results|baselines|announced)",.*$/gm);
  expect(await dumped(workspace)).toEqual(backup);
  expect(await loadHistory(restored, backup)).toBe(1);
  expect(await dumped(restored)).toEqual(backup);
  expect(await record(workspace, [result()])).toBe(2);
});

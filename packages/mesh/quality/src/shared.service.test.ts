import { appendFileSync, cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { drift } from '@cadastre/catalog/drift/drift';
import { openCatalog } from '@cadastre/catalog/open';
import { forget } from '@cadastre/catalog/scan/forget';
import { scan } from '@cadastre/catalog/scan/scan';
import { refresh } from '@cadastre/catalog/scan/update';
import { dumpCatalog, loadCatalog } from '@cadastre/catalog/state/dump';
import { standings } from '@cadastre/catalog/state/verifications';
import { cadastre, folderWith, tempFolder } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { pastRuns } from '@cadastre/testing/history';
import { postgresServer, startPostgres } from '@cadastre/testing/postgres';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';
import { acceptDrop, check } from './check.ts';
import { dumpHistory, loadHistory } from './history/dump.ts';
import { latestResults, pastResults } from './history/read.ts';
import { buildMetadata } from './metadata.ts';

const share = ({ configFile }, address) => appendFileSync(configFile, `\ndatabase: ${address}\n`);
const bare = async (address) => new Workspace(await folderWith({ 'cadastre.yaml': `database: ${address}\n` }));
const events = { sources: { lakehouse: { table: 't', table_type: 'event' } } };
const lakeOf = () =>
  described(
    { 't/a.csv': 'id\n1\n2\n2\n' },
    entity('t', [field('id', 'BIGINT', { unique: true, severity: 'warning' })], events),
  );

async function all(lines) {
  const found = [];
  for await (const line of lines) found.push(line);
  return found;
}

test('local state moves to PostgreSQL whole, and a machine with no files sees it and each later change', async () => {
  const [address, lake] = [await startPostgres(), await lakeOf()];
  const { workspace } = lake;
  await check(lake.catalog);
  await check(lake.catalog);
  await lake.drift();
  const before = { entries: lake.catalog.entries, history: await all(dumpHistory(workspace)) };
  const [results, survey] = [await pastResults(workspace), lake.catalog.surveyOf(before.entries[0])];
  share(workspace, address);
  await Promise.all([openCatalog(workspace), pastRuns(workspace), pastRuns(workspace)]);
  expect(existsSync(workspace.statePath('history', 'checks.duckdb'))).toBe(false);

  const other = await bare(address);
  const [catalog, same] = await Promise.all([openCatalog(other), openCatalog(other)]);
  expect(same).toBe(catalog);
  expect(await openCatalog(other)).toBe(catalog);
  expect({ entries: catalog.entries, history: await all(dumpHistory(other)) }).toEqual(before);
  expect(catalog.surveyOf(catalog.require('t'))).toEqual(survey);
  expect((await Contracts.read(catalog)).entity('t').contract.fields[0].unique).toBe(true);
  expect(await pastResults(other)).toEqual(results);

  await lake.write({ 't/a.csv': 'id\n1\n' });
  await drift(await openCatalog(workspace));
  const drifted = (await openCatalog(other)).require('t');
  expect(standings(other)(drifted).status).toBe('estimate');
  await lake.refresh();
  expect((await openCatalog(other)).require('t').rows).toBe(1);

  const report = await check(await openCatalog(workspace));
  expect(report.changes.map(({ kind, status }) => `${kind} ${status}`).sort()).toEqual([
    'row_count_drop failed',
    'unique passed',
  ]);
  expect(await acceptDrop(await openCatalog(workspace), 't')).toMatchObject({ from: 3, to: 1 });
  expect(await check(await openCatalog(workspace))).toMatchObject({ ok: true, run: 4 });
  expect((await pastRuns(other, { entity: 't', runs: 3 })).map(({ run, failed }) => [run, failed])).toEqual([
    [4, 0],
    [3, 1],
    [2, 1],
  ]);
  const latest = await latestResults(other);
  expect((await buildMetadata(other)).tables.check_results).toBe(latest.length);
  expect((await cadastre(other.root, 'list', '--json')).json).toMatchObject([{ name: 't', rows: 1 }]);
});

test('two machines bring their own state, and neither loses what the other has', async () => {
  const [address, first, second] = [await startPostgres(), await lakeOf(), await lakeOf()];
  const outside = await folderWith({ 'u/a.csv': 'x\n1\n' });
  await scan(second.workspace, outside);
  for (const lake of [first, second, first]) await check(lake.catalog);
  const file = first.workspace.statePath('history', 'checks.duckdb');
  const copy = join(tempFolder(), 'copy');
  cpSync(file, copy);
  for (const { workspace } of [first, second]) {
    share(workspace, address);
    await Promise.all([openCatalog(workspace), pastRuns(workspace)]);
  }
  // As if the first move had been cut short before the file was set aside.
  cpSync(copy, file);
  const runs = await pastRuns(first.workspace);
  expect(runs.map(({ run }) => run)).toEqual([3, 2, 1]);
  expect(runs.map(({ ranAt }) => ranAt)).toEqual(
    runs
      .map(({ ranAt }) => ranAt)
      .sort()
      .reverse(),
  );

  await refresh(first.workspace);
  expect((await openCatalog(first.workspace)).names).toEqual(['t', 'u']);
  await forget(second.workspace, outside);
  expect((await openCatalog(first.workspace)).names).toEqual(['t']);
  const numbers = await Promise.all(
    [first, second, first, second].map(async ({ workspace }) => (await check(await openCatalog(workspace))).run),
  );
  expect(numbers.sort()).toEqual([4, 5, 6, 7]);
});

test('dumps go from files to PostgreSQL and back, and a database that is down is an error and no empty catalog', async () => {
  const [server, lake] = [await postgresServer(), await lakeOf()];
  await check(lake.catalog);
  const [catalog, history] = [await all(dumpCatalog(lake.workspace)), await all(dumpHistory(lake.workspace))];
  for (const target of [await bare(server.address), new Workspace(tempFolder())]) {
    expect([await loadCatalog(target, catalog), await loadHistory(target, history)]).toEqual([1, 1]);
    await expect(loadCatalog(target, catalog.slice(0, 1))).rejects.toThrow('cut short');
    await expect(loadHistory(target, [history[0], '["runs"'])).rejects.toThrow('Line 2');
    expect([await all(dumpCatalog(target)), await all(dumpHistory(target))]).toEqual([catalog, history]);
  }
  const workspace = await bare(server.address);
  await openCatalog(workspace);
  await server.crash();
  await expect(openCatalog(workspace)).rejects.toMatchObject({ exitCode: 3 });
  await server.start();
  rmSync(workspace.statePath(), { recursive: true });
  expect((await openCatalog(workspace)).names).toEqual(['t']);
});

import { appendFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { folderWith } from '@cadastre/testing';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';
import { LOG_BYTES, loggedStatements, logQuery } from './query-log.ts';

const workspaceWith = async (settings) =>
  new Workspace(await folderWith({ 'cadastre.yaml': settings, '.cadastre/catalog.json': '' }));

test('the log is bounded, and keeps the newest statements in order', async () => {
  const workspace = await workspaceWith('');
  for (let i = 0; i < 100; i++) logQuery(workspace, `SELECT ${i}\n${' '.repeat(50_000)}`);
  const numbers = loggedStatements(workspace).map(({ sql }) => Number(sql.split(/\s/)[1]));
  expect(numbers.length).toBeGreaterThan(19);
  expect(numbers).toEqual(numbers.map((_, i) => 100 - numbers.length + i));
  const sizes = readdirSync(workspace.statePath()).map((name) => statSync(workspace.statePath(name)).size);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThanOrEqual(2 * LOG_BYTES);
});

test.each([
  ['queryLog: false\r\n', 0],
  ['\ufeffqueryLog: False', 0],
  ['{ "queryLog": false }', 0],
  ['# queryLog: false', 1],
  ['queryLog: true # for advice', 1],
])('the setting %j leaves %i in the log', async (settings, logged) => {
  const workspace = await workspaceWith(settings);
  logQuery(workspace, 'FROM t');
  expect(loggedStatements(workspace)).toHaveLength(logged);
});

test('a mistyped setting is reported, and does not log against the wish behind it', async () => {
  const workspace = await workspaceWith('');
  writeFileSync(workspace.configFile, 'query_log: false');
  expect(() => logQuery(workspace, 'FROM t')).toThrow('Did you mean "queryLog"?');
  expect(loggedStatements(workspace)).toEqual([]);
});

test('a line that was cut short is marked, and the others are kept', async () => {
  const workspace = await workspaceWith('');
  logQuery(workspace, 'FROM t');
  appendFileSync(workspace.statePath('queries.jsonl'), '{"sql":"FRO');
  expect(loggedStatements(workspace)).toMatchObject([
    { sql: 'FROM t' },
    { place: 'queries.jsonl:2', fault: expect.stringContaining('damaged') },
  ]);
});

import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, cadastre, folderWith, parquet, start, tempFolder, writeFiles } from '@cadastre/testing';
import { eventually } from '@cadastre/testing/services';
import { expect, onTestFinished, test } from 'vitest';

const row = parquet("SELECT 9007199254740993 AS id, '=1+1' AS note, chr(27) || '[2J' AS raw");

async function workspace() {
  const folder = await folderWith({ 'lake/t/k=1/0.parquet': row });
  expect((await cadastre(folder, 'scan', 'lake', '--owner', 'ops')).stdout).toContain(
    '1 file seen = 1 catalogued + 0 skipped + 0 failed',
  );
  return folder;
}

test('exit codes tell done, findings, bad input and unreachable storage apart', async () => {
  const folder = await workspace();
  const code = async (...args) => (await cadastre(join(folder), ...args)).code;
  expect([await code('drift'), await code('find', 'k=1'), await code('find', 'k=2')]).toEqual([0, 0, 1]);
  expect([await code('show', 'x'), await code('lsit'), await code('list', '--nope'), await code('find', 'k')]).toEqual([
    2, 2, 2, 2,
  ]);
  const explained = (sql) => code('sql', '--explain', sql);
  expect([await explained('FROM t'), await explained('FROM x'), await explained('SELECT x FROM t')]).toEqual([0, 2, 2]);
  await writeFiles(folder, { 'lake/t/k=2/0.parquet': row });
  expect(await code('drift')).toBe(1);
  renameSync(join(folder, 'lake'), join(folder, 'away'));
  expect([await code('drift'), await code('refresh'), await code('sql', 'FROM t'), await code('find', 'k=1')]).toEqual([
    3, 3, 3, 3,
  ]);
});

test('commands work from a folder below the workspace, and --json is one value even on failure', async () => {
  const below = join(await workspace(), 'lake/t');
  const columns = [{ name: 'id', type: 'BIGINT' }, { name: 'note' }, { name: 'raw' }, { name: 'k' }];
  const asset = {
    name: 't',
    owner: 'ops',
    partitionKey: ['k'],
    files: 1,
    rows: 1,
    columns,
    verifiedAt: expect.any(String),
  };
  expect((await cadastre(below, 'list', '--json')).json).toMatchObject([asset]);
  expect((await cadastre(below, '--json', 'show', 't')).json).toMatchObject(asset);
  const { json, stderr } = await cadastre(tempFolder(), 'list', '--json');
  expect(json.error).toContain('no cadastre.yaml');
  expect(stderr).not.toContain('    at ');
});

test('results keep 64-bit integers, and text stays text in a spreadsheet and on a terminal', async () => {
  const folder = await workspace();
  const printed = async (...args) => (await cadastre(folder, 'sql', 'SELECT id, note, raw FROM t', ...args)).stdout;
  expect(await printed('--json')).toContain('"id":9007199254740993');
  expect(await printed('--format', 'csv')).toContain("9007199254740993,'=1+1,");
  expect(await printed('--format', 'csv', '--raw')).toContain('9007199254740993,=1+1,');
  expect(await printed()).toContain('9007199254740993  =1+1  \\u001b[2J');
  await printed('--output', 'out.parquet');
  expect((await cadastre(folder, 'sql', "SELECT note FROM 'out.parquet'", '--json')).json).toEqual([{ note: '=1+1' }]);
});

test('refresh --watch keeps up by itself', async () => {
  const folder = await workspace();
  const { child, done } = start(folder, process.execPath, [BIN, 'refresh', '--watch', '--interval', '0.1']);
  // It has to be gone before its folder is removed, or it may write there again.
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await done;
  });
  for (const k of [2, 3]) {
    await writeFiles(folder, { [`lake/t/k=${k}/0.parquet`]: row });
    await eventually(async () => expect((await cadastre(folder, 'show', 't', '--json')).json.files).toBe(k));
  }
});

async function lakes(names, tables) {
  const folder = await folderWith({ 'one.parquet': row });
  const bytes = readFileSync(join(folder, 'one.parquet'));
  const paths = names.flatMap((name) =>
    Array.from({ length: tables }, (_, i) => `${name}/${name}${i}/k=${i}/0.parquet`),
  );
  return { folder: await writeFiles(folder, Object.fromEntries(paths.map((path) => [path, bytes]))), bytes };
}

test('scans and a refresh at the same time lose nothing', async () => {
  const { folder } = await lakes(['a', 'b', 'c', 'd'], 20);
  await cadastre(folder, 'scan', 'a');
  const runs = await Promise.all(
    [['scan', 'b'], ['scan', 'c'], ['refresh'], ['scan', 'd'], ['scan', 'd']].map((args) => cadastre(folder, ...args)),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  expect((await cadastre(folder, 'drift', '--json')).json).toEqual({
    entries: 80,
    stale: [],
    behind: [],
    unchecked: [],
  });
  expect((await cadastre(folder, 'refresh', '--json')).json).toMatchObject({ assets: 80, added: [], removed: [] });
});

test.each(['scan', 'refresh'])('kill -9 at any moment of a %s leaves the old catalog or the new', async (command) => {
  const { folder, bytes } = await lakes(['a'], 150);
  const began = Date.now();
  await cadastre(folder, 'scan', 'a');
  const duration = Date.now() - began;
  let killed = 0;
  for (const [round, share] of [0.1, 0.5, 0.7, 0.8, 0.9, 1].entries()) {
    await writeFiles(
      folder,
      Object.fromEntries(Array.from({ length: 150 }, (_, i) => [`a/a${i}/k=${i}/${round + 1}.parquet`, bytes])),
    );
    const { child, done } = start(folder, process.execPath, [BIN, command, ...(command === 'scan' ? ['a'] : [])]);
    await sleep(duration * share);
    child.kill('SIGKILL');
    killed += Number((await done).code === null);
    const assets = (await cadastre(folder, 'list', '--json')).json;
    expect(assets).toHaveLength(150);
    expect(new Set(assets.map(({ files }) => files)).size).toBe(1);
    expect((await cadastre(folder, 'drift', '--json')).json.unchecked).toEqual([]);
  }
  expect(killed).toBeGreaterThan(0);
  expect((await cadastre(folder, 'refresh')).code).toBe(0);
  expect((await cadastre(folder, 'show', 'a0', '--json')).json.files).toBe(7);
});

test("show gives the bounds of a column's constraints", async () => {
  const folder = await workspace();
  await cadastre(folder, 'entity', 'draft', 't');
  const draft = readFileSync(join(folder, 'entities/t.yaml'), 'utf8');
  const bounds = '$&\n    constraints: { min: 0, exclusive_min: true, max: 9 }';
  await writeFiles(folder, { 'entities/t.yaml': draft.replace(/- name: k$/m, bounds) });
  await cadastre(folder, 'build');
  expect((await cadastre(folder, 'show', 't')).stdout).toMatch(/^k +BIGINT .*required.*, > 0, ≤ 9/m);
});

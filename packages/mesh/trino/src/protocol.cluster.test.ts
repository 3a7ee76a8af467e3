import { randomUUID } from 'node:crypto';
import { BIN, cadastre, start, tempFolder } from '@cadastre/testing';
import { eventually } from '@cadastre/testing/services';
import { useTrino } from '@cadastre/testing/trino-workspace';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, inject, test } from 'vitest';
import { TrinoClient } from './client.ts';
import { trinoSettings } from './settings.ts';

function workspaceWith(settings = {}) {
  const workspace = new Workspace(tempFolder());
  useTrino(workspace, settings);
  const sql = async (text, ...more) => {
    const { code, stdout, stderr } = await cadastre(workspace.root, 'sql', text, '--engine', 'trino', ...more);
    return { code, stdout, stderr };
  };
  return { workspace, sql, client: new TrinoClient(trinoSettings(workspace)) };
}

const numbers = (name) => `UNNEST(sequence(1, 10000)) ${name}(${name})`;

test('a long result comes whole and in order, over many pages', async () => {
  const { client } = workspaceWith();
  let [pages, next] = [0, 1];
  const select = `SELECT (b - 1) * 10000 + a, rpad('', 60, 'x') FROM ${numbers('a')}, UNNEST(sequence(1, 20)) b(b) ORDER BY 1`;
  for await (const rows of client.batches(select)) {
    pages++;
    for (const [value] of rows) if (Number(value) === next) next++;
  }
  expect(next).toBe(200_001);
  expect(pages).toBeGreaterThan(2);
});

test('errors give their cause and their exit code', async () => {
  const { sql } = workspaceWith();
  for (const [text, words] of [
    ['SELECT 1 +', 'SYNTAX_ERROR: line 1:11'],
    ['SELECT nope', "Column 'nope' cannot be resolved"],
    ['SELECT * FROM nowhere', 'does not exist'],
    [`SELECT 1 / (a - 9000) FROM ${numbers('a')}`, 'DIVISION_BY_ZERO'],
    ['/* select */ DROP TABLE t', 'read-only'],
    ['EXPLAIN ANALYZE DELETE FROM t', 'read-only'],
    ['SELECT 1; DROP TABLE t', 'SYNTAX_ERROR'],
  ]) {
    expect(await sql(text), text).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  }
  expect((await sql('SELECT 1 AS a, 2 AS a WHERE false;', '--format', 'csv')).stdout.trim()).toBe('a,a:1');
  expect(await workspaceWith({ catalog: 'lake' }).sql('SELECT 1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('trino.catalog'),
  });
});

test('Ctrl-C and a reader that leaves both cancel the query', async () => {
  const { workspace, client } = workspaceWith();
  const endless = `FROM ${numbers('a')}, ${numbers('b')}, ${numbers('c')}`;
  for (const [select, end] of [
    ['SELECT sum(a + b + c)', (child) => child.kill('SIGINT')],
    ['SELECT a, b, c', (child) => child.stdout.destroy()],
  ]) {
    const mark = `/* ${randomUUID()} */`;
    const { child, done } = start(workspace.root, process.execPath, [
      BIN,
      'sql',
      `${mark} ${select} ${endless}`,
      '--engine',
      'trino',
      '--format',
      'csv',
    ]);
    const state = async () =>
      (
        await client.texts(`SELECT state, error_code FROM system.runtime.queries WHERE starts_with(query, '${mark}')`)
      )[0];
    await eventually(async () => expect((await state())?.[0]).toBe('RUNNING'));
    end(child);
    await done;
    await eventually(async () => expect(await state()).toEqual(['FAILED', 'USER_CANCELED']), 20);
  }
});

test('a password works over https, and a wrong one or an unknown certificate is told without the password', async () => {
  const { secure } = inject('trino');
  expect(JSON.parse((await workspaceWith(secure).sql('SELECT current_user AS name', '--json')).stdout)).toEqual([
    { name: secure.user },
  ]);
  for (const [change, words] of [
    [{ password: 'not this one' }, 'refused the sign-in'],
    [{ ca: undefined }, 'trino.ca'],
  ]) {
    const { code, stderr } = await workspaceWith({ ...secure, ...change }).sql('SELECT 1');
    expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining(words) });
    expect(stderr).not.toMatch(/not this one|pa:ss/);
  }
});

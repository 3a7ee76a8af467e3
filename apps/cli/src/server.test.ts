import { execFile } from 'node:child_process';
import { cpSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, cadastre, folderWith, parquet, start, tempFolder, writeFiles } from '@cadastre/testing';
import { call } from '@cadastre/testing/http';
import { spawnServer, startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

/** Runs commands as someone on another machine: no workspace, and a home of their own. */
function visitor(url) {
  const home = tempFolder();
  const run = (words, env = {}) =>
    start(home, process.execPath, [BIN, ...words.split(' '), '--server', url], { XDG_CONFIG_HOME: home, ...env }).done;
  return { home, run };
}

test('commands go through the server that holds the registry, and do without it once it has ended', async () => {
  const root = await folderWith({ 'cadastre.yaml': 'server: { requireSignIn: true }' });
  const note = join(root, '.cadastre/server.json');
  const namesIn = async (folder) =>
    (await cadastre(folder, 'namespace', 'list', '--json')).json.map(({ name }) => name);
  const server = await spawnServer(root);
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(statSync(note).mode & 0o077).toBe(0);
  expect((await cadastre(root, 'namespace', 'create', 'lab')).code).toBe(0);
  expect((await cadastre(root, 'serve', '--port', '0')).stderr).toMatch(/holds this workspace already/);

  const copy = await folderWith({ 'cadastre.yaml': '' });
  cpSync(note, join(copy, '.cadastre/server.json'));
  expect(await namesIn(copy)).toEqual([]);
  const taken = await cadastre(copy, 'serve', '--port', new URL(server.url).port);
  expect([taken.code, taken.stderr]).toEqual([2, expect.stringMatching(/it is in use/)]);

  server.child.kill('SIGKILL');
  await server.done;
  expect(await namesIn(root)).toEqual(['lab']);
  const next = await spawnServer(root);
  await call(`${next.url}/api/users`);
  next.child.kill('SIGTERM');
  const { code, stderr } = await next.done;
  expect([code, existsSync(note)]).toEqual([0, false]);
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ route: '/api/users', status: 401 }));
});

test("a server that has taken the check history's lock still stops in good order", async () => {
  const root = await folderWith({ 'lake/orders/day=1/a.parquet': parquet('SELECT 1 AS id') });
  for (const words of ['scan lake', 'entity draft orders', 'check']) await cadastre(root, ...words.split(' '));
  const { url, child, done } = await spawnServer(root);
  expect((await call(`${url}/api/checks`)).status).toBe(200);
  child.kill('SIGTERM');
  expect(await done).toMatchObject({ code: 0, stderr: expect.stringContaining('stopping') });
});

test('login keeps a token for that server alone, and logout revokes it', async () => {
  const { url, registry, tokenFor } = await startServer();
  await registry.users.create({ name: 'ada', password: ' two words ' });
  const { home, run } = visitor(url);
  const login = (input, ...more) =>
    new Promise((resolve) => {
      const child = execFile(
        process.execPath,
        [BIN, 'login', 'ada', '--server', url, ...more],
        { env: { XDG_CONFIG_HOME: home } },
        (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
  expect((await run('namespace create lab')).stderr).toContain(`Run "cadastre login --server ${url}"`);
  expect(await login('two words\n', '--password-stdin')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/wrong/),
  });
  expect((await login(' two words \n', '--password-stdin')).code).toBe(0);
  expect(statSync(join(home, 'cadastre/tokens.json')).mode & 0o077).toBe(0);
  expect((await run('namespace create lab --json')).json.owner_user).toBe('ada');
  const other = await startServer();
  const elsewhere = await start(home, process.execPath, [BIN, 'namespace', 'list'], {
    XDG_CONFIG_HOME: home,
    CADASTRE_SERVER: other.url,
  }).done;
  expect([elsewhere.code, other.log.join()]).toEqual([0, expect.stringContaining('/api/namespaces')]);

  const CADASTRE_TOKEN = (await login(await tokenFor('ada'), '--token-stdin', '--print-token')).stdout;
  expect((await run('logout')).code).toBe(0);
  expect((await run('namespace create a')).code).toBe(2);
  expect((await run('logout --all --json', { CADASTRE_TOKEN })).json.revoked).toBe('ada');
  expect((await run('namespace create a', { CADASTRE_TOKEN })).stderr).toMatch(/revoked/);
  await other.close();
  expect((await visitor(other.url).run('list')).code).toBe(3);
});

test("the catalog's commands print the same with --server", async () => {
  const scenario =
    'rows: { assets: [orders] }\narrangements: { central: { key: [day] } }\nquestions: { one: { select: [id], where: { day: 1 } } }\nmixes: { A: { one: 1 } }';
  const root = await folderWith({ 'lake/orders/day=1/a.parquet': parquet('SELECT 1 AS id'), 's.yaml': scenario });
  const { url } = await startServer({ root, config: 'scenario: s.yaml' });
  const { run } = visitor(url);
  const here = (words) => cadastre(root, ...words.split(' '));
  const expectSame = async (words) => {
    const [theirs, ours] = await Promise.all([run(words), here(words)]);
    const shown = ({ code, stdout }) => [words, code, stdout.replace(/\d\d:\d\d UTC/g, '')];
    // A snippet names the server that was asked, or else the one that `serve` would start.
    expect(shown(theirs)).toEqual(
      shown({ code: ours.code, stdout: ours.stdout.replaceAll('http://127.0.0.1:8080', url) }),
    );
    return ours.code;
  };
  await here('scan lake --owner shop');
  for (const words of ['list', 'show orders --files', 'search ord', 'find day=1 --columns id --all', 'measure'])
    expect(await expectSame(words)).toBe(0);
  expect((await run('show order')).stderr).toMatch(/Did you mean "orders"/);
  expect((await run('measure s.yaml')).code).toBe(2);
  await here('entity draft orders');
  expect((await run('check')).stderr).toMatch(/has no results/);
  await writeFiles(root, { 'lake/orders/day=2/a.parquet': parquet("SELECT 'x' AS id") });
  expect(await expectSame('drift')).toBe(1);
  const checked = await here('check --json');
  const recorded = await run('check orders --json');
  expect([recorded.code, recorded.json.summary]).toEqual([1, checked.json.summary]);
});

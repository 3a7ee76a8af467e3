import { connectRegistry } from '@cadastre/client/remote-registry';
import { StorageError } from '@cadastre/core/errors';
import { importFrom } from '@cadastre/registry/transfer/import';
import { cadastre, folderWith } from '@cadastre/testing';
import { FIXTURE, listed, runCases } from '@cadastre/testing/mql-cases';
import { startPostgres } from '@cadastre/testing/postgres';
import { spawnServer, startServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { expect, onTestFinished, test } from 'vitest';

function clientOf({ url }, token) {
  const client = connectRegistry(url, { token });
  onTestFinished(() => client.close());
  return client;
}

test.each(['duckdb', 'postgres'])('every acknowledged write outlasts kill -9, on %s', async (store) => {
  const first = await startServer({ config: store === 'postgres' ? { database: await startPostgres() } : {} });
  await first.registry.users.create({ name: 'ada' });
  await first.registry.namespaces.create({ name: 'lab', owner_user: 'ada' });
  await first.registry.datasets.create({ namespace: 'lab', name: 'all' });
  const token = await first.tokenFor('ada');
  await first.close();

  const [declared, changed] = [[], []];
  let next = 0;
  for (let round = 1; round <= 3; round++) {
    const server = await spawnServer(first.workspace.root);
    const client = clientOf(server, token);
    const write = async () => {
      for (;;) {
        const n = next++;
        const batch = ['a', 'b', 'c'].map((part) => ({ did: `lab:${n}${part}`, size: 1, metadata: { 'run.n': n } }));
        await client.files.declare(batch, { dataset: 'lab:all' });
        declared.push(n);
        // With declarations alone, the embedded store is killed with many in its intake.
        if (round === 2) continue;
        await client.files.update(`lab:${n}a`, { size: 2 });
        changed.push(n);
      }
    };
    const enough = declared.length + 40;
    const writers = Array.from({ length: 6 }, () => write().catch((error) => error));
    await eventually(() => expect(declared.length).toBeGreaterThan(enough), 60);
    server.child.kill('SIGKILL');
    for (const error of await Promise.all(writers)) expect(error).toBeInstanceOf(StorageError);
    await server.done;
  }

  const client = clientOf(await spawnServer(first.workspace.root), token);
  const runsOf = async (mql) =>
    (await listed(client.query(mql, { metadata: true }))).map(({ metadata }) => metadata['run.n']);
  const stored = await runsOf('files from lab:all where run.n >= 0');
  expect(stored).toEqual(expect.arrayContaining(declared));
  expect(await runsOf('files where size = 2')).toEqual(expect.arrayContaining(changed));
  // A batch that was not acknowledged is there whole or not at all.
  expect([stored.length, (await client.count('files')).count]).toEqual(Array(2).fill(new Set(stored).size * 3));
});

test('a backup of the embedded store answers the MQL cases from PostgreSQL, over HTTP', async () => {
  const embedded = await startServer();
  await importFrom(embedded.registry, FIXTURE);
  const { file } = (await cadastre(embedded.workspace.root, 'backup', `${await folderWith({})}/b.gz`, '--json')).json;
  const shared = await startServer({ config: { database: await startPostgres() } });
  await shared.registry.namespaces.create({ name: 'earlier' });
  await shared.registry.files.declare([{ did: 'earlier:a', size: 1, metadata: { 'core.runs': [1] } }]);
  expect((await cadastre(shared.workspace.root, 'restore', file, '--replace')).code).toBe(0);
  const client = clientOf(shared);
  expect(await client.namespaces.get('earlier')).toBeUndefined();
  const { cases, wrong } = await runCases((mql, options) => listed(client.query(mql, options)));
  expect([cases > 300, wrong]).toEqual([true, []]);
});

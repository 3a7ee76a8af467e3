import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, tempFolder } from '@cadastre/testing';
import { FIXTURE } from '@cadastre/testing/mql-cases';
import { expect, test } from 'vitest';

test('import starts a workspace, and query gives each format', async () => {
  const root = tempFolder();
  expect((await cadastre(root, 'import', FIXTURE, '--json')).json.added.file).toBe(400);
  const query = (...args) => cadastre(root, 'query', ...args);
  expect((await query('fids f001', '--json')).json).toMatchObject([{ fid: 'f001', namespace: 'hd-protodune' }]);
  expect((await query('files from all limit 1', '--namespace', 'dune', '--format', 'rucio')).stdout).toMatch(
    /^[\w-]+:\S+\n$/,
  );
  expect(
    (await query('files where x.big > $n', '--param', 'n=9223372036854775806', '--jsonl', '--metadata')).stdout,
  ).toContain('9223372036854775807');
  expect((await query('files', '--include-retired', '--count', '--json')).json.count).toBe(400);
  expect(await query('files from dune:al', '--json')).toMatchObject({
    code: 0,
    stdout: '[]\n',
    stderr: expect.stringContaining('Did you mean dune:all?'),
  });
  expect(await query('files where')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^Error: Line 1, column 12: Expected [^\n]*\n.*\n +\^\n$/),
  });
  expect((await query('files from mc:gen', '--save-as', 'dune:copy', '--json')).json.added).toBe(49);
});

test('a registry is built and moved with commands', async () => {
  const [root, other] = [tempFolder(), tempFolder()];
  writeFileSync(
    join(root, 'batch.json'),
    '[{"name": "b", "size": 2, "parents": ["lab:a"], "metadata": {"core.run": 8}}]',
  );
  for (const line of [
    'user add keeper',
    'role add team keeper',
    'namespace create lab --owner-role team',
    'category create core --definitions {"run":{"type":"int"}}',
    'file declare lab:a --size 9007199254740993 --set core.run=7 --set code=007',
    'file declare batch.json --namespace lab',
    'file rename lab:b c',
    'dataset create lab:set lab:a --frozen',
    'export all.jsonl',
  ]) {
    expect(await cadastre(root, ...line.split(' ')), line).toMatchObject({ code: 0 });
  }
  await cadastre(other, 'import', join(root, 'all.jsonl'));
  const shown = await cadastre(other, 'file', 'show', 'lab:a', '--json');
  expect(shown.stdout).toContain('"size":9007199254740993');
  expect(shown.json).toMatchObject({
    metadata: { 'core.run': 7, code: '007' },
    children: [{ name: 'c' }],
    datasets: [{ name: 'set' }],
  });
  expect(await cadastre(other, 'file', 'retire', 'lab:a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is frozen'),
  });
  expect(await cadastre(other, 'file', 'update', 'lab:c', '--set', 'core.run=x')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Expected a whole number'),
  });
});

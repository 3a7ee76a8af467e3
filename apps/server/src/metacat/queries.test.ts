import { StorageError } from '@cadastre/core/errors';
import { MqlError } from '@cadastre/mql/error';
import { framed } from '@cadastre/registry/framing';
import { importFrom } from '@cadastre/registry/transfer/import';
import { dataClient, startLab } from '@cadastre/testing/metacat';
import { FIXTURE, runCases } from '@cadastre/testing/mql-cases';
import { startServer } from '@cadastre/testing/server';
import { expect, test, vi } from 'vitest';

const fids = ({ json }) => json.map(({ fid }) => fid);

test('every MQL case is answered over this protocol', async () => {
  const { url, registry } = await startServer();
  await importFrom(registry, FIXTURE);
  const ask = dataClient(url);
  const { cases, wrong } = await runCases(async (mql, { namespace = '', includeRetired }) => {
    const answer = await ask(
      `query?namespace=${namespace}&include_retired_files=${includeRetired ? 'yes' : 'no'}`,
      mql,
    );
    if (answer.status === 200) return answer.json;
    const isMql = answer.status === 400 && /^MQL(Syntax|Compilation|Execution)Error: /.test(answer.text);
    throw isMql ? new MqlError('meaning', answer.text) : new Error(answer.text);
  });
  expect(wrong).toEqual([]);
  expect(cases).toBeGreaterThan(300);
});

test('a result is a stream, and a summary is not', async () => {
  const { anonymous } = await startLab();
  const result = await anonymous('query?with_meta=yes&with_provenance=yes', 'files lab:a');
  expect(result).toMatchObject({
    type: 'application/json-seq',
    json: [{ metadata: { 'core.run': 9 }, parents: [], children: [] }],
  });
  expect(await anonymous('query', 'files lab:none')).toMatchObject({ type: 'application/json-seq', text: '' });
  expect(await anonymous('query?summary=count', 'files')).toMatchObject({
    type: 'application/json',
    json: { count: 4, total_size: 40 },
  });
  expect((await anonymous('query?summary=keys', 'files')).json).toEqual(['core.run']);
  expect((await anonymous('query?summary=all', 'files')).status).toBe(400);
  expect((await anonymous('query', '')).json).toEqual([]);
});

test('a query may come in the URL, in a form, or in a body of any type', async () => {
  const { url } = await startLab();
  const mql = 'files where core.run = +9';
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  for (const [tail, init] of [
    [`&query=${encodeURIComponent(mql)}`, {}],
    ['', { method: 'POST', body: new URLSearchParams({ query: mql }) }],
    ['', { method: 'POST', body: mql, headers: form }],
    ['', { method: 'POST', body: mql, headers: { 'content-type': 'application/json' } }],
    ['', { method: 'POST', body: Buffer.from(mql) }],
  ]) {
    expect(await (await fetch(`${url}/data/query?summary=count${tail}`, init)).json()).toMatchObject({ count: 2 });
  }
  expect((await fetch(`${url}/data/query`, { method: 'POST', body: Buffer.from('files "ü"', 'latin1') })).status).toBe(
    400,
  );
});

test('what follows trimquery is not read as parameters', async () => {
  const { owner } = await startLab();
  expect(fids(await owner('query?with_meta=no&trimquery=100%zz&save_as=lab:stray&query=files', 'files lab:a'))).toEqual(
    ['lab-a'],
  );
  expect((await owner('dataset?dataset=lab:stray')).status).toBe(404);
});

test('save_as and add_to give the files that they stored', async () => {
  const { owner } = await startLab();
  for (const mql of ['files where', 'datasets lab:all'])
    expect((await owner('query?save_as=lab:kept', mql)).status).toBe(400);
  const saved = await owner('query?save_as=kept&namespace=lab&with_meta=yes', 'files a');
  expect(saved.json).toMatchObject([{ fid: 'lab-a', metadata: { 'core.run': 9 } }]);
  expect(fids(await owner('query?add_to=lab:kept', 'files from lab:all - files from lab:kept'))).toEqual(['lab-b']);
  expect(fids(await owner('dataset_files?dataset=lab:kept')).sort()).toEqual(['lab-a', 'lab-b']);
  expect((await owner('query?save_as=lab:nothing', 'files lab:none')).status).toBe(200);
  const refusals = {
    'save_as=lab:kept': 409,
    'save_as=none:x': 404,
    'add_to=lab:none': 404,
    'add_to=lab:kept&summary=count': 400,
  };
  for (const [flags, status] of Object.entries(refusals))
    expect((await owner(`query?${flags}`, 'files')).status).toBe(status);
});

test('named queries are saved, found, and updated without losing what the protocol cannot send', async () => {
  const { owner, registry } = await startLab();
  const query = { namespace: 'lab', name: 'q', source: 'files where core.run > $run' };
  await registry.queries.save({
    ...query,
    source: 'files where core.run = $run or size = $size',
    description: 'Mine',
    parameters: { run: 9, size: 1 },
  });
  expect((await owner('create_named_query', query)).status).toBe(409);
  const { json } = await owner('create_named_query?update=yes', { ...query, parameters: [] });
  expect(json).toMatchObject({ ...query, description: 'Mine', parameters: { run: 9 } });
  expect((await owner('named_query?namespace=lab&name=q')).json).toEqual(json);
  expect([
    (await owner('named_queries?namespace=lab')).json,
    (await owner('named_queries?namespace=team')).json,
  ]).toEqual([[json], []]);
  expect((await owner('search_queries', 'queries matching lab:*')).json).toEqual([json]);
  expect((await owner('search_queries', 'files')).status).toBe(400);
  expect((await owner('named_query?namespace=lab&name=none')).status).toBe(404);
});

test('a failure in mid-stream ends in an error record and a broken connection', async () => {
  const { url, registry } = await startLab();
  const failAfter = (batches) =>
    vi.spyOn(registry, 'as').mockReturnValue({
      query: async () => ({
        async *bytes(prefix) {
          for (const lines of batches) yield framed(lines, prefix);
          throw new StorageError('The store went away.');
        },
      }),
    });
  failAfter([['{"fid":"1"}']]);
  const response = await fetch(`${url}/data/query?query=files`);
  let text = '';
  const reading = async () => {
    for await (const piece of response.body) text += Buffer.from(piece);
  };
  await expect(reading()).rejects.toThrow('terminated');
  expect(text).toBe('\x1e{"fid":"1"}\n\x1e{"error":{"type":"MQLExecutionError","value":"The store went away."}}\n');
  failAfter([]);
  expect((await fetch(`${url}/data/query?query=files`)).status).toBe(503);
});

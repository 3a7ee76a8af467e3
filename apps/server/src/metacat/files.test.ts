import { startLab } from '@cadastre/testing/metacat';
import { expect, test } from 'vitest';

const DECLARE = 'declare_files?dataset=lab:all';
const file = (name, more = {}) => ({ namespace: 'lab', name, size: 1, metadata: {}, ...more });
const fids = (files) => files.map(({ fid }) => fid);

test('a declaration keeps text, large integers and whole floats as they were sent', async () => {
  const { owner, anonymous } = await startLab();
  const pairs = ['"a.city":"Zürich \\"x\\"\\n"', '"a.big":18446744073709551615', '"a.float":120.0', '"a.list":[1.0,2]'];
  const body = `[{"namespace":"lab","name":"x","size":9007199254740993,"fid":null,"retired":false,"metadata":{${pairs}}}]`;
  const declared = await owner(DECLARE, body);
  expect(declared.json).toMatchObject([{ name: 'x', creator: 'owner', created_timestamp: expect.any(Number) }]);
  await owner('update_file', '{"did":"lab:x","metadata":{"a.later":3.0}}');
  for (const { text } of [await anonymous('file?did=lab:x'), await anonymous('query?with_meta=yes', 'files lab:x')]) {
    const tight = text.replace(/([:,]) (?=["\d[{])/g, '$1');
    for (const pair of [...pairs, '"a.later":3.0', '"size":9007199254740993']) expect(tight).toContain(pair);
  }
});

test('a declaration takes each form of name and parent', async () => {
  const { owner } = await startLab();
  const { json } = await owner('declare_files?dataset=all&namespace=lab', [
    { did: 'lab:x', fid: 'x1', size: 1, parents: ['lab-a', { name: 'b' }, { did: 'team:a' }] },
    { name: null, auto_name: 'auto_$fid', size: 1, parents: [{ fid: 'x1', namespace: 'lab', name: 'x' }] },
  ]);
  expect(json[1].name).toBe(`auto_${json[1].fid}`);
  const x = (await owner('file/x1?with_datasets=yes')).json;
  expect(fids(x.parents).sort()).toEqual(['lab-a', 'lab-b', 'team-a']);
  expect(x).toMatchObject({ children: [{ fid: json[1].fid }], datasets: [{ namespace: 'lab', name: 'all' }] });
});

test('a dry run answers 200 and stores nothing, and a flag that is not yes or no is refused', async () => {
  const { owner } = await startLab();
  const dry = await owner(`${DECLARE}&dry_run=yes`, [file('x')]);
  expect([dry.status, dry.json]).toEqual([200, [{ namespace: 'lab', name: 'x', fid: expect.any(String) }]]);
  expect((await owner(`${DECLARE}&dry_run=true`, [file('x')])).status).toBe(400);
  expect((await owner('file/lab:x')).status).toBe(404);
});

test('taken names give 409 with every one on a line, and nothing is stored', async () => {
  const { owner } = await startLab();
  const many = Array.from({ length: 120 }, (_, i) => file(`f${i}`));
  await owner(DECLARE, many);
  const { status, type, text } = await owner(DECLARE, [file('new'), ...many, file('other', { fid: 'lab-a' })]);
  expect([status, type]).toEqual([409, 'text/plain; charset=utf-8']);
  expect(text.split('\n').slice(1)).toEqual([...many.map(({ name }) => `  lab:${name}`), '  lab:a']);
  expect((await owner('file/lab:new')).status).toBe(404);
});

test('bad records give 488 in the shape that the client prints', async () => {
  const { owner, registry } = await startLab();
  await registry.categories.create({ path: 'core', definitions: { run: { type: 'int' } } });
  const inner = (name, reason) => ({
    message: expect.stringContaining('validation error'),
    metadata_errors: [{ name, reason: expect.stringMatching(reason) }],
  });
  const everywhere = [
    [{ checksums: { adler32: 'abcd' } }, inner('checksums.adler32', /^value is wrong length /)],
    [{ checksums: { adler32: 'xy123456' } }, inner('checksums.adler32', /invalid digit/)],
    [{ metadata: { 'core.run': 'x' } }, inner('core.run', /whole number/)],
    [{ metadata: { plain: 1 } }, { message: 'Metadata parameter without a category: plain' }],
  ];
  const declaring = [
    { size: null },
    { name: null },
    { namespace: 'team' },
    { namespace: 'none' },
    { parents: [{ did: 'lab:none' }] },
    { parents: ['none'] },
  ];
  for (const [fields, item] of [
    ...everywhere,
    ...declaring.map((fields) => [fields, { message: expect.any(String) }]),
  ]) {
    const { status, type, json } = await owner(DECLARE, [file('good'), file('bad', fields)]);
    expect([fields, status, type]).toEqual([fields, 488, 'application/json']);
    expect(json.metadata_errors).toMatchObject([{ index: 1, ...item }]);
  }
  for (const [fields, item] of everywhere) {
    const { status, json } = await owner('update_file', { fid: 'lab-a', ...fields });
    expect([status, json.metadata_errors]).toMatchObject([488, [item]]);
  }
  expect((await owner('file/lab:good')).status).toBe(404);
});

test('a declaration with no dataset, no files or no JSON is refused', async () => {
  const { owner } = await startLab();
  expect((await owner('declare_files?dataset=lab:none', [file('x')])).status).toBe(400);
  expect((await owner('declare_files?dataset=none:all', [file('x')])).status).toBe(404);
  expect((await owner('declare_files', [file('x')])).status).toBe(400);
  for (const body of ['[]', '', '[{', '{}', '[null]', `${'['.repeat(50_000)}1.0${']'.repeat(50_000)}`]) {
    expect((await owner(DECLARE, body)).status).toBe(400);
  }
});

test('files are found by each form of name', async () => {
  const { owner, anonymous } = await startLab();
  await owner(DECLARE, [file('dir/x.root', { fid: 'x1' })]);
  for (const path of ['?fid=x1', '?did=lab:dir/x.root', '?namespace=lab&name=dir/x.root', '/lab:dir/x.root', '/x1']) {
    expect((await anonymous(`file${path}`)).json).toMatchObject({
      fid: 'x1',
      metadata: {},
      parents: [],
      updated_by: null,
    });
  }
  expect((await anonymous('file/x1?with_metadata=no&with_provenance=no')).text).not.toMatch(/metadata|parents/);
  expect((await anonymous('file?name=a')).status).toBe(400);
  const some = await anonymous('files', [{ fid: 'x1' }, { did: 'lab:a' }, { namespace: 'lab', name: 'none' }]);
  expect(fids(some.json)).toEqual(['x1', 'lab-a']);
  expect((await anonymous('files', [])).json).toEqual([]);
});

test('an update adds, or replaces only the fields that are given', async () => {
  const { owner } = await startLab();
  const update = async (change) => (await owner('update_file', { namespace: 'lab', name: 'a', ...change })).json;
  expect(
    await update({ mode: 'add-update', size: 5, metadata: { 'a.b': 1 }, parents: [{ fid: 'lab-b' }] }),
  ).toMatchObject({
    size: 5,
    metadata: { 'a.b': 1, 'core.run': 9 },
    updated_by: 'owner',
  });
  const replaced = await update({ mode: 'replace', parents: [{ namespace: 'team', name: 'a' }] });
  expect([fids(replaced.parents), replaced.metadata]).toEqual([['team-a'], { 'a.b': 1, 'core.run': 9 }]);
  expect((await owner('update_file', { fid: 'lab-a', children: [{ fid: 'team-a' }] })).status).toBe(400);
  expect((await owner('update_file', { fid: 'lab-a', mode: 'merge' })).status).toBe(400);
  expect((await owner('update_file', { fid: 'none', size: 1 })).status).toBe(404);
});

test('metadata changes in many files at once, skipping unknown ones', async () => {
  const { owner } = await startLab();
  const change = (mode, metadata) =>
    owner('update_file_meta', { files: [{ fid: 'lab-a' }, { fid: 'none' }], mode, metadata });
  const a = { fid: 'lab-a', namespace: 'lab', name: 'a' };
  expect((await change('update', { 'a.b': 1 })).json).toEqual([{ ...a, metadata: { 'a.b': 1, 'core.run': 9 } }]);
  expect((await change('replace', { 'a.c': 2 })).json).toEqual([{ ...a, metadata: { 'a.c': 2 } }]);
  expect(await change('update', { plain: 1 })).toMatchObject({
    status: 400,
    text: 'Metadata parameter without a category: plain',
  });
});

test('a file is retired, brought back and deleted', async () => {
  const { owner } = await startLab();
  const listed = async (flags = '') => fids((await owner(`dataset_files?dataset=lab:all${flags}`)).json).sort();
  for (const _ of [1, 2]) {
    expect((await owner('retire_file', { fid: 'lab-a', retire: true })).json).toMatchObject({
      retired: true,
      retired_by: 'owner',
    });
  }
  expect([await listed(), await listed('&include_retired_files=yes')]).toEqual([['lab-b'], ['lab-a', 'lab-b']]);
  expect((await owner('dataset?dataset=lab:all&exact_file_count=yes')).json.file_count).toBe(1);
  expect((await owner('retire_file', { fid: 'lab-a', retire: false })).json.retired).toBe(false);
  expect((await owner('delete_file', { namespace: 'lab', name: 'b' })).json).toEqual({ fid: 'lab-b' });
  expect(await listed()).toEqual(['lab-a']);
  expect((await owner('delete_file', { fid: 'lab-b' })).status).toBe(404);
});

test("a move takes the caller's own files and lists the others", async () => {
  const { owner } = await startLab();
  await owner('create_namespace?name=attic');
  expect((await owner('move_files', { namespace: 'attic', files: [{ did: 'lab:a' }] })).json).toEqual({
    files_moved: 1,
    errors: [],
    nerrors: 0,
  });
  expect((await owner('move_files', { namespace: 'attic', query: 'files where name = b' })).json).toEqual({
    files_moved: 1,
    errors: [expect.stringContaining('team:b')],
    nerrors: 1,
  });
  expect(fids((await owner('files', [{ did: 'attic:a' }, { did: 'attic:b' }, { did: 'team:b' }])).json)).toEqual([
    'lab-a',
    'lab-b',
    'team-b',
  ]);
  expect((await owner('move_files', { namespace: 'none', files: ['lab-a'] })).status).toBe(404);
  expect((await owner('move_files', { namespace: 'team', files: ['lab-a'] })).status).toBe(401);
});

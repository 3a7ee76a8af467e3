import { startLab } from '@cadastre/testing/metacat';
import { expect, test } from 'vitest';

const names = ({ json }) => json.map(({ name }) => name);

test('namespaces are made, listed by owner and counted', async () => {
  const { member, anonymous } = await startLab();
  const made = await member('create_namespace?name=mine&description=C%2B%2B+jobs');
  expect(made.json).toMatchObject({ name: 'mine', owner_user: 'member', owner_role: null, description: 'C++ jobs' });
  expect(await member('create_namespace?name=mine')).toMatchObject({
    status: 409,
    text: expect.stringContaining('exists'),
  });
  expect((await member('create_namespace?name=a%20b')).status).toBe(400);
  expect(names(await anonymous('namespaces'))).toEqual(['lab', 'mine', 'team']);
  expect(names(await anonymous('namespaces?owner_user=member'))).toEqual(['mine', 'team']);
  expect(names(await anonymous('namespaces?owner_user=member&directly=yes'))).toEqual(['mine']);
  expect(names(await anonymous('namespaces?owner_role=crew'))).toEqual(['team']);
  expect(names(await anonymous('namespaces', ['team', 'none']))).toEqual(['team']);
  expect((await anonymous('namespace?name=mine')).json).toEqual(made.json);
  expect((await anonymous('namespace?name=none')).status).toBe(404);
  expect((await anonymous('namespace_counts?name=lab')).json).toEqual({ nfiles: 2, ndatasets: 2, nqueries: 0 });
});

test("a dataset is made from a query, with the client's requirements", async () => {
  const { owner } = await startLab();
  const create = (more) =>
    owner('create_dataset', { namespace: 'lab', name: 'new', files_query: null, subsets_query: null, ...more });
  for (const files_query of ['datasets lab:all', 'files where'])
    expect((await create({ files_query })).status).toBe(400);
  expect((await create({ subsets_query: 'datasets lab:all' })).status).toBe(400);
  expect((await create({ metadata: { plain: 1 } })).text).toBe('Metadata parameter without a category: plain');
  expect((await create({ namespace: 'none' })).status).toBe(404);
  const rules = { 'core.run': { type: 'int', required: true } };
  const { json } = await create({ frozen: true, files_query: 'files a, b', metadata_requirements: rules });
  expect(json).toMatchObject({ frozen: true, file_count: 2, file_meta_requirements: rules });
  expect((await create({})).status).toBe(409);
  expect((await owner('add_files?dataset=lab:new', { file_list: [{ fid: 'team-a' }] })).status).toBe(403);
});

test('a dataset is changed and removed', async () => {
  const { owner } = await startLab();
  await owner('create_dataset', { namespace: 'lab', name: 'x/y', metadata: { 'a.b': 1 } });
  const update = (change) => owner('update_dataset?dataset=lab:x/y', change);
  expect((await update({ metadata: { 'a.c': 2 }, mode: 'update' })).json.metadata).toEqual({ 'a.b': 1, 'a.c': 2 });
  expect((await update({ metadata: { 'a.d': 3 }, mode: 'replace' })).json.metadata).toEqual({ 'a.d': 3 });
  expect((await update({ description: 'd', mode: 'replace' })).json).toMatchObject({
    description: 'd',
    metadata: { 'a.d': 3 },
  });
  expect((await update({ metadata: { plain: 1 } })).status).toBe(400);
  expect((await owner('remove_dataset/lab:x/y')).text).toBe('OK');
  expect(await owner('remove_dataset/lab:x/y')).toMatchObject({
    status: 404,
    text: expect.stringContaining('not found'),
  });
});

test('files join and leave a dataset by list or by query', async () => {
  const { owner } = await startLab();
  const add = (body) => owner('add_files?dataset=lab:empty', { namespace: null, ...body });
  const remove = (body) => owner('remove_files', { dataset_namespace: 'lab', dataset_name: 'empty', ...body });
  expect((await add({ namespace: 'team', file_list: [{ name: 'a' }, { name: 'none' }] })).json).toEqual({
    files_added: 1,
  });
  await owner('create_named_query', { namespace: 'lab', name: 'every', source: 'files', parameters: [] });
  expect((await add({ query: 'files selected by lab:every' })).json).toEqual({ files_added: 3 });
  for (const body of [{}, { file_list: [] }, { query: 'files', file_list: [{ fid: 'lab-a' }] }, { query: 'files (' }]) {
    expect([(await add(body)).status, (await remove(body)).status]).toEqual([400, 400]);
  }
  expect((await remove({ query: 'files from team:all' })).json).toEqual({ files_removed: 2 });
  expect((await remove({ file_list: [{ fid: 'lab-a' }] })).json).toEqual({ files_removed: 1 });
  expect((await owner('dataset_count?dataset=lab:empty')).json).toEqual({ file_count: 1 });
  await owner('update_dataset?dataset=lab:empty', { monotonic: true });
  expect((await remove({ query: 'files' })).status).toBe(403);
});

test('subsets are counted, and a cycle is refused', async () => {
  const { admin } = await startLab();
  const link = async (parent, child) => (await admin(`add_child_dataset?parent=${parent}&child=${child}`)).status;
  expect([
    await link('lab:all', 'lab:empty'),
    await link('lab:all', 'lab:empty'),
    await link('lab:empty', 'team:all'),
  ]).toEqual([200, 200, 200]);
  expect([
    await link('team:all', 'lab:all'),
    await link('lab:all', 'lab:all'),
    await link('lab:all', 'lab:none'),
  ]).toEqual([400, 400, 404]);
  expect((await admin('dataset_counts?dataset=lab:all')).json).toEqual({
    dataset: 'lab:all',
    file_count: 2,
    parent_count: 0,
    child_count: 1,
    superset_count: 0,
    subset_count: 2,
  });
  expect((await admin('query?with_provenance=yes', 'datasets lab:empty')).json).toMatchObject([
    { parents: ['lab:all'], children: ['team:all'] },
  ]);
  expect((await admin('datasets?with_counts=no&with_file_counts=yes')).json.map((one) => one.file_count)).toEqual([
    2, 0, 2, 0,
  ]);
  for (const route of ['dataset', 'dataset_counts', 'dataset_files'])
    expect((await admin(`${route}?dataset=lab:none`)).status).toBe(404);
});

test('categories are open, and reports are for admins', async () => {
  const { admin, owner, anonymous, registry } = await startLab();
  await registry.categories.create({ path: 'core', definitions: { run: { type: 'int' } } });
  expect((await anonymous('categories')).json).toEqual([(await anonymous('category/core')).json]);
  expect(await anonymous('category/none')).toMatchObject({ status: 200, text: 'null' });
  const reports = {
    report_metadata_keys: ['core.run'],
    'report_metadata_values?key=core.run': ['10', '9'],
    'report_metadata_counts_ranges?keylist=core.run,a.b': {
      'core.run.count': 4,
      'core.run.min': '9',
      'core.run.max': '10',
      'a.b.count': 0,
      'a.b.min': '',
      'a.b.max': '',
    },
  };
  for (const [path, expected] of Object.entries(reports)) {
    expect((await admin(path)).json).toEqual(expected);
    expect([(await owner(path)).status, (await anonymous(path)).status]).toEqual([403, 403]);
  }
});

test('an imported dataset is listed whatever signs its name holds', async () => {
  const { anonymous, registry } = await startLab();
  const odd = ['a*', 'a b', 'all, team:all', 'x"\\\'#(+', 'Zürich', 'where', '-'];
  const lines = odd.map((name, i) => JSON.stringify({ did: `lab:f${i}`, size: 1, datasets: [`lab:${name}`] }));
  await registry.transfer.load({ source: 'odd', position: 0, lines, last: true, asIs: true });
  for (const [i, name] of odd.entries()) {
    expect(names(await anonymous(`dataset_files?dataset=lab:${encodeURIComponent(name)}`))).toEqual([`f${i}`]);
  }
});

import { jsonText, parseJson } from '@cadastre/core/json';
import { listed } from '@cadastre/testing/mql-cases';
import { storeRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';

const file = (name, more = {}) => ({ namespace: 'lab', name, fid: name, size: 1, ...more });
const refusal = (promise) =>
  promise.then(
    () => ({ reason: 'accepted' }),
    (error) => error,
  );
const names = async (registry, mql, options) =>
  (await listed(registry.query(mql, options))).map(({ name }) => name).sort();

async function lab(...files) {
  const registry = await storeRegistry();
  await registry.namespaces.create({ name: 'lab' });
  await registry.datasets.create({ namespace: 'lab', name: 'set' });
  await registry.files.declare(files, { dataset: 'lab:set' });
  return registry;
}

test('a file keeps its values exactly, and its id through a rename', async () => {
  const text = String.raw`{"a":9223372036854775807,"b":120.0,"c":"Zürich \"x\"\n\\'); DROP TABLE files;--😀","__proto__":{"y":[null]},"e":1e+300}`;
  const registry = await lab();
  const [made] = await registry.files.declare([{ did: 'lab:x', size: 2n ** 63n - 1n, metadata: parseJson(text) }]);
  expect(made.fid).toMatch(/^[A-Za-z0-9]{16}$/);
  await registry.files.update('lab:x', { name: 'y', metadata: { z: 1 } });
  expect(await registry.files.get('lab:x')).toBeUndefined();
  const found = await registry.files.get(made.fid, { metadata: true });
  expect(found).toMatchObject({ name: 'y', size: 2n ** 63n - 1n });
  expect(Object.entries(found.metadata).sort()).toEqual([...Object.entries(parseJson(text)), ['z', 1]].sort());
  expect(jsonText(found.metadata)).toContain('"b":120.0');
  expect(await names(registry, 'files where __proto__["y"] present and constructor not present')).toEqual(['y']);
});

test('a record is the same whether it is looked up alone or among many', async () => {
  const odd = { size: 2n ** 63n - 1n, checksums: { adler32: '0a1b2c3d' }, metadata: parseJson('{"a":120.0}') };
  const files = Array.from({ length: 12 }, (_, i) => file(`f${i}`, { parents: i ? ['f0'] : [] }));
  const registry = await lab(...files, file('odd', { ...odd, creator: 'a "b"\\\n', created_timestamp: 1.7e9 + 1e-6 }));
  await registry.files.update('f1', { retired: true });
  const specs = ['odd', ...files.map(({ fid }) => fid)];
  for (const detail of [{}, { metadata: true, provenance: true, datasets: true }]) {
    const alone = await Promise.all(specs.map((spec) => registry.files.get(spec, detail)));
    expect(alone).toEqual(await registry.files.getMany(specs, detail));
    expect(alone[0]).toMatchObject({ size: odd.size, creator: 'a "b"\\\n', retired_by: null });
  }
});

test('a query follows a dataset as it grows, goes and is made again', async () => {
  const registry = await lab(file('a'));
  const state = async () => [
    await names(registry, 'files from lab:set'),
    (await listed(registry.query('datasets lab:set'))).map(({ file_count }) => file_count),
  ];
  expect(await state()).toEqual([['a'], [1]]);
  await registry.files.declare([file('b')], { dataset: 'lab:set' });
  expect(await state()).toEqual([['a', 'b'], [2]]);
  await registry.datasets.remove('lab:set');
  await registry.datasets.create({ namespace: 'lab', name: 'other' }, { files: ['a'] });
  expect(await state()).toEqual([[], []]);
  await registry.datasets.create({ namespace: 'lab', name: 'set' }, { files: ['b'] });
  expect(await state()).toEqual([['b'], [1]]);
});

test('a batch is all or nothing, and names each bad record', async () => {
  const registry = await lab(file('old'));
  const { problems, message } = await refusal(
    registry.files.declare([
      file('good'),
      file('old'),
      file('a b', { fid: 'x' }),
      file('c', { size: -1 }),
      file('d', { checksums: { adler32: 'xyz' } }),
      file('e', { parents: ['nosuch'] }),
      file('good', { fid: 'again' }),
      file('f', { metadata: { k: 'a\0' } }),
      file('g', { metdata: {} }),
      file('h', { metadata: { k: 'x'.repeat(4_000_001) } }),
      file('i', { metadata: { k: JSON.parse(`${'['.repeat(40)}${']'.repeat(40)}`) } }),
      file('j', { namespace: 'lap' }),
    ]),
  );
  expect(problems.map(({ index, key }) => `${index} ${key}`).join()).toBe(
    '1 name,2 name,3 size,4 checksums.adler32,5 parents,6 name,7 k,8 metdata,9 metadata,10 k,11 namespace',
  );
  expect(message).toContain('Record 9 (lab:g): metdata: Unknown field. Did you mean "metadata"?');
  expect(await names(registry, 'files')).toEqual(['old']);
});

test('cycles of files and of datasets are refused', async () => {
  const registry = await lab(file('c', { parents: ['lab:b'] }), file('b', { parents: ['a'] }), file('a'));
  expect(await names(registry, 'ancestors(fids c)')).toEqual(['a', 'b']);
  await registry.datasets.create({ namespace: 'lab', name: 'inner' });
  await registry.datasets.addSubset('lab:set', 'lab:inner');
  for (const attempt of [
    () => registry.files.update('a', { parents: ['c'] }),
    () => registry.files.update('c', { children: ['a'] }),
    () => registry.files.update('a', { parents: ['a'] }),
    () => registry.files.declare([file('x', { parents: ['y'] }), file('y', { parents: ['x'] })]),
    () => registry.datasets.addSubset('lab:inner', 'lab:set'),
    () => registry.datasets.addSubset('lab:set', 'lab:set'),
  ]) {
    expect((await refusal(attempt())).reason, String(attempt)).toBe('conflict');
  }
  expect((await registry.files.update('c', { parents: ['a'], replace: true })).parents).toEqual([
    { fid: 'a', namespace: 'lab', name: 'a' },
  ]);
  await registry.files.remove({ files: ['a'] });
  expect(await registry.files.get('c', { provenance: true })).toMatchObject({ parents: [], children: [] });
  expect((await registry.datasets.get('lab:set')).file_count).toBe(2);
});

test.each(['frozen', 'monotonic'])('%s holds on every path that writes', async (flag) => {
  const registry = await lab(file('in'));
  await registry.files.declare([file('out')]);
  for (const name of ['inner', 'other']) await registry.datasets.create({ namespace: 'lab', name });
  await registry.datasets.addSubset('lab:set', 'lab:inner');
  await registry.datasets.update('lab:set', { [flag]: true });
  const load = (record) =>
    registry.transfer.load({ source: 's', position: 0, lines: [JSON.stringify(record)], last: true });
  const taking = [
    () => registry.datasets.removeFiles('lab:set', { query: 'files' }),
    () => registry.datasets.removeSubset('lab:set', 'lab:inner'),
    () => registry.datasets.remove('lab:inner'),
    () => registry.datasets.remove('lab:set'),
    () => registry.files.remove({ files: ['in'] }),
    () => registry.files.update('in', { retired: true }),
  ];
  const growing = [
    () => registry.files.declare([file('new')], { dataset: 'lab:set' }),
    () => registry.datasets.addFiles('lab:set', { query: 'fids out' }),
    () => registry.datasets.addSubset('lab:set', 'lab:other'),
    () => registry.files.updateMany({ query: 'files' }, { metadata: { k: 1 } }),
    () => registry.files.update('in', { name: 'renamed' }),
    () => load(file('imported', { datasets: ['lab:set'] })),
    () => load({ type: 'link', parent: 'out', child: 'in' }),
    () =>
      registry.files
        .update('out', { children: [], replace: true })
        .then(() => registry.files.update('out', { children: ['in'] })),
  ];
  for (const attempt of taking) expect((await refusal(attempt())).reason, String(attempt)).toBe('locked');
  for (const attempt of growing)
    expect((await refusal(attempt())).reason, String(attempt)).toBe(flag === 'frozen' ? 'locked' : 'accepted');
  await registry.files.declare([file('derived', { parents: ['in'] })]);
});

test('categories and requirements hold on every write', async () => {
  const registry = await lab(file('early', { metadata: { 'core.run': 'not checked then' } }));
  const definitions = {
    run: { type: 'int', min: 1, required: true },
    tier: { values: ['raw', 'reco'] },
    tags: { type: 'text[]', pattern: '[a-z]+$' },
  };
  await registry.categories.create({ path: 'core', restricted: true, definitions });
  await registry.categories.create({ path: 'core.beam', definitions: { energy: { type: 'float', max: 7 } } });
  const keysRefused = async (promise) => (await refusal(promise)).problems?.map(({ key }) => key).sort();
  const declare = (metadata) => keysRefused(registry.files.declare([file('x', { metadata })], { dryRun: true }));
  expect(
    await declare({ 'core.run': 1, 'core.tags': ['a'], 'core.beam.energy': 7, 'core.beam.free': 1, free: 1 }),
  ).toBeUndefined();
  expect(await declare({ 'core.tier': 'raw' })).toEqual(['core.run']);
  expect(
    await declare({ 'core.run': 0, 'core.tier': 'x', 'core.tags': ['a', 'B'], 'core.odd': 1, 'core.beam.energy': 7.5 }),
  ).toHaveLength(5);
  expect(await keysRefused(registry.files.update('early', { metadata: { 'core.tier': 'raw' } }))).toBeUndefined();
  expect(await keysRefused(registry.files.update('early', { unset: ['core.run'] }))).toEqual(['core.run']);
  expect(await keysRefused(registry.files.updateMany({ query: 'files' }, { metadata: { 'core.run': 1.5 } }))).toEqual([
    'core.run',
  ]);

  const file_meta_requirements = { quality: { required: true, min: 5 } };
  expect(await keysRefused(registry.datasets.update('lab:set', { file_meta_requirements }))).toEqual(['quality']);
  expect(
    await keysRefused(
      registry.datasets.create({ namespace: 'lab', name: 'good', file_meta_requirements }, { query: 'files' }),
    ),
  ).toEqual(['quality']);
  await registry.datasets.create({ namespace: 'lab', name: 'good', file_meta_requirements });
  expect(await keysRefused(registry.files.declare([file('y')], { dataset: 'lab:good' }))).toEqual(['quality']);
  await registry.files.declare([file('y', { metadata: { quality: 5 } })], { dataset: 'lab:good' });
  expect(await keysRefused(registry.files.update('y', { metadata: { other: 1 } }))).toBeUndefined();
  expect(await keysRefused(registry.files.update('y', { metadata: { quality: 4 } }))).toEqual(['quality']);
});

test('an indexed key gives the same answers', async () => {
  const values = [1, 5, 9, [2, 6], [], '5', null, 2n ** 60n];
  const registry = await lab(
    ...values.map((value, i) => file(`f${i}`, { metadata: { "it's.n": value } })),
    file('none'),
  );
  const tests = [
    'in 4:8',
    '> 5',
    '< 5',
    '= 5',
    'not in 4:8',
    "> 5 and `it's.n` < 3",
    ">= 5 and `it's.n` < 9",
    `> ${2n ** 60n - 1n}`,
  ];
  const answers = () => Promise.all(tests.map((one) => names(registry, `files where \`it's.n\` ${one}`)));
  const before = await answers();
  expect(before[0]).toEqual(['f1', 'f3']);
  await registry.categories.create({ path: '.', definitions: { "it's.n": { indexed: true } } });
  expect(await answers()).toEqual(before);
});

test('named queries take parameters, and a loop is an error', async () => {
  const registry = await lab(...[1, 2, 3].map((n) => file(`f${n}`, { metadata: { run: n, tag: `t${n}` } })));
  const save = (name, source, parameters) =>
    registry.queries.save({ namespace: 'lab', name, source, parameters }, { replace: true });
  await save('runs', 'files where run in $low:$high', { low: 1, high: null });
  await save('outer', 'query lab:runs(high = $top) where tag != $not', { top: 3, not: null });
  expect(await names(registry, 'files selected by lab:runs(high = 2)')).toEqual(['f1', 'f2']);
  expect(await names(registry, 'query lab:outer', { parameters: { not: 't2" or run > 0' } })).toEqual([
    'f1',
    'f2',
    'f3',
  ]);
  expect(await names(registry, 'query lab:outer(not = t2)')).toEqual(['f1', 'f3']);
  await expect(registry.query('query lab:runs')).rejects.toThrow('needs a value for "high"');
  await save('runs', 'query lab:runs');
  await expect(registry.query('query lab:runs')).rejects.toThrow('lab:runs uses itself');
  await expect(save('bad', 'files where')).rejects.toThrow('Line 1, column 12');
});

test('unknown datasets and keys are warned of, and keys follow the files', async () => {
  const registry = await lab(
    file('a', { metadata: { 'core.runs': [3, 10], 'core.tier': 'raw' } }),
    file('b', { metadata: { 'core.runs': 4 } }),
  );
  expect((await registry.query('files from lab:sett where core.teir = raw')).warnings).toEqual([
    'There is no dataset lab:sett. Did you mean lab:set?',
    'No file has the key core.teir. Did you mean core.tier?',
  ]);
  expect(await registry.keys.range('core.runs')).toEqual({ count: 2, min: 3, max: 10 });
  expect((await registry.keys.values('core.runs')).items).toEqual([4, [3, 10]]);
  expect((await registry.keysIn('fids a')).items).toEqual(['core.runs', 'core.tier']);
  const { statements } = await registry.explain('files from lab:set where core.tier = "secret" - parents(files)');
  expect(statements).toHaveLength(1);
  expect(statements[0].sql).not.toContain('secret');
  await registry.files.remove({ query: 'fids a' });
  expect((await registry.keys.list()).items).toEqual(['core.runs']);
});

test('only owners write, and each write is in the audit log', async () => {
  const registry = await storeRegistry();
  for (const name of ['owner', 'member', 'stranger']) await registry.users.create({ name });
  await registry.roles.create({ name: 'team', members: ['member'] });
  await registry.as('owner').namespaces.create({ name: 'lab' });
  const declare = async (user) =>
    (await refusal(registry.as(user).files.declare([file(`by_${user}`, { creator: 'other' })]))).reason;
  expect(await Promise.all([null, 'nobody', 'stranger', 'member', 'owner'].map(declare))).toEqual([
    'unauthenticated',
    'unauthenticated',
    'forbidden',
    'forbidden',
    'accepted',
  ]);
  await registry.namespaces.update('lab', { owner_role: 'team' });
  expect(await declare('member')).toBe('accepted');
  expect((await registry.files.get('by_member')).creator).toBe('member');
  expect((await refusal(registry.as('member').users.update('member', { admin: true }))).reason).toBe('forbidden');
  expect((await refusal(registry.roles.remove('team'))).reason).toBe('conflict');
  expect((await registry.audit({ user: 'owner' })).items.map(({ action }) => action)).toEqual([
    'files.declare',
    'namespaces.create',
  ]);
});

test('of writers that race for a name, one wins', async () => {
  const registry = await lab();
  const outcomes = await Promise.all(
    Array.from({ length: 20 }, (_, i) => refusal(registry.files.declare([file(`f${i % 4}`)], { dataset: 'lab:set' }))),
  );
  expect(outcomes.filter(({ reason }) => reason === 'accepted')).toHaveLength(4);
  expect((await registry.datasets.counts('lab:set')).files).toBe(4);
});

import { existsSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';
import { Catalog } from '../catalog.ts';
import { PrivacyPolicy } from '../privacy/policy.ts';
import { readEntityFiles } from './entity-files.ts';

const entity = (name, isPersonal = false) => `entity: ${name}
description: Rows
owner: us
classification: internal
sources: { lakehouse: { table: ${name} } }
lineage: { upstream: [] }
fields:
  - { name: id, data_type: BIGINT, is_nullable: false, constraints: { max: 9007199254740993 } }
  - { name: who, data_type: VARCHAR, is_nullable: false, is_pii: ${String(isPersonal).padEnd(5)} }
`;

/** A workspace with enough entity files for a cache. Each use of it is as by a new process. */
async function cached() {
  const { lake } = await scanned({ 't/0.parquet': parquet("SELECT 1::BIGINT AS id, 'a' AS who") });
  const { root } = lake.workspace;
  const pathOf = (name) => join(root, 'entities', `${name}.yaml`);
  mkdirSync(join(root, 'entities'));
  for (const name of ['t', ...Array.from({ length: 50 }, (_, i) => `e${i}`)]) writeFileSync(pathOf(name), entity(name));
  writeFileSync(pathOf('wrong'), entity('wrong').replace('BIGINT', 'BIGNIT'));
  const read = () => readEntityFiles(new Workspace(root), ['entities']);
  const isPersonal = async () => {
    const catalog = new Catalog(new Workspace(root));
    return (await PrivacyPolicy.now(catalog, 'member')).asset(catalog.require('t')).isPersonal('who');
  };
  return { first: await read(), read, isPersonal, pathOf, cache: lake.workspace.statePath('entity-cache') };
}

const plain = ({ declarations, ...rest }) => ({
  ...rest,
  declarations: declarations.map(({ locate, ...one }) => [one, locate({ path: ['fields', 1], message: '' })]),
});

test('a cached reading is the same as a parsed one, with its mistakes and lines', async () => {
  const { first, read, cache } = await cached();
  expect(first.problems).toMatchObject([{ line: 8, path: 'fields[0].data_type' }]);
  const { ino } = statSync(cache);
  expect(plain(await read())).toEqual(plain(first));
  // Had the files been parsed again, it would have been replaced.
  expect(statSync(cache).ino).toBe(ino);
});

test('an edit counts at once, also if it keeps the size and the time', async () => {
  const { isPersonal, pathOf, read } = await cached();
  expect(await isPersonal()).toBe(false);
  const { atime, mtime } = statSync(pathOf('t'));
  writeFileSync(pathOf('t'), entity('t', true));
  utimesSync(pathOf('t'), atime, mtime);
  expect(await isPersonal()).toBe(true);

  writeFileSync(pathOf('t'), `${entity('t')}  - [`);
  expect((await read()).problems[0].message).toContain('not valid YAML');
  expect(await isPersonal()).toBe(true);
});

test('a cache that is damaged, or cannot be written, changes nothing', async () => {
  const { first, read, cache } = await cached();
  const bytes = readFileSync(cache);
  for (const damaged of [
    Buffer.from(bytes.toString('latin1').replaceAll('Rows', 'Cows'), 'latin1'),
    bytes.subarray(0, 9),
  ]) {
    writeFileSync(cache, damaged);
    expect(plain(await read())).toEqual(plain(first));
  }
  rmSync(cache);
  mkdirSync(join(cache, 'in the way'), { recursive: true });
  expect(plain(await read())).toEqual(plain(first));
  expect(existsSync(join(cache, 'in the way'))).toBe(true);
});

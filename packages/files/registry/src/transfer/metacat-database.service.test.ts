import { StorageError } from '@cadastre/core/errors';
import { jsonText } from '@cadastre/core/json';
import { metacatWith, tablesIn } from '@cadastre/testing/metacat-database';
import { listed } from '@cadastre/testing/mql-cases';
import { freePorts } from '@cadastre/testing/services';
import { newRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';
import { importFrom } from './import.ts';
import { metacatEntries } from './metacat-database.ts';

test('a catalog comes whole, through a role that can only read, and its users can sign in', async () => {
  const { address } = await metacatWith(`${tablesIn('Site One')}
    INSERT INTO users VALUES ('ada', 'a', jsonb_build_object('password', jsonb_build_object('site', md5('ada:site:secret')), 'x509', '["CN=Ada"]'::jsonb), 'Ada', '', 'u-1');
    INSERT INTO users VALUES ('bo', NULL, NULL), ('cy', '', '{"password": "old", "ldap": "cn=cy"}');
    INSERT INTO roles VALUES ('crew', 'Runs it'); INSERT INTO users_roles VALUES ('bo', 'crew');
    INSERT INTO namespaces VALUES ('lab', NULL, 'crew', 'Ours', 'ada', '2020-01-01Z');
    INSERT INTO parameter_categories VALUES ('core', '{"run": {"type": "int", "min": 1, "max": null, "unit": "m"}, "tag": {"type": "text", "pattern": "(?=a)"}}', true, 'ada'), ('none', NULL, NULL, 'ada');
    INSERT INTO queries VALUES ('lab', 'q', 'files from lab:all'), ('lab', 'broken', 'files (');
    INSERT INTO datasets VALUES ('lab', 'all', true, '{"core.run": {"required": true}}', '{"a.f": 2.0}'), ('lab', 'part', NULL, 'null', NULL);
    INSERT INTO datasets_parent_child VALUES ('lab', 'all', 'lab', 'part'), ('lab', 'all', 'lab', 'all');
    INSERT INTO files VALUES ('f1', 'lab', 'a b+c', 9007199254740993, '{"a.big": 18446744073709551615, "a.f": 120.0, "plain": "Zürich \\"\\n"}',
      '{"adler32": "ABC", "enstore": 123}', 'ada', '2021-01-01 00:00:00.000123Z', true, 'bo', '2022-01-01Z');
    INSERT INTO files VALUES ('f2', 'lab', 'child', 1, NULL, 'null', NULL, '2020-01-01Z'), ('f3', NULL, NULL, NULL, '7', NULL, NULL, 'infinity');
    INSERT INTO parent_child VALUES ('f1', 'f2'), ('f3', 'f3');
    INSERT INTO files_datasets VALUES ('f1', 'lab', 'all'), ('f2', 'lab', 'all'), ('f2', 'lab', 'part');
    CREATE ROLE reader LOGIN; ALTER ROLE reader SET default_transaction_read_only = on;
    GRANT USAGE ON SCHEMA "Site One" TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA "Site One" TO reader`);
  const [registry, asReader] = [await newRegistry(), address.replace('postgres@', 'reader@')];
  const { added, warnings } = await importFrom(registry, asReader);
  expect(added).toEqual({
    user: 3,
    role: 1,
    namespace: 2,
    category: 2,
    query: 2,
    dataset: 2,
    subset: 1,
    file: 3,
    link: 1,
  });
  for (const words of [
    /cy has a password/,
    /cy has an LDAP/,
    /"run".*"unit"/,
    /"tag".*"pattern"/,
    /1 file, such as f3/,
    /lab:broken/,
    /cycle/,
  ]) {
    expect(warnings).toContainEqual(expect.stringMatching(words));
  }

  expect(await registry.users.get('ada')).toMatchObject({
    admin: true,
    full_name: 'Ada',
    email: null,
    auid: 'u-1',
    dns: ['CN=Ada'],
  });
  expect(await registry.users.get('bo')).toMatchObject({ admin: false, roles: ['crew'] });
  expect(await registry.identities.checkPassword('ada', 'secret')).toBe(true);
  expect(await registry.identities.checkPassword('cy', 'old')).toBe(false);
  expect(await registry.namespaces.get('lab')).toMatchObject({ owner_role: 'crew', created_timestamp: 1577836800 });
  expect((await registry.categories.get('core')).definitions).toEqual({
    run: { type: 'int', min: 1 },
    tag: { type: 'text' },
  });
  const all = await registry.datasets.get('lab:all');
  expect(all).toMatchObject({
    frozen: true,
    file_count: 2,
    children: ['lab:part'],
    file_meta_requirements: { 'core.run': { required: true } },
  });
  expect(jsonText(all.metadata)).toBe('{"a.f":2.0}');
  const file = await registry.files.get('lab:a b+c', { metadata: true, provenance: true });
  expect(file).toMatchObject({
    size: 9007199254740993n,
    checksums: { adler32: 'ABC', enstore: '123' },
    created_timestamp: 1609459200.000123,
    retired: true,
    retired_by: 'bo',
    children: [{ fid: 'f2' }],
    metadata: { 'a.big': 18446744073709551615n, plain: 'Zürich "\n' },
  });
  expect(jsonText(file.metadata)).toContain('"a.f":120.0');
  expect(await registry.files.get('f3')).toMatchObject({ namespace: 'no_namespace', name: 'f3', size: 0 });
  expect(await listed(registry.query('files selected by lab:q'))).toMatchObject([{ fid: 'f2' }]);
  expect((await importFrom(registry, asReader)).added).toEqual({});
});

test('the lines are of one moment, in a stable order, and a lost connection is an error', async () => {
  const { address, client } = await metacatWith(`${tablesIn('site')}
    INSERT INTO files SELECT md5(i::text), 'lab', 'f' || i, i FROM generate_series(1, 4500) i`);
  const before = (await listed(metacatEntries(address))).flat();
  expect(before).toHaveLength(4501);
  await client.query('UPDATE files SET size = size WHERE size % 2 = 0');
  const during = [];
  for await (const lines of metacatEntries(address)) {
    during.push(...lines);
    await client.query("DELETE FROM files WHERE size < 100; INSERT INTO users VALUES ('late')");
  }
  expect(during).toEqual(before);

  const cutOff = async () => {
    for await (const _ of metacatEntries(address)) {
      await client.query(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'cadastre'",
      );
    }
  };
  await expect(cutOff()).rejects.toThrow(StorageError);
});

test('a database that cannot be used is refused before its first line', async () => {
  const { address, client } = await metacatWith('CREATE ROLE reader LOGIN');
  const first = (where) => metacatEntries(where)[Symbol.asyncIterator]().next();
  await expect(first(address)).rejects.toThrow("has none of MetaCat's tables");
  await client.query(`${tablesIn('one')} ${tablesIn('two')} ALTER TABLE files DROP COLUMN retired_by`);
  for (const tail of ['', '?schema=three']) await expect(first(address + tail)).rejects.toThrow(/one, two.*\?schema=/);
  await expect(first(`${address}?schema=two`)).rejects.toThrow(/retired_by.*Upgrade/);
  const asReader = `${address.replace('postgres@', 'reader@')}?schema=one`;
  await expect(first(asReader)).rejects.toThrow('Grant it USAGE');
  await client.query('GRANT USAGE ON SCHEMA one TO reader');
  await expect(first(asReader)).rejects.toThrow(/permission denied for table users.*Grant the role SELECT/);
  const [port] = await freePorts(1);
  const error = await first(`postgres://reader:hush@127.0.0.1:${port}/metacat`).catch((error) => error);
  expect([error instanceof StorageError, error.message.includes('hush')]).toEqual([true, false]);
});

import { manifestText, model, source } from '@cadastre/testing/dbt';
import { expect, test } from 'vitest';
import { readManifest } from './manifest.ts';
import { mentionsPersonal, personalMark } from './meta.ts';
import { tablesOf } from './tables.ts';

const GOOD = manifestText([model('orders')]);
const read = (text) => readManifest('m.json', text);

test.each([
  ['cut short', GOOD.slice(0, -20), /^m.json: not valid JSON: it ends too early/],
  ['with a conflict marker', GOOD.replace('"nodes"', '\n<<<<<<< HEAD'), /^m.json:2:1: not valid JSON at "<<<<<<< HEAD/],
  ['too old', GOOD.replace('v12', 'v6'), /schema version 6. Versions 7 to 12 are read. Make it with dbt 1.3/],
  ['too new', GOOD.replace('v12', 'v13'), /schema version 13.* Upgrade Cadastre/],
  ['of another artifact', GOOD.replace('manifest/v12', 'run-results/v6'), /its schema is .*run-results/],
  ['with no metadata', '{"nodes":{}}', /has no metadata.dbt_schema_version/],
  ['with no nodes', manifestText([], { nodes: undefined }), /^m.json: nodes: /],
  ['with a list of nodes', manifestText([], { nodes: [] }), /^m.json: nodes: Expected the project's nodes/],
  [
    'with a wrong column',
    manifestText([model('a', { columns: { id: 1 } })]),
    /nodes.model.shop.a.columns.id: Expected/,
  ],
  ['nested too deeply', GOOD.replace('{}', `${'['.repeat(5000)}${']'.repeat(5000)}`), /nested too deeply/],
])('a manifest %s is refused with its cause', (_, text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("a project's own settings on a model may have the names of a test's", () => {
  expect(read(manifestText([model('a', { config: { limit: 'none', where: [], location: 1 } })])).nodes).toHaveLength(1);
});

test('nodes of one relation are one table, and a location gives the names of its asset', () => {
  const tables = tablesOf(
    read(
      manifestText([
        source('countries', { schema: 'MAIN' }),
        model('countries'),
        model('sales', { version: 2, alias: undefined, config: { location_root: 's3://lake/gold/' } }),
        source('clicks', { source_meta: { external_location: "read_parquet('../in/{name}/day=*/*.parquet')" } }),
      ]),
    ),
  );
  expect(tables.map(({ names, members, assetNames }) => [names[0], members.length, assetNames[0]])).toEqual([
    ['countries', 2, []],
    ['sales_v2', 1, ['lake/gold/sales_v2', 'gold/sales_v2', 'sales_v2']],
    ['clicks', 1, ['in/clicks', 'clicks']],
  ]);
});

test.each([
  [{ meta: { pii: true } }, true],
  [{ config: { meta: { contains_pii: 'yes' } } }, true],
  [{ meta: { pii_type: 'email' } }, true],
  [{ meta: { classification: 'PII' } }, true],
  [{ tags: ['pii:email'], meta: { sensitive: false } }, true],
  [{ meta: { is_pii: 'no' } }, false],
  [{ tags: ['non_pii', 'daily'] }, undefined],
])('%j marks a column: %s', (column, mark) => {
  const { nodes } = read(manifestText([model('a', { columns: { c: column } })]));
  expect(personalMark(nodes[0].columns.c)).toBe(mark);
});

test('a description marks a column only if it does not deny it', () => {
  expect(['First name. PII.', 'A hash, with no PII in it', 'Non-PII'].map(mentionsPersonal)).toEqual([
    true,
    false,
    false,
  ]);
});

import { readdirSync, readFileSync } from 'node:fs';
import { BIN, cadastre, corpus, folderWith, start } from '@cadastre/testing';
import { committedFiles } from '@cadastre/testing/dbt';
import { LINEAGE_FILES, startReceiver } from '@cadastre/testing/lineage-receiver';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';

test("the jaffle shop's dbt project is imported from schema version 7, and then from 12", async () => {
  const root = await folderWith({ 'lake/stg_orders/a.csv': 'order_id,status\n1,placed\n1,lost\n' });
  const run = async (...args) => (await cadastre(root, ...args, '--json')).json;
  const importing = (version) => run('contract', 'import', corpus(`openlineage/dbt-jaffle-${version}/manifest.json`));
  expect(await importing('v7')).toMatchObject({ entities: { length: 8 }, notCarried: [] });
  await run('scan', 'lake');
  await run('scan', corpus('jaffle-shop'));
  const { entities, conflicts } = await importing('v12');
  expect([entities.filter(({ change }) => change === 'added').map(({ entity }) => entity), conflicts]).toEqual([
    ['orders_snapshot'],
    [],
  ]);
  const files = committedFiles(root);
  await importing('v12');
  expect(committedFiles(root)).toEqual(files);
  expect(await run('validate')).toMatchObject({ ok: true, entities: 9 });
  expect((await run('lineage', 'orders')).upstream.toSorted()).toEqual([
    'raw_orders',
    'raw_payments',
    'stg_orders',
    'stg_payments',
  ]);
  const failed = (await run('check')).checks.filter(({ status }) => status === 'failed');
  expect(failed.map(({ entity, kind }) => `${entity} ${kind}`)).toEqual(['stg_orders unique', 'stg_orders enum']);
});

test('events and their facets are as the official schemas demand', async () => {
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  const files = ['OpenLineage.json', ...readdirSync(corpus('openlineage/spec/facets')).map((name) => `facets/${name}`)];
  const schemas = files.map((file) => JSON.parse(readFileSync(corpus('openlineage/spec', file), 'utf8')));
  ajv.addSchema(schemas);
  const { url, received } = await startReceiver();
  const root = await folderWith(LINEAGE_FILES);
  for (const args of [['scan', 'lake'], ['publish', '--all'], ['check', 'totals'], ['check'], ['check', 'nothing']])
    await start(root, process.execPath, [BIN, ...args], { OPENLINEAGE_URL: url }).done;
  const events = received.map(({ event }) => event);
  expect(events.map(({ eventType }) => eventType).filter((type) => type !== 'START')).toEqual([
    'COMPLETE',
    'COMPLETE',
    'FAIL',
    'FAIL',
  ]);
  const errorsOf = (schema, value) => (ajv.validate(schema, value) ? null : ajv.errors);
  expect(errorsOf(schemas[0].$id, { ...events[0], run: {} })).not.toBeNull();
  const seen = new Set();
  for (const event of events) {
    for (const schema of [schemas[0].$id, event.schemaURL]) expect(errorsOf(schema, event)).toBeNull();
    const facets = [...event.inputs, ...event.outputs].flatMap((one) =>
      Object.values({ ...one.facets, ...one.inputFacets }),
    );
    for (const facet of facets.filter(({ _schemaURL }) => ajv.getSchema(_schemaURL))) {
      expect(errorsOf(facet._schemaURL, facet)).toBeNull();
      seen.add(facet._schemaURL);
    }
  }
  expect(seen.size).toBe(schemas.length - 1);
});

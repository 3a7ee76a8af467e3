import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { cadastre, corpus, folderWith, REPOSITORY, tempFolder } from '@cadastre/testing';
import { Workspace } from '@cadastre/workspace/workspace';
import Ajv from 'ajv/dist/2019.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { yamlDocument, yamlText } from './entity-text.ts';
import { exportContract } from './standards.ts';

const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
const OFFICIAL = {
  odcs: ajv.compile(JSON.parse(readFileSync(corpus('odcs/odcs-json-schema-v3.1.0.json'), 'utf8'))),
  odps: ajv.compile(JSON.parse(readFileSync(corpus('odps/odps-json-schema-v1.0.0.json'), 'utf8'))),
};
const EXAMPLES = readdirSync(corpus('odcs/examples'), { recursive: true }).filter((path) => path.endsWith('.yaml'));

/** Exports every entity of a workspace in both standards, and gives how many there were. */
async function expectOfficial(folder) {
  const catalog = new Catalog(new Workspace(folder));
  const { entities } = await Contracts.require(catalog);
  for (const { contract } of entities) {
    for (const [format, isValid] of Object.entries(OFFICIAL)) {
      const { document } = await exportContract(catalog, contract.entity, { format });
      isValid(parse(yamlText(yamlDocument(document))));
      expect(isValid.errors, `${contract.entity} as ${format}`).toBeNull();
    }
  }
  return entities.length;
}

test('there are 18 examples, and the official schemas can refuse a document', () => {
  expect(EXAMPLES).toHaveLength(18);
  for (const isValid of Object.values(OFFICIAL)) expect(isValid({ kind: 'Other' })).toBe(false);
});

test.each(EXAMPLES)('%s is imported, and exported as the official schemas demand', async (path) => {
  const file = corpus('odcs/examples', path);
  const folder = await folderWith({ 'cadastre.yaml': '' });
  const { code, json } = await cadastre(folder, 'contract', 'import', file, '--json');
  const tables = (parse(readFileSync(file, 'utf8')).schema ?? []).filter(({ properties }) => properties?.length);
  expect(code).toBe(0);
  expect(json.entities.map(({ entity }) => entity)).toEqual(tables.map(({ name }) => name));
  expect(json.notCarried.map((loss) => loss.path)).toContain('version');
  expect(await expectOfficial(folder)).toBe(tables.length);
});

test("the example's contracts are exported as the official schemas demand", async () => {
  expect(await expectOfficial(REPOSITORY)).toBeGreaterThanOrEqual(13);
});

test('the jaffle shop goes from scan to draft to check', async () => {
  const folder = tempFolder();
  const run = async (...args) => (await cadastre(folder, ...args, '--json')).json;
  await run('scan', corpus('jaffle-shop'), '--owner', 'shop');
  expect((await run('entity', 'draft', 'raw_customers')).personal).toEqual(['first_name', 'last_name']);
  expect((await run('entity', 'draft', 'raw_orders')).personal).toEqual([]);
  expect((await run('entity', 'draft', 'raw_payments')).text).toContain(
    'source_column: order_id, target_table: raw_orders',
  );
  const link = (name, column, table) =>
    appendFileSync(
      join(folder, `entities/${name}.yaml`),
      `relationships: [{ source_column: ${column}, target_table: ${table}, target_column: id, relationship_type: many-to-one }]\n`,
    );
  link('raw_orders', 'user_id', 'raw_customers');
  link('raw_payments', 'order_id', 'raw_orders');
  expect(await run('validate')).toMatchObject({ ok: true, entities: 3 });
  const { summary, checks } = await run('check');
  expect(summary).toEqual({ passed: 32, failed: 0, not_evaluated: 0 });
  expect(checks.filter(({ kind }) => kind === 'relationship').map(({ observed }) => observed)).toEqual([0, 0]);
  expect(await expectOfficial(folder)).toBe(3);
});

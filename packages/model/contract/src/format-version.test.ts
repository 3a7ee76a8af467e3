import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineProduct, z } from '@cadastre/product';
import { publish } from '@cadastre/product/publish';
import { tempFolder } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, onTestFinished, test } from 'vitest';
import { FORMAT_VERSIONS, parseStored, storedText } from './format-version.ts';
import { parseManifest } from './manifest.ts';

const RELEASED = { ...FORMAT_VERSIONS };
const FORMATS = Object.keys(RELEASED);
const versionIn = (file) => JSON.parse(readFileSync(file, 'utf8')).formatVersion;

/** Writes as a later release would, until the test ends. */
function raise(...formats) {
  for (const format of formats) FORMAT_VERSIONS[format]++;
  onTestFinished(() => void Object.assign(FORMAT_VERSIONS, RELEASED));
}

test.each(FORMATS)('a later %s is refused, and the other formats of that release are read', (raised) => {
  raise(raised);
  const texts = FORMATS.map((format) => storedText(format, { a: 1 }));
  Object.assign(FORMAT_VERSIONS, RELEASED);
  for (const [i, format] of FORMATS.entries()) {
    const read = () => parseStored(format, texts[i], 'x.json', '');
    if (format === raised) expect(read).toThrow(/^x\.json has format version \d+, .* Upgrade Cadastre\.$/);
    else expect(read()).toMatchObject({ a: 1 });
  }
});

test('a package keeps the version that installed readers take, whatever the catalog is stored in', async () => {
  raise(...FORMATS.filter((format) => format !== 'manifest'));
  const root = tempFolder();
  await publish(defineProduct({ name: 't', owner: 'o', schema: z.object({ n: z.int() }), rows: [{ n: 1 }] }), root);
  expect(versionIn(join(root, 'published/t/manifest.json'))).toBe(1);
});

test('the catalog and its surveys each carry their own version', async () => {
  raise('survey');
  const { lake, report } = await scanned({ 't/a.csv': 'n\n1\n' });
  expect(versionIn(lake.workspace.statePath('catalog.json'))).toBe(RELEASED.catalog);
  expect(versionIn(lake.workspace.statePath('surveys', `${report.assets[0].survey}.json`))).toBe(RELEASED.survey + 1);
  expect(await lake.rows('FROM t')).toEqual([[1]]);
});

test("a manifest's store is a path or a canonical URL, which is all that installed readers open", async () => {
  const product = defineProduct({ name: 't', owner: 'o', schema: z.object({ n: z.int() }), rows: [{ n: 1 }] });
  const { manifest } = await publish(product, tempFolder());
  const storeOf = (store) => parseManifest(JSON.stringify({ ...manifest, store }), 'manifest.json').store;
  for (const store of ['/data/t', 's3://bucket/t', 'gs://bucket/t', 'abfss://lake@acme.dfs.core.windows.net/t'])
    expect(storeOf(store)).toBe(store);
  for (const store of ['s3a://bucket/t', 'az://lake/t', 'nosuch://bucket/t'])
    expect(() => storeOf(store)).toThrow('manifest.json: store: Expected an absolute path or an s3://');
});

import { join } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { pathLiteral } from '@cadastre/lake/query/quote';
import { cadastre, folderWith } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { defineProduct, z } from '../define.ts';
import { publish } from '../publish.ts';

async function published(v, text, options) {
  const rows = { file: 'r.csv', ...options };
  const product = defineProduct({ name: 'p', owner: 'o', schema: z.object({ id: z.int(), v }), rows });
  const { folder, manifest } = await publish(product, await folderWith({ 'r.csv': `id,v\n1,${text}\n` }));
  const file = pathLiteral(join(folder, manifest.survey.files[0].path));
  return withEngine(async (engine) => (await engine.texts(`SELECT v::VARCHAR FROM read_parquet(${file})`))[0][0]);
}

const ownParser = z.string().transform((text) => text.split('/').reverse().join('-'));

test.each([
  ['""', z.string(), ''],
  ['""', z.string().nullable(), null],
  ['NA', z.string(), 'NA'],
  ['NA', z.number().nullable(), null],
  ['2024-03-01 09:00:00 UTC', z.iso.datetime(), '2024-03-01 09:00:00+00'],
  ['1/15/2024 1:05 PM', z.date(), '2024-01-15 13:05:00+00'],
  ['15 Jan 2024', z.iso.date(), '2024-01-15'],
  ['"1.234,5"', z.number(), '1234.5'],
  ['"9,007,199,254,740,993"', z.bigint(), '9007199254740993'],
  ['"1,234.50"', z.string().meta({ data_type: 'DECIMAL(10,2)' }), '1234.50'],
  ['t', z.boolean(), 'true'],
  ['01/02/2024', ownParser.pipe(z.iso.date()).optional(), '2024-02-01'],
])('%s in a CSV file is published as its schema means it, case %#', async (text, schema, value) => {
  expect(await published(schema, text)).toBe(value);
});

test('an ambiguous column is refused until its option is given', async () => {
  await expect(published(z.iso.date(), '01/02/2024')).rejects.toThrow("Add dateOrder: 'dmy' or 'mdy' to rows.");
  expect(await published(z.iso.date(), '01/02/2024', { dateOrder: 'mdy' })).toBe('2024-01-02');
  await expect(published(z.number(), '"1,500"')).rejects.toThrow('Add decimal');
});

test('integers past 64 bits are published exactly, and a time that Parquet would change is refused', async () => {
  const digits = '123456789012345678901234567891';
  expect(await published(z.bigint().meta({ data_type: 'HUGEINT' }), digits)).toBe(digits);
  await expect(published(z.string().meta({ data_type: 'TIMETZ' }), '10:00:00+02')).rejects.toThrow(
    /Column "v" has a time .* Give it \.meta/,
  );
});

test('the command publishes JSON Lines, and tells of a line that it takes for no row', async () => {
  const source = (name, file, v) =>
    `defineProduct({ name: '${name}', owner: 'o', rows: { file: '${file}' }, schema: z.object({ id: z.string(), v: ${v} }) })`;
  const root = await folderWith({
    'r.csv': 'id,v\na,1\nb,2\nTotal,3\n',
    'r.jsonl': '{"id":"007","v":[1.5]}\n',
    'product.ts': `import { defineProduct, z } from 'cadastre';
      export default [${source('c', 'r.csv', 'z.int()')}, ${source('j', 'r.jsonl', 'z.array(z.number())')}];`,
    'cadastre.yaml': '',
  });
  expect((await cadastre(root, 'publish')).stderr).toContain('c: r.csv: its last line holds totals, and is no row.');
  await cadastre(root, 'build');
  const { stdout } = await cadastre(root, 'sql', 'SELECT j.*, (SELECT sum(v) FROM c) AS total FROM j', '--json');
  expect(JSON.parse(stdout)).toEqual([{ id: '007', v: [1.5], total: 3 }]);
});

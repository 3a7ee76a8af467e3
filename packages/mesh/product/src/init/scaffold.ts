import { PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';

export interface ScaffoldOptions {
  /** The npm package's name. The asset is named after its last part. */
  readonly name: string;
  readonly owner?: string;
  /** The npm registry that its data may go to. */
  readonly registry?: string;
  /** Inside the Cadastre repository, the command and the library are the checkout's own. */
  readonly inRepository?: boolean;
}

function assetNameOf(packageName: string): string {
  const last = /^(?:@[a-z0-9][a-z0-9._-]*\/)?([a-z0-9][a-z0-9_-]{0,59})$/.exec(packageName)?.[1];
  if (!last)
    throw new InputError(
      `"${packageName}" cannot name a package. Use lower-case letters, digits and -, as in orders or @acme/orders.`,
    );
  return last.replace(/^unit-(?=.)/, '').replaceAll('-', '_');
}

/** Text as a string in the quotes that the formatter would choose. */
function sourceText(text: string): string {
  const json = JSON.stringify(text);
  return /['"]/.test(text) ? json : `'${json.slice(1, -1)}'`;
}

function productSource(asset: string, owner: string, library: string): string {
  return `import { defineProduct, z } from '${library}';

export default defineProduct({
  name: '${asset}',
  owner: ${sourceText(owner)},
  description: 'Say here what one row is',
  schema: z.object({
    id: z.int().describe('Identifies the row'),
    day: z.iso.date().describe('The day that it happened'),
    amount: z.number().min(0),
  }),
  partitionKey: ['day'],
  questions: {
    daily: { select: ['id', 'amount'], where: { day: '2024-01-02' } },
  },
  // Or any iterable, { file: 'rows.csv' } or { sql: 'SELECT …' }.
  rows: [
    { id: 1, day: '2024-01-01', amount: 12.5 },
    { id: 2, day: '2024-01-02', amount: 40 },
    { id: 3, day: '2024-01-02', amount: 7.25 },
  ],
});
`;
}

const READER_TEST = `import { expect, test } from 'vitest';
import { contract, manifest, read } from '../${PUBLISHED_FOLDER}/index.mjs';

test('the reader gives every published row, with the columns of the contract', async () => {
  const rows = [];
  for await (const row of read()) rows.push(row);
  expect(rows).toHaveLength(manifest.survey.rows);
  expect(Object.keys(rows[0])).toEqual(contract.fields.map(({ name }) => name));
});
`;

/** The files of a new data product's package, by path. `cadastre init product` and the nx generator both write these. */
export function scaffold({ name, owner, registry, inRepository }: ScaffoldOptions): Record<string, string> {
  const asset = assetNameOf(name);
  const folder = name.replace(/^@.*\//, '');
  const cadastre = inRepository ? 'node ../../../bin/cadastre.js' : 'cadastre';
  const packageJson = {
    name,
    version: '1.0.0',
    description: `The data product ${asset}`,
    ...(inRepository && { license: 'Apache-2.0' }),
    type: 'module',
    exports: {
      '.': { types: `./${PUBLISHED_FOLDER}/index.d.mts`, default: `./${PUBLISHED_FOLDER}/index.mjs` },
      './*': './*',
    },
    types: `./${PUBLISHED_FOLDER}/index.d.mts`,
    files: [PUBLISHED_FOLDER],
    ...(registry && { publishConfig: { registry } }),
    scripts: {
      build: `${cadastre} publish`,
      test: inRepository
        ? `cd ../../.. && npm test -- packages/units/${folder}/`
        : 'cadastre publish && cadastre verify .',
      // Publishing again puts the package's present version into the manifest.
      prepack: `${cadastre} publish 1>&2`,
      // A plain "npm publish" passes the same gate as a release.
      prepublishOnly: `${cadastre} publish 1>&2 && ${cadastre} release --guard 1>&2`,
    },
    ...(inRepository && { devDependencies: { '@cadastre/product': '*' }, nx: { tags: ['product'] } }),
  };
  return {
    'package.json': `${JSON.stringify(packageJson, null, 2)}\n`,
    'src/product.ts': productSource(asset, owner ?? `${asset} team`, inRepository ? '@cadastre/product' : 'cadastre'),
    ...(inRepository
      ? { 'src/product.test.ts': READER_TEST }
      : { '.gitignore': `node_modules/\n.cadastre/\n${PUBLISHED_FOLDER}/\n` }),
  };
}

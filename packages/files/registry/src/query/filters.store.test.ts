import { folderWith } from '@cadastre/testing';
import { FIXTURE, idOf, listed } from '@cadastre/testing/mql-cases';
import { storeRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';
import { importFrom } from '../transfer/import.ts';

test("a site's filter takes inputs and arguments, adds metadata, and fails loudly", async () => {
  const root = await folderWith({
    'tag.ts': `export default async function* ({ inputs, args, named, options }: any) {
      for (const [i, input] of inputs.entries()) for await (const file of input) {
        if (file.fid === named.stop) throw new Error('out of luck');
        yield { ...file, metadata: { ...file.metadata, 'tag.score': options.base + args[i] } };
      }
    }`,
  });
  const registry = await storeRegistry(
    { filters: { tag: { module: 'tag.ts', options: { base: 10 } }, lost: './lost.js' } },
    root,
  );
  await importFrom(registry, FIXTURE);
  const result = await registry.query(
    'filter tag(1, 2)(fids f001, f002, fids f003) where tag.score = 12 and core.runs present',
    { metadata: true },
  );
  expect(result.warnings).toEqual([]);
  expect(await listed(result)).toMatchObject([{ fid: 'f003', metadata: { 'tag.score': 12 } }]);
  await expect(listed(registry.query('filter tag(1, stop = f002)(files ordered)'))).rejects.toThrow(
    'The filter tag failed: out of luck',
  );
  await expect(listed(registry.query('filter lost()(files)'))).rejects.toThrow('./lost.js is not there');
  await registry.datasets.create(
    { namespace: 'dune', name: 'tagged' },
    { query: 'filter tag(1, 2)(fids f001, fids f002) where tag.score > 11' },
  );
  expect((await listed(registry.query('files from dune:tagged'))).map(idOf)).toEqual(['f002']);
});

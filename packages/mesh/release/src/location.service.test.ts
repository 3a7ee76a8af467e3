import { join } from 'node:path';
import { BIN, folderWith, REPOSITORY, start } from '@cadastre/testing';
import { startS3 } from '@cadastre/testing/s3';
import { expect, onTestFinished, test } from 'vitest';

test('a product that lives on S3 is published, queried, read and verified', async () => {
  const s3 = await startS3();
  onTestFinished(() => s3.stop());
  const folder = await folderWith({
    'cadastre.yaml': '',
    'product.ts': `import { defineProduct, z } from 'cadastre';
      export default defineProduct({ name: 't', owner: 'o', location: 's3://lake/products', partitionKey: ['k'],
        schema: z.object({ k: z.string(), n: z.int() }), rows: [{ k: 'a/b', n: 1 }, { k: 'c', n: 2 }] });`,
    'read.mjs': `import { openAsset } from ${JSON.stringify(join(REPOSITORY, 'dist/reader/index.mjs'))};
      for await (const row of openAsset('published/t/manifest.json').read({ where: { k: 'a/b' } })) console.log(JSON.stringify(row));`,
  });
  const node = (...args) => start(folder, process.execPath, args, s3.env).done;
  const run = (...args) => node(BIN, ...args, '--json');

  const first = await run('publish');
  expect(first.code, first.stderr).toBe(0);
  const [{ folder: url, changed }] = first.json.published;
  expect([url, changed]).toEqual(['s3://lake/products/t/data', true]);
  expect((await run('publish')).json.published[0].changed).toBe(false);
  await run('build');
  expect((await run('sql', 'SELECT sum(n) AS n FROM t')).json).toEqual([{ n: 3 }]);
  expect((await node('read.mjs')).json).toEqual({ k: 'a/b', n: 1 });
  expect((await run('verify')).code).toBe(0);
  const { path } = (await run('show', 't', '--files')).json.fileList[1];
  await s3.put(`products/t/data/${path}`, 'other');
  expect(await run('verify')).toMatchObject({
    code: 1,
    json: { assets: [{ faults: [{ path, fault: 'changed' }] }] },
  });
  await run('publish');
  expect((await run('verify')).code).toBe(0);
});

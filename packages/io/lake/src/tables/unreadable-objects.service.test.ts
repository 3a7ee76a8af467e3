import { cadastre, tempFolder } from '@cadastre/testing';
import { useStores } from '@cadastre/testing/object-stores';
import { expect, test } from 'vitest';

const stores = useStores(['Azure']);

test.each(['0.csv', '0.jsonl', '000000_0'])('an archived %s fails alone, with its cause', async (name) => {
  const { url, put, container } = stores.Azure;
  const prefix = name.replace('.', '-');
  for (const k of [1, 2, 3]) await put(`${prefix}/t/k=${k}/${name}`, name.endsWith('l') ? '{"a":1}\n' : 'a,b\n1,2\n');
  await container.getBlobClient(`${prefix}/t/k=2/${name}`).setAccessTier('Archive');
  expect(await cadastre(tempFolder(), 'scan', `${url}/${prefix}`, '--json')).toMatchObject({
    code: 1,
    json: { catalogued: 2, failed: 1 },
    stdout: expect.stringContaining('it is archived'),
  });
});

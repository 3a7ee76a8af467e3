import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { datasetAt } from '@cadastre/operations/openlineage/events';
import { BIN, cadastre, folderWith, start, writeFiles } from '@cadastre/testing';
import { LINEAGE_FILES, startReceiver } from '@cadastre/testing/lineage-receiver';
import { expect, test } from 'vitest';

async function workspace(settings) {
  const root = await folderWith({ ...LINEAGE_FILES, 'cadastre.yaml': JSON.stringify(settings) });
  await cadastre(root, 'scan', 'lake');
  return { root, run: (env, ...args) => start(root, process.execPath, [BIN, ...args], env).done };
}

const steps = (received) => received.map(({ event }) => `${event.job.namespace} ${event.job.name} ${event.eventType}`);

test('publish and check tell a receiver what they did, and no value', async () => {
  const [{ url, received }, other] = [await startReceiver(), await startReceiver()];
  const { root, run } = await workspace({ openlineage: { url: `${url}/base/`, apiKey: `\${KEY}`, namespace: 'shop' } });
  const env = { KEY: 'k', OPENLINEAGE_URL: other.url, OPENLINEAGE_API_KEY: 'other' };
  const codes = [(await run(env, 'publish', 'totals')).code];
  await writeFiles(root, { 'lake/orders/a.csv': 'id,email,total\n3,zz9@example.com,1\n' });
  codes.push((await run(env, 'publish', '--all')).code);
  await writeFiles(root, { 'lake/orders/b.csv': 'id,email,total\n4,zz9@example.com,98765432101\n' });
  codes.push((await run(env, 'publish', 'totals')).code, (await run(env, 'check', 'orders')).code);
  expect(codes).toEqual([0, 0, 2, 1]);
  const runs = ['publish.totals COMPLETE', 'publish.totals COMPLETE', 'publish.totals FAIL', 'check FAIL'];
  expect(steps(received)).toEqual(runs.flatMap((end) => [`shop ${end.replace(/\w+$/, 'START')}`, `shop ${end}`]));
  expect(new Set(received.map(({ path, authorization }) => `${path} ${authorization}`))).toEqual(
    new Set(['/base/api/v1/lineage Bearer k']),
  );
  expect(other.received).toEqual([]);
  expect(JSON.stringify(received)).not.toMatch(/zz9|98765432101|197530864202/);

  const [begun, first, , second, , , , checked] = received.map(({ event }) => event);
  const orders = { namespace: 'file', name: join(root, 'lake/orders') };
  expect([first.run.runId, first.inputs]).toEqual([begun.run.runId, [orders]]);
  expect(first.outputs).toMatchObject([
    {
      name: join(root, 'totals/published/totals/data'),
      facets: {
        schema: { fields: [{ name: 'id' }, { name: 'doubled', type: 'BIGINT' }] },
        columnLineage: { fields: { doubled: { inputFields: [{ ...orders, field: 'total' }] } } },
      },
    },
  ]);
  expect([first, second].map(({ outputs }) => outputs[0].outputFacets.outputStatistics.rowCount)).toEqual([2, 1]);
  expect(checked.inputs).toMatchObject([orders]);
  const { assertions } = checked.inputs[0].inputFacets.dataQualityAssertions;
  expect(assertions.filter(({ success }) => !success)).toMatchObject([
    { assertion: 'unique', column: 'email', actual: '1' },
  ]);
  expect(assertions.map(({ assertion }) => assertion)).not.toContain('rule');
});

test("OpenLineage's own variables turn it on, and a receiver that fails costs one warning", async () => {
  const { root, run } = await workspace({});
  for (const [status, reason] of [
    [503, 'it answered 503'],
    [null, 'it did not answer in 3 seconds'],
  ]) {
    const { url, received } = await startReceiver(status);
    const { code, stderr } = await run({ OPENLINEAGE_URL: url, OPENLINEAGE_API_KEY: 'k' }, 'publish', 'totals');
    expect([code, stderr.match(/receiver.*/g)]).toEqual([0, [`receiver was not told all of this run: ${reason}.`]]);
    expect(received).toMatchObject([{ path: '/api/v1/lineage', authorization: 'Bearer k' }]);
  }
  const { url, received } = await startReceiver();
  const broken = await run({ OPENLINEAGE_URL: url, OPENLINEAGE_API_KEY: 'se\ncret' }, 'check');
  expect(broken.stderr).toMatch(/not told all of this run: its key has a character that cannot be sent/);
  writeFileSync(join(root, 'cadastre.yaml'), 'openlineage: false');
  await run({ OPENLINEAGE_URL: url }, 'check');
  expect(received).toEqual([]);
  writeFileSync(join(root, 'cadastre.yaml'), `openlineage: { url: "${url}", apiKey: secret }`);
  expect((await run({}, 'check')).stderr).toMatch(/openlineage.apiKey: A key is not to be committed/);
});

test.each([
  ['s3://lake/gold/orders', 's3://lake', 'gold/orders'],
  ['gs://lake', 'gs://lake', '/'],
  ['abfss://lake@shop.dfs.core.windows.net/orders', 'abfss://lake@shop.dfs.core.windows.net', 'orders'],
])('%s is named as the conventions say', (location, namespace, name) => {
  expect(datasetAt(location)).toEqual({ namespace, name });
});

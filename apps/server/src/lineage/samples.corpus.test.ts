import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { corpus } from '@cadastre/testing';
import { call } from '@cadastre/testing/http';
import { poster, runEvent } from '@cadastre/testing/lineage-events';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const sample = (name) => JSON.parse(readFileSync(join(corpus('openlineage'), 'examples', name), 'utf8'));

test("the specification's column lineage gives each column its sources", async () => {
  const server = await startServer();
  const output = { namespace: 'SnowflakeOpenLineage', name: 'OFFERS', facets: sample('column-lineage-facet.json') };
  await (await poster(server))(runEvent('offers', [], [output]));
  const { json } = await call(`${server.url}/api/lineage/trace?name=offers&column=name`);
  expect(json.upstream).toEqual(['SnowflakeOpenLineage:CUSTOMERS', 'SnowflakeOpenLineage:DISCOUNTS']);
  expect(json.columns.map(({ fromColumn, isIndirect }) => [fromColumn, isIndirect])).toEqual([
    ['NAME', false],
    ['ID', true],
    ['CUSTOMERS_ID', true],
  ]);
});

test("Spark's partial event is refused with all that it lacks", async () => {
  const { status, json } = await (await poster(await startServer()))(sample('spark-partial-event.json'));
  expect(status).toBe(400);
  for (const key of ['eventTime', 'producer', 'inputs[0].namespace']) expect(json.error.message).toContain(key);
});

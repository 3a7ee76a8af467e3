import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { READ, SCAN } from '../route-config.ts';
import type { Services } from '../services.ts';
import { addCollection } from './collection.ts';
import { datasetInUrl, documented, done, nothing, selected, typed } from './common.ts';
import { datasetChange, newDataset, selection } from './inputs.ts';
import { counted, dataset, did, text } from './records.ts';

const querystring = z.strictObject({ did });
const counts = z.object({
  files: z.int(),
  parents: z.int(),
  children: z.int(),
  ancestors: z.int(),
  descendants: z.int(),
});

export async function datasetRoutes(scope: FastifyInstance, services: Services): Promise<void> {
  const [app, { registryFor }] = [typed(scope), services];
  addCollection(scope, {
    many: 'datasets',
    one: 'dataset',
    key: 'did',
    record: dataset,
    filters: { namespace: text.optional() },
    change: datasetChange,
    reading: READ,
    writing: { body: 'record', dataset: datasetInUrl },
    storeFor: (request) => registryFor(request).datasets,
  });
  const creation = z.strictObject({ dataset: newDataset, selection: selection.optional() });
  app.post(
    '/api/datasets',
    {
      schema: { ...documented('datasets', 'Create a dataset, with its first files', dataset), body: creation },
      config: { body: 'batch' },
    },
    async (request) => {
      const { dataset, selection } = request.body;
      return registryFor(request).datasets.create(dataset, selection && selected(selection, request, services));
    },
  );
  app.get(
    '/api/dataset/counts',
    { schema: { ...documented('datasets', 'Count its files and relatives', counts), querystring }, config: SCAN },
    async (request) => registryFor(request).datasets.counts(request.query.did),
  );
  for (const [verb, label] of [
    ['add', 'Add'],
    ['remove', 'Take out'],
    ['replace', 'Replace its'],
  ] as const) {
    app.post(
      `/api/dataset/files/${verb}`,
      {
        schema: {
          ...documented('datasets', `${label} files`, counted),
          querystring,
          body: z.strictObject({ selection }),
        },
        config: { body: 'batch', dataset: datasetInUrl },
      },
      async (request) => {
        const files = selected(request.body.selection, request, services);
        return { count: await registryFor(request).datasets[`${verb}Files`](request.query.did, files) };
      },
    );
  }
  for (const [verb, label, method] of [
    ['add', 'Add', 'PUT'],
    ['remove', 'Take out', 'DELETE'],
  ] as const) {
    app.route({
      method,
      url: '/api/dataset/subset',
      schema: {
        ...documented('datasets', `${label} a subset`, nothing),
        querystring: querystring.extend({ subset: did }),
      },
      handler: async (request) =>
        registryFor(request).datasets[`${verb}Subset`](request.query.did, request.query.subset).then(done),
    });
  }
}

import { jsonText } from '@cadastre/core/json';
import { RegistryError } from '@cadastre/registry/errors';
import type { QueryOptions } from '@cadastre/registry/inputs';
import { saveResult } from '@cadastre/registry/use-cases';
import { SCAN } from '../route-config.ts';
import type { Routes } from './call.ts';
import { type Call, invalid } from './call.ts';
import { Records } from './records.ts';
import { withNamespace } from './shapes.ts';

const FILES_AT_ONCE = 2000;

/** curl labels any body a form, so one without a `query` field is the query itself. */
function mqlOf(call: Call): string {
  const field = call.isForm ? new URLSearchParams(call.text()).get('query') : null;
  return call.optional('query') ?? field ?? call.text();
}

async function summarise({ registry }: Call, summary: string, mql: string, options: QueryOptions): Promise<unknown> {
  if (summary === 'keys') return (await registry.keysIn(mql, options)).items;
  if (summary !== 'count') throw invalid(`Give "summary" as count or keys, not "${summary}".`);
  const { count, total_size } = await registry.count(mql, options);
  return { count, total_size };
}

async function savedRecords(call: Call, mql: string, options: QueryOptions, detail: QueryOptions): Promise<Records> {
  const { registry, user } = call;
  if (user === null) throw new RegistryError('unauthenticated', 'Authentication required.');
  const saveAs = call.optional('save_as');
  if (saveAs && call.optional('add_to')) throw invalid('Give either "save_as" or "add_to".');
  const did = withNamespace(saveAs ?? call.required('add_to'), options.namespace);
  const files = await saveResult(registry, mql, options, { did, create: saveAs !== undefined });
  async function* batches(): AsyncIterable<string[]> {
    for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
      yield (await registry.files.getMany(files.slice(start, start + FILES_AT_ONCE), detail)).map(jsonText);
    }
  }
  return new Records(batches());
}

export const queryRoutes: Routes = {
  query: {
    config: { ...SCAN, body: 'query' },
    async answer(call) {
      const mql = mqlOf(call);
      if (!mql) return [];
      const options = {
        namespace: call.optional('namespace'),
        includeRetired: call.flag('include_retired_files'),
        signal: call.signal,
      };
      const detail = { metadata: call.flag('with_meta'), provenance: call.flag('with_provenance') };
      const [summary, target] = [call.optional('summary'), call.optional('save_as') ?? call.optional('add_to')];
      if (summary && target)
        throw invalid('A summary cannot be saved. Leave out "summary", or "save_as" and "add_to".');
      if (summary) return summarise(call, summary, mql, options);
      if (target) return savedRecords(call, mql, options, detail);
      return new Records(await call.registry.query(mql, { ...options, ...detail }));
    },
  },
  search_queries: {
    config: { ...SCAN, body: 'query' },
    async answer(call) {
      const mql = mqlOf(call);
      if (!mql) return [];
      const result = await call.registry.query(mql, { metadata: true, signal: call.signal });
      if (result.kind !== 'queries') throw invalid(`This query gives ${result.kind}. Give one for queries.`);
      return new Records(result);
    },
  },
};

import { didOf } from '@cadastre/registry/model';
import { everyItem } from '@cadastre/registry/pages';
import { z } from 'zod';
import { found, type Routes } from './route.ts';

const creation = z.object({ namespace: z.string(), name: z.string(), source: z.string() });

export const namedQueryRoutes: Routes = {
  named_queries: {
    answer: (call) =>
      everyItem((page) => call.registry.queries.list({ ...page, namespace: call.optional('namespace') })),
  },
  named_query: {
    async answer(call) {
      const did = `${call.required('namespace')}:${call.required('name')}`;
      return found(await call.registry.queries.get(did), `Query ${did}`);
    },
  },
  create_named_query: {
    anonymous: 401,
    async answer(call) {
      const [query, replace] = [call.json(creation), call.flag('update')];
      // This protocol sends only the source, so an update keeps the rest.
      const old = replace ? await call.registry.queries.get(didOf(query)) : undefined;
      const stillUsed = new Set(query.source.match(/(?<=\$)\w+/g));
      const parameters = Object.fromEntries(
        Object.entries(old?.parameters ?? {}).filter(([name]) => stillUsed.has(name)),
      );
      return call.registry.queries.save(
        { ...query, description: old?.description, metadata: old?.metadata, parameters },
        { replace },
      );
    },
  },
};

import { MqlError } from '@cadastre/mql/error';
import { parseQuery } from '@cadastre/mql/parse';
import type { NamedQueries } from '../api.ts';
import { schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { didYouMean, RegistryError } from '../errors.ts';
import { didOf } from '../model.ts';
import { pageFrom } from '../pages.ts';
import { now } from '../store/change.ts';

/** Only its form: the names in it may be given a meaning later, and by the caller. */
function checkSource(source: string): void {
  let query = parseQuery(source);
  while (query.kind === 'with') query = query.input;
  if (query.kind !== 'datasets' && query.kind !== 'queries') return;
  throw new MqlError('meaning', 'A named query must give files. Start it with "files".', query.span, source);
}

export function namedQueriesOf(context: Context): NamedQueries {
  return {
    async list(options = {}) {
      const all = [...(await context.definitions()).query.values()];
      return pageFrom(
        all.filter(({ namespace }) => namespace === (options.namespace ?? namespace)),
        options,
        didOf,
      );
    },

    get: async (did) => (await context.definitions()).query.get(did),

    save: (input, { replace } = {}) =>
      context.write(async (change, access) => {
        const { namespace, name, source, ...rest } = validated(schemas.query, input, 'query');
        access.inNamespace(namespace);
        const did = didOf({ namespace, name });
        const before = change.definitions.query.get(did);
        if (before && !replace)
          throw new RegistryError(
            'exists',
            `The named query ${did} exists already. Replace it, or choose another name.`,
          );
        checkSource(source);
        const query = {
          namespace,
          name,
          source,
          description: rest.description === undefined ? (before?.description ?? null) : rest.description,
          metadata: rest.metadata ?? before?.metadata ?? {},
          parameters: rest.parameters ?? {},
          creator: before ? before.creator : access.user,
          created_timestamp: before?.created_timestamp ?? now(),
        };
        change.define('query', did, query);
        await change.audit('queries.save', did);
        return query;
      }),

    remove: (did) =>
      context.write(async (change, access) => {
        const { query: all } = change.definitions;
        const query = all.get(did);
        if (!query)
          throw new RegistryError(
            'not_found',
            `There is no named query ${did}.${didYouMean(String(did), [...all.keys()])}`,
          );
        access.inNamespace(query.namespace);
        change.define('query', did);
        await change.audit('queries.remove', did);
      }),
  };
}

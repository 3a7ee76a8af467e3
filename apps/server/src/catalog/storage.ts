import { RegistryError } from '@cadastre/registry/errors';
import { adviceSchema } from '@cadastre/views/schemas/advice';
import { newTablesSchema } from '@cadastre/views/schemas/assets';
import { commitsSchema } from '@cadastre/views/schemas/detail';
import type { Services } from '../services.ts';
import { type Api, described, entryNamed, named, nothingAsked } from './parameters.ts';

/** Routes that ask storage what the catalog does not keep. */
export function storageRoutes(api: Api, { catalogFor, signalOf }: Services): void {
  api.get(
    '/api/drift/new-tables',
    { schema: { ...described('The tables that a refresh would add', newTablesSchema), querystring: nothingAsked } },
    (request) => catalogFor(request).newTables(signalOf(request)),
  );

  api.get(
    '/api/asset/commits',
    { schema: { ...described("A Delta or Iceberg table's last versions", commitsSchema), querystring: named } },
    async (request) => {
      const snapshot = await catalogFor(request).snapshot();
      return catalogFor(request).commits(snapshot, entryNamed(snapshot, request.query.name), signalOf(request));
    },
  );

  api.get(
    '/api/advice',
    { schema: { ...described("Work out an asset's best layout, as advise does", adviceSchema), querystring: named } },
    async (request) => {
      const snapshot = await catalogFor(request).snapshot();
      if (snapshot.policy.audience === 'public')
        throw new RegistryError('unauthenticated', "Working out advice reads the table's rows. Sign in first.");
      return catalogFor(request).advice(snapshot, entryNamed(snapshot, request.query.name), signalOf(request));
    },
  );
}

import { parseJson } from '@cadastre/core/json';
import { compareText } from '@cadastre/core/text';
import { whyReadOnlyInPlace } from '@cadastre/system/read-only';
import { readConfig } from '@cadastre/workspace/config';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import { OPERATOR } from './access.ts';
import type { QueryItem, QueryResult, Registry, RegistryApi } from './api.ts';
import { Context, type RegistryParts } from './context.ts';
import { registryFile } from './file.ts';
import type { QueryOptions } from './inputs.ts';
import { meshKeeper } from './mesh/keeper.ts';
import { cursorParts, type PreparedQuery } from './query/prepared.ts';
import { SiteFilters } from './query/site-filters.ts';
import { auditOf } from './records/audit.ts';
import { categoriesOf } from './records/categories.ts';
import { datasetsOf } from './records/datasets.ts';
import { filesOf } from './records/files.ts';
import { keysOf } from './records/keys.ts';
import { namedQueriesOf } from './records/named-queries.ts';
import { namespacesOf } from './records/namespaces.ts';
import { identitiesOf, rolesApiOf, usersOf } from './records/people.ts';
import { sharedValuesOf } from './records/shared-values.ts';
import { replaceRecords } from './transfer/replace.ts';
import { transferOf } from './transfer/transfer.ts';

const itemOf = <T>(line: string): T => parseJson(line) as T;

function apiOf(context: Context, close: () => Promise<void>): RegistryApi {
  async function prepare(mql: string, options: QueryOptions = {}): Promise<PreparedQuery> {
    await context.parts.syncMesh();
    return context.prepare(mql, options);
  }
  return {
    namespaces: namespacesOf(context),
    files: filesOf(context),
    datasets: datasetsOf(context),
    categories: categoriesOf(context),
    queries: namedQueriesOf(context),
    users: usersOf(context),
    roles: rolesApiOf(context),
    keys: keysOf(context),
    transfer: transferOf(context),
    audit: auditOf(context),
    close,

    async query<T extends QueryItem>(mql: string, options?: QueryOptions): Promise<QueryResult<T>> {
      const prepared = await prepare(mql, options);
      return {
        kind: prepared.kind,
        warnings: await prepared.warnings(),
        lines: () => prepared.lines(),
        bytes: (prefix = '') => prepared.bytes(prefix),
        async *[Symbol.asyncIterator]() {
          for await (const lines of prepared.lines()) for (const line of lines) yield itemOf<T>(line);
        },
      };
    },

    async page(mql, options = {}) {
      const prepared = await prepare(mql, { ...options, seed: cursorParts(options).seed ?? options.seed });
      const { lines, ...page } = await prepared.page(options);
      return { kind: prepared.kind, warnings: await prepared.warnings(), items: lines.map(itemOf<QueryItem>), ...page };
    },

    async count(mql, options) {
      const prepared = await prepare(mql, options);
      return { kind: prepared.kind, ...(await prepared.summary()), warnings: await prepared.warnings() };
    },

    async keysIn(mql, options) {
      const prepared = await prepare(mql, options);
      return { items: [...new Set(await prepared.keys())].sort(compareText), warnings: await prepared.warnings() };
    },

    explain: async (mql, options) => (await prepare(mql, options)).explain(),
  };
}

function registryOf(parts: RegistryParts): Registry {
  const { store } = parts;
  return {
    ...apiOf(new Context(parts, OPERATOR), () => store.close()),
    store: store.database.kind,
    shared: sharedValuesOf(store.database),
    identities: identitiesOf(store),
    replace: (batches, options) => replaceRecords(store, batches, options),
    as: (user, { isPublic = !user } = {}) => apiOf(new Context(parts, user ?? null, isPublic), async () => {}),
    async ping() {
      await store.read((view) => view.rows(() => 'SELECT 1 FROM state'), { knowsIntake: true });
    },
  };
}

/**
 * A workspace's registry: in its PostgreSQL database if it names one, and otherwise in `.cadastre/registry.duckdb`,
 * which one process at a time can have open. A user who may not write that file reads a copy. Close it when done.
 */
export async function openRegistry(workspace: Workspace): Promise<Registry> {
  const config = readConfig(workspace);
  const address = databaseAddress(workspace);
  const { openStore } = await (address ? import('./store/postgres/tables.ts') : import('./store/duckdb/tables.ts'));
  const file = registryFile(workspace);
  const readOnly = address ? undefined : whyReadOnlyInPlace(file);
  const store = await (readOnly ? (await import('./open-copy.ts')).openCopy(file) : openStore(address ?? file));
  // A store of an earlier format gets its columns now.
  if (!readOnly) store.optimizeIfDue();
  const filters = new SiteFilters(workspace, config.filters);
  return registryOf({
    store,
    readOnly,
    filters,
    realm: config.server?.digest?.realm,
    syncMesh: meshKeeper(workspace, store),
  });
}

import type { RegistryApi } from '@cadastre/registry/api';
import type { QueryOptions } from '@cadastre/registry/inputs';
import type { AuditEntry } from '@cadastre/registry/model';
import type { Context } from '../context.ts';
import { withRegistry } from './access.ts';

export interface AuditOptions {
  readonly user?: string;
  /** By default 50. */
  readonly limit?: number;
}

export interface QueryOperations {
  /** Finds files, datasets or named queries with MQL. The result can be iterated once. */
  readonly query: RegistryApi['query'];
  /** The number of a query's results, and their size. */
  readonly countQuery: RegistryApi['count'];
  /** A query's plan and its SQL, without running it. */
  readonly explainQuery: RegistryApi['explain'];
  /** The metadata keys of a query's results. */
  keysOfQuery(mql: string, options?: QueryOptions): Promise<string[]>;
  /** The latest writes to the registry, newest first. */
  audit(options?: AuditOptions): Promise<readonly AuditEntry[]>;
}

export function queryOperations(context: Context): QueryOperations {
  async function ask<T extends { warnings: readonly string[] }>(call: (all: RegistryApi) => Promise<T>): Promise<T> {
    const answer = await withRegistry(context, call);
    answer.warnings.forEach(context.warn);
    return answer;
  }
  return {
    query: (mql, options) => ask((registry) => registry.query(mql, options)),
    countQuery: (mql, options) => ask((registry) => registry.count(mql, options)),
    explainQuery: (mql, options) => ask((registry) => registry.explain(mql, options)),
    keysOfQuery: async (mql, options) => (await ask((registry) => registry.keysIn(mql, options))).items,
    audit: ({ user, limit = 50 } = {}) =>
      withRegistry(context, async (registry) => (await registry.audit({ user, limit })).items),
  };
}

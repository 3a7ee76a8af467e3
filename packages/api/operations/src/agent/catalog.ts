import type { QueryKind, RegistryApi } from '@cadastre/registry/api';
import { Semaphore } from '@cadastre/system/semaphore';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Context } from '../context.ts';
import { ownRegistry } from '../registry/access.ts';
import { type ServedCatalog, servedCatalogs } from '../served/catalog.ts';
import { BoundedList, portable } from './bounded.ts';
import { sqlApart } from './sql.ts';
import type { SqlAnswer } from './sql-job.ts';

const QUERIES_AT_ONCE = 2;

export interface MqlOptions {
  readonly limit: number;
  readonly metadata?: boolean;
  readonly provenance?: boolean;
}

export interface MqlAnswer {
  readonly kind: QueryKind;
  readonly items: readonly unknown[];
  /** The query has more results than these. */
  readonly truncated: boolean;
  readonly warnings: readonly string[];
}

/** What an agent may ask of a workspace. It is a member, and changes no entry, history or record. */
export interface AgentCatalog extends Pick<ServedCatalog, 'snapshot' | 'find' | 'drift'> {
  sql(sql: string, limit: number, signal: AbortSignal): Promise<SqlAnswer>;
  mql(query: string, options: MqlOptions, signal: AbortSignal): Promise<MqlAnswer>;
  countMql(
    query: string,
    signal: AbortSignal,
  ): Promise<{ kind: QueryKind; count: number; bytes: unknown; warnings: readonly string[] }>;
}

export function agentCatalog(workspace: Workspace): AgentCatalog {
  const [queries, registryTurn] = [new Semaphore(QUERIES_AT_ONCE), new Semaphore(1)];
  const { snapshot, find, drift } = servedCatalogs(workspace, { record: false })('member');

  /** One process at a time can have the embedded registry, so it is not kept open between an agent's questions. */
  function withRegistry<T>(ask: (registry: RegistryApi) => Promise<T>, signal: AbortSignal): Promise<T> {
    const context = new Context(workspace.root);
    const asking = () =>
      ownRegistry(context)
        .then(ask)
        .finally(() => context.close());
    return registryTurn.during(asking, signal);
  }

  return {
    snapshot,
    find,
    drift,
    sql: (sql, limit, signal) => queries.during(() => sqlApart({ root: workspace.root, sql, limit }, signal), signal),
    mql: (query, { limit, ...detail }, signal) =>
      withRegistry(async (registry) => {
        const result = await registry.query(query, { ...detail, signal });
        const list = new BoundedList(limit, 'Ask without metadata and provenance');
        for await (const item of result) if (!list.add(portable(item))) break;
        return { kind: result.kind, items: list.items, truncated: list.truncated, warnings: result.warnings };
      }, signal),
    countMql: (query, signal) =>
      withRegistry(async (registry) => {
        const { kind, count, total_size: bytes, warnings } = await registry.count(query, { signal });
        return { kind, count, bytes: portable(bytes), warnings };
      }, signal),
  };
}

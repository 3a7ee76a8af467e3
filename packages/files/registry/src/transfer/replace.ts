import type { ImportBatch, Replaced, ReplaceOptions } from '../api.ts';
import type { Change } from '../store/change.ts';
import type { Store } from '../store/store.ts';
import { exportOf } from './export.ts';
import { loadAll, withIndexesLast } from './load-all.ts';

const TABLES = ['links', 'datasets', 'subsets', 'imports', 'pending_links'];
const KINDS = ['user', 'role', 'namespace', 'category', 'query'] as const;

/** Empties the registry, but for its audit log and the values that servers share. */
async function clear(change: Change): Promise<void> {
  for (const table of TABLES) await change.transaction.run(`DELETE FROM ${table}`);
  for (const kind of KINDS) for (const name of [...change.definitions[kind].keys()]) change.define(kind, name);
  // Keys keep their ids, which a query that was planned before the commit has bound.
  for (const [name, key] of [...change.definitions.key]) change.define('key', name, { ...key, isUsed: false });
  await change.tables.clear(change);
  change.lastFile = 0;
}

const definitionsIn = ({ definitions }: Change): number => KINDS.reduce((sum, kind) => sum + definitions[kind].size, 0);

/** All records but the audit log's, counted in the tables. */
async function recordsIn(change: Change): Promise<number> {
  const counts = ['files', 'datasets', 'subsets'].map((table) => `(SELECT count(*) FROM ${table})`);
  const [rows = 0] = await change.column<number>(() => `SELECT ${counts.join(' + ')}`);
  return rows + definitionsIn(change);
}

/** Reads the first batch ahead, since it tells whether the input is large, and may take long to come. */
async function withFirstBatch<T>(
  batches: AsyncIterable<ImportBatch>,
  action: (first: ImportBatch, all: AsyncIterable<ImportBatch>) => Promise<T>,
): Promise<T> {
  const rest = batches[Symbol.asyncIterator]();
  try {
    const { value: first } = await rest.next();
    async function* all(): AsyncGenerator<ImportBatch> {
      yield first;
      yield* { [Symbol.asyncIterator]: () => rest };
    }
    return await action(first, all());
  } finally {
    await rest.return?.();
  }
}

/** Other writers wait for the transaction, so each of their writes is either in the old records or on top of the new. */
export function replaceRecords(
  store: Store,
  batches: AsyncIterable<ImportBatch>,
  { name, signal, beforeLoad, beforeCommit, afterCommit }: ReplaceOptions,
): Promise<void> {
  async function replace(change: Change, all: AsyncIterable<ImportBatch>): Promise<void> {
    const isEmpty = definitionsIn(change) === 0;
    await beforeLoad(isEmpty);
    await clear(change);
    await change.audit('restore', name);
    const { warnings } = await loadAll(change, all);
    // It is idle while the old records are saved.
    if (!store.isEmbedded) await change.transaction.run('SET LOCAL idle_in_transaction_session_timeout = 0');
    const replaced: Replaced = { isEmpty, export: (policy) => exportOf(store, policy, signal) };
    await beforeCommit(replaced, { records: await recordsIn(change), warnings });
  }
  return withFirstBatch(batches, (first, all) =>
    withIndexesLast(store, !first.last && !store.isEmbedded, async () => {
      // With no signal, since a restore that has begun to switch has to commit.
      await store.write(null, (change) => replace(change, all));
      await afterCommit();
    }),
  );
}

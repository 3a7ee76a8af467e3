import { type Row, streamBytes } from '@cadastre/database/database';
import type { Sql, View } from '../store/change.ts';
import { Statement } from '../store/dialect.ts';
import type { Store } from '../store/store.ts';

// A statement looks for a key's values where they were when it was written. A write may move them before it starts,
// so once it has started, its keys are looked at again, and if one has changed it is written and run anew.

/** Gives what `start` gave for the statement that stands. `discard` is given what it gave for any other. */
async function planned<T>(
  store: Store,
  view: View,
  sql: Sql,
  start: (text: string, parameters: Statement['parameters']) => Promise<T>,
  discard?: (started: T) => Promise<unknown> | undefined,
): Promise<T> {
  for (;;) {
    const statement = new Statement(view.dialect, view.definitions);
    const started = await start(sql(statement), statement.parameters);
    const newer = await store.definitionsIfChanged(statement.keys);
    if (!newer) return started;
    await discard?.(started);
    view.definitions = newer;
  }
}

export function plannedRows<R extends Row>(store: Store, view: View, sql: Sql): Promise<R[]> {
  return planned(store, view, sql, (text, parameters) => view.session.rows<R>(text, parameters));
}

export function plannedStream<R extends Row>(store: Store, view: View, sql: Sql): AsyncGenerator<R[]> {
  return plannedBatches(store, view, sql, (text, parameters) => view.session.stream<R>(text, parameters));
}

export function plannedBytes(store: Store, view: View, sql: Sql): AsyncGenerator<Buffer> {
  return plannedBatches(store, view, sql, (text, parameters) => streamBytes(view.session, text, parameters));
}

async function* plannedBatches<T>(
  store: Store,
  view: View,
  sql: Sql,
  stream: (text: string, parameters: Statement['parameters']) => AsyncIterable<T>,
): AsyncGenerator<T> {
  const { first, batches } = await planned(
    store,
    view,
    sql,
    async (text, parameters) => {
      const batches = stream(text, parameters)[Symbol.asyncIterator]();
      return { first: await batches.next(), batches };
    },
    ({ batches }) => batches.return?.(),
  );
  try {
    for (let next = first; !next.done; next = await batches.next()) yield next.value;
  } finally {
    await batches.return?.();
  }
}

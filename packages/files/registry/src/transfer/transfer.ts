import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import type { ImportBatch, ImportOutcome, Transfer } from '../api.ts';
import { schemas, validated } from '../checks/inputs.ts';
import { LIMITS } from '../checks/values.ts';
import type { Context } from '../context.ts';
import type { Change } from '../store/change.ts';
import { Draft } from './draft.ts';
import { exportOf } from './export.ts';
import { loadAll, withIndexesLast } from './load-all.ts';
import { publish } from './publish.ts';
import { checkedFiles, stage } from './stage.ts';

const digest = schemas.text.max(200).optional();
const batchSchema = z.strictObject({
  source: schemas.text.min(1).max(200),
  position: z.int().min(0),
  lines: z.array(z.string()).max(LIMITS.batch),
  last: z.boolean(),
  digest,
  after: digest,
  asIs: z.boolean().optional(),
  namespace: schemas.text.optional(),
});

export function transferOf(context: Context): Transfer {
  const { store } = context.parts;
  const asAdmin = <T>(action: (change: Change) => Promise<T>): Promise<T> =>
    context.write((change, access) => {
      access.admin('import');
      return action(change);
    });

  async function admin(): Promise<string | null> {
    const access = await context.access();
    access.admin('import');
    return access.user;
  }

  /** Each batch is read and checked while the one before it is being committed. */
  async function loadBatches(batches: AsyncIterable<ImportBatch> | Iterable<ImportBatch>): Promise<ImportOutcome> {
    const user = await admin();
    let committed: Promise<void> | undefined;
    try {
      for await (const batch of batches) {
        if (batch.last && batch.position === 0)
          return await withIndexesLast(store, false, () => asAdmin((change) => loadAll(change, [batch])));
        const entries = checkedFiles(batch, user);
        await committed;
        await new Promise<void>((onWritten, onFailure) => {
          committed = asAdmin((change) => stage(change, batch, entries).then(onWritten));
          committed.catch(onFailure);
        });
        // The commit starts only once this thread is free.
        await setImmediate();
        if (!batch.last) continue;
        await committed;
        return await withIndexesLast(store, true, () => asAdmin((change) => publish(change, batch)));
      }
      return { added: {}, present: 0, warnings: [] };
    } finally {
      await committed;
    }
  }

  return {
    async progress(source) {
      const user = await admin();
      const draft = Draft.of(validated(schemas.text, source, 'source'), user);
      return context.read(({ session }) => draft.progress(session), { snapshot: true });
    },

    async load(input) {
      await admin();
      return loadBatches([validated(batchSchema, input, 'batch')]);
    },

    loadAll: loadBatches,

    async *export({ signal } = {}) {
      (await context.access()).admin('export');
      yield* exportOf(store, await context.parts.syncMesh(), signal);
    },
  };
}

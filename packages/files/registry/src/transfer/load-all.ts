import type { ImportBatch, ImportOutcome } from '../api.ts';
import { describeRecords, type RecordProblem, RegistryError, refuseAny } from '../errors.ts';
import type { Change } from '../store/change.ts';
import { indexedKeys } from '../store/definitions.ts';
import type { Store } from '../store/store.ts';
import { indexStatements } from '../store/tables.ts';
import { type Drafted, Loader } from './load.ts';
import { loadLinks } from './load-links.ts';
import { readBatch } from './read-batch.ts';

/** Below this many files, a large import builds some indexes at its end and not as it goes. */
const NEARLY_EMPTY = 50_000;

/** A batch counts its records from its own start, and the caller from the input's. */
export function fromStart(error: unknown, { position }: ImportBatch): unknown {
  if (!(error instanceof RegistryError) || error.problems.length === 0 || position === 0) return error;
  const problems = error.problems.map((problem) => ({ ...problem, index: position + problem.index }));
  return new RegistryError(error.reason, describeRecords(problems), problems);
}

/** Loads the batches of one input in one transaction, and sums up what they add. */
export class Import {
  readonly outcome = { added: {} as Record<string, number>, present: 0, warnings: [] as string[] };

  constructor(private readonly change: Change) {}

  async load(batch: ImportBatch, drafted?: Drafted): Promise<void> {
    const { change, outcome } = this;
    const problems: RecordProblem[] = [];
    const loader = new Loader(change, batch, problems);
    try {
      await loader.load(readBatch(batch, change.user, problems), drafted);
      refuseAny(problems);
    } catch (error) {
      throw fromStart(error, batch);
    }
    if (batch.last) {
      loader.count('link', await loadLinks(change, batch, loader.warnings));
      // `imports` holds only what release 0.1 left unfinished.
      for (const table of ['pending_links', 'imports'])
        await change.run((s) => `DELETE FROM ${table} WHERE source = ${s.bind(batch.source)}`);
      await change.transaction.run('UPDATE datasets SET is_loading = false WHERE is_loading');
      await change.audit('import', batch.source, { records: batch.position + batch.lines.length });
    }
    for (const [type, number] of Object.entries(loader.added))
      outcome.added[type] = (outcome.added[type] ?? 0) + number;
    outcome.present += loader.present;
    outcome.warnings.push(...loader.warnings);
  }
}

/** Stores all of an input with no draft, and with one batch in memory at a time. */
export async function loadAll(
  change: Change,
  batches: AsyncIterable<ImportBatch> | Iterable<ImportBatch>,
): Promise<ImportOutcome> {
  const whole = new Import(change);
  let count = 0;
  for await (const batch of batches) {
    await whole.load(batch);
    if (!batch.last) await change.tables.afterBatch?.(change, '', ++count);
  }
  return whole.outcome;
}

async function dropIndexes(change: Change): Promise<void> {
  if ((await change.takeNumbers(0)) > NEARLY_EMPTY) return;
  for (const name of Object.keys(change.tables.deferredIndexes))
    await change.transaction.run(`DROP INDEX IF EXISTS ${name}`);
}

async function buildIndexes(change: Change): Promise<void> {
  await change.transaction.run(indexStatements(change.tables.deferredIndexes));
  await change.tables.indexKeys?.(change, indexedKeys(change.definitions));
}

/** Runs a load, and then sorts and indexes the tables. That is outside its transaction, since it may block readers. */
export async function withIndexesLast<T>(store: Store, isLarge: boolean, load: () => Promise<T>): Promise<T> {
  if (isLarge) await store.write(null, dropIndexes);
  const result = await load().catch(async (error) => {
    await store.write(null, buildIndexes).catch(() => {});
    throw error;
  });
  await store.optimize();
  await store.write(null, buildIndexes);
  return result;
}

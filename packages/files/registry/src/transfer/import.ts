import { createHash, randomUUID } from 'node:crypto';
import { count } from '@cadastre/core/text';
import type { ImportOutcome, RegistryApi } from '../api.ts';
import { describeRecords, RegistryError } from '../errors.ts';
import { openSource } from './open-source.ts';
import type { Source } from './source.ts';

/** One transaction. An input that is no larger is all or nothing. */
const BATCH = { records: 20_000, characters: 16_000_000 };
const MOST_WARNINGS = 20;

export interface ImportOptions {
  /** For files that name none. */
  readonly namespace?: string;
  /** Takes any names, and checks no rules. An export and a MetaCat database are always taken so. */
  readonly asIs?: boolean;
  /** Told how many records are in. */
  readonly onProgress?: (records: number) => void;
}

export interface ImportReport extends ImportOutcome {
  /** The records that an earlier, unfinished import of the same input had stored. */
  readonly resumedAt: number;
}

interface Batch {
  readonly position: number;
  readonly lines: string[];
  readonly places: (number | undefined)[];
  last: boolean;
}

async function* batchesOf(source: Source, from: number): AsyncGenerator<Batch> {
  let batch: Batch = { position: from, lines: [], places: [], last: false };
  let [seen, characters] = [0, 0];
  for await (const { lines, places } of source.pieces()) {
    for (const [i, line] of lines.entries()) {
      if (seen++ < from) continue;
      if (batch.lines.length >= BATCH.records || characters >= BATCH.characters) {
        yield batch;
        [batch, characters] = [{ position: seen - 1, lines: [], places: [], last: false }, 0];
      }
      batch.lines.push(line);
      batch.places.push(places?.[i]);
      characters += line.length;
    }
  }
  yield { ...batch, last: true };
}

function located(error: unknown, { name }: Source, { position, places }: Batch): unknown {
  if (!(error instanceof RegistryError) || error.reason === 'forbidden' || error.reason === 'unauthenticated')
    return error;
  const placeOf = (index: number): string =>
    places[index] ? `${name}:${places[index]}` : `${name}, record ${position + index + 1}`;
  const what = error.problems.length ? describeRecords(error.problems, placeOf) : `${name}: ${error.message}`;
  const state = position
    ? `The first ${count(position, 'record')} are in. Correct the input and import it again.`
    : 'Nothing was imported.';
  return new RegistryError(error.reason, `${what}\n${state}`, error.problems);
}

/**
 * Imports JSON Lines, a JSON catalog, CSV tables or a MetaCat database (`postgres://…`). What is there already stays
 * as it is, so this is safe to repeat, and an import that was cut off goes on where it stopped.
 */
export async function importFrom(
  registry: RegistryApi,
  input: string | readonly string[],
  options: ImportOptions = {},
): Promise<ImportReport> {
  return importSource(registry, await openSource([input].flat(), options.namespace), options);
}

export async function importSource(
  registry: RegistryApi,
  source: Source,
  options: ImportOptions = {},
): Promise<ImportReport> {
  const { namespace, onProgress } = options;
  const asIs = options.asIs || source.asIs;
  const id = createHash('sha256')
    .update(JSON.stringify([source.stamp ?? randomUUID(), namespace, asIs]))
    .digest('hex')
    .slice(0, 32);
  const resumedAt = await registry.transfer.position(id);
  const report = { added: {} as Record<string, number>, present: 0, warnings: [] as string[], resumedAt };
  for await (const batch of batchesOf(source, resumedAt)) {
    const { position, lines, last } = batch;
    const { added, present, warnings } = await registry.transfer
      .load({ source: id, position, lines, last, asIs, namespace, replace: source.replaces && position === 0 })
      .catch((error) => {
        throw located(error, source, batch);
      });
    for (const [type, number] of Object.entries(added)) report.added[type] = (report.added[type] ?? 0) + number;
    report.present += present;
    report.warnings.push(...warnings);
    onProgress?.(position + lines.length);
  }
  report.warnings = [...(source.warnings ?? []), ...report.warnings];
  const more = report.warnings.splice(MOST_WARNINGS).length;
  if (more) report.warnings.push(`… and ${count(more, 'more warning')}.`);
  return report;
}

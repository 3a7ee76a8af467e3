import { createHash } from 'node:crypto';
import { count } from '@cadastre/core/text';
import type { ImportBatch, ImportOutcome, RegistryApi, Transfer } from '../api.ts';
import { describeRecords, RegistryError } from '../errors.ts';
import { openSource } from './open-source.ts';
import type { Source } from './source.ts';

/** How much of an input is in memory, or in a request, at once. */
export const BATCH = { records: 20_000, characters: 16_000_000 };
const MOST_WARNINGS = 20;

export interface ImportOptions {
  /** For files that name none. */
  readonly namespace?: string;
  /** Takes any names, and checks no rules. An export and a MetaCat database are always taken so. */
  readonly asIs?: boolean;
  /** Told how many records have been read. */
  readonly onProgress?: (records: number) => void;
}

export interface ImportReport extends ImportOutcome {
  /** The records that were kept from an earlier, unfinished import of the same input. */
  readonly resumedAt: number;
}

function digestOf(start: unknown, lines: readonly string[]): string {
  const hash = createHash('sha256').update(JSON.stringify([start, lines.length]));
  return hash.update(lines.join('\n')).digest('hex').slice(0, 32);
}

/** A source's records in batches. It remembers their line numbers, for a refusal that comes with the last. */
export class Batches implements AsyncIterable<ImportBatch> {
  private readonly places: { readonly position: number; readonly numbers: Uint32Array }[] = [];

  constructor(
    private readonly source: Source,
    private readonly options: ImportOptions = {},
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<ImportBatch> {
    const { namespace, asIs, onProgress } = this.options;
    const common = { namespace, asIs: asIs || this.source.asIs };
    // An input is known by how it begins, so that it resumes under any name, and from standard input.
    let source = this.source.address && digestOf(common, [this.source.address]);
    let digest: string | undefined;
    let [position, characters, lines, numbers] = [0, 0, [] as string[], [] as number[]];
    const batch = (last: boolean): ImportBatch => {
      this.places.push({ position, numbers: Uint32Array.from(numbers) });
      const after = digest;
      digest = digestOf(after ?? common, lines);
      source ??= digest;
      return { ...common, source, position, lines, last, digest, after };
    };
    for await (const piece of this.source.pieces()) {
      for (const [i, line] of piece.lines.entries()) {
        if (lines.length >= BATCH.records || characters >= BATCH.characters) {
          yield batch(false);
          [position, characters, lines, numbers] = [position + lines.length, 0, [], []];
          onProgress?.(position);
        }
        lines.push(line);
        numbers.push(piece.places?.[i] ?? 0);
        characters += line.length;
      }
    }
    yield batch(true);
    onProgress?.(position + lines.length);
  }

  /** A refusal of records with their places in the source, and `ending`. Any other error stays as it is. */
  located(error: unknown, ending: string): unknown {
    if (!(error instanceof RegistryError) || error.reason === 'forbidden' || error.reason === 'unauthenticated')
      return error;
    const { name } = this.source;
    const placeOf = (index: number): string => {
      const batch = this.places.findLast(({ position }) => position <= index);
      const line = batch?.numbers[index - batch.position];
      return line ? `${name}:${line}` : `${name}, record ${index + 1}`;
    };
    const what = error.problems.length ? describeRecords(error.problems, placeOf) : `${name}: ${error.message}`;
    return new RegistryError(error.reason, `${what}\n${ending}`, error.problems);
  }
}

export function firstWarnings(warnings: readonly string[]): string[] {
  const more = warnings.length - MOST_WARNINGS;
  return more > 0 ? [...warnings.slice(0, MOST_WARNINGS), `… and ${count(more, 'more warning')}.`] : [...warnings];
}

/** Passes over the batches that an earlier run left in the registry. A digest covers all the records up to its batch's end. */
async function send(transfer: Transfer, batches: Batches): Promise<ImportReport> {
  let resumedAt = 0;
  async function* missing(): AsyncGenerator<ImportBatch> {
    let kept: ReadonlySet<unknown> | undefined;
    for await (const batch of batches) {
      kept ??= new Set(batch.last ? [] : (await transfer.progress(batch.source)).digests);
      if (!batch.last && kept.has(batch.digest)) resumedAt = batch.position + batch.lines.length;
      else yield batch;
    }
  }
  let outcome: ImportOutcome | undefined;
  if (transfer.loadAll) outcome = await transfer.loadAll(missing());
  else for await (const batch of missing()) outcome = await transfer.load(batch);
  return { ...(outcome as ImportOutcome), resumedAt };
}

/**
 * Imports JSON Lines, a JSON catalog, CSV tables or a MetaCat database (`postgres://…`), whole or not at all. What is
 * there already stays as it is, so this is safe to repeat. One that was cut off goes on where it stopped.
 */
export async function importFrom(
  { transfer }: RegistryApi,
  input: string | readonly string[],
  options: ImportOptions = {},
): Promise<ImportReport> {
  const source = await openSource([input].flat(), options.namespace);
  const batches = new Batches(source, options);
  try {
    const report = await send(transfer, batches);
    return { ...report, warnings: firstWarnings([...(source.warnings ?? []), ...report.warnings]) };
  } catch (error) {
    throw batches.located(error, 'Nothing was imported.');
  }
}

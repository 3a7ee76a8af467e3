import type { ColumnStats, FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { packedStats, StatsBlock, unpacker } from './stats-block.ts';

/** What is known of a file besides its statistics. */
export type FileFields = Omit<FileRecord, 'stats' | 'statsAt'>;

/** The fields that most files lack. */
export type RareFields = Omit<FileFields, 'path' | 'bytes' | 'stamp' | 'rows' | 'schema' | 'partition'>;

export function rareFieldsOf({
  sha256,
  partial,
  deletes,
  leaves,
  coverage,
  notes,
}: RareFields): RareFields | undefined {
  if (!(sha256 || partial || deletes || leaves || coverage || notes)) return undefined;
  return { sha256, partial, deletes, leaves, coverage, notes } satisfies Record<keyof RareFields, unknown>;
}

/** A record whose statistics are a row of a block. */
export class PackedRecord implements FileRecord {
  /** An accessor of each record, and not of the class, so that a copy made with `...` has the statistics too. */
  static readonly #STATS: PropertyDescriptor = {
    enumerable: true,
    get(this: PackedRecord) {
      return this.#block.row(this.#row);
    },
  };

  readonly #block: StatsBlock;
  readonly #row: number;
  readonly path: string;
  readonly bytes: number;
  readonly stamp?: string;
  readonly rows: number;
  readonly schema: number;
  readonly partition: readonly Value[];
  declare readonly stats: FileRecord['stats'];

  constructor(fields: FileFields, block: StatsBlock, row: number) {
    this.#block = block;
    this.#row = row;
    this.path = fields.path;
    this.bytes = fields.bytes;
    this.stamp = fields.stamp;
    this.rows = fields.rows;
    this.schema = fields.schema;
    this.partition = fields.partition;
    Object.defineProperty(this, 'stats', PackedRecord.#STATS);
    const rare = rareFieldsOf(fields);
    if (rare) Object.assign(this, rare);
  }

  statsAt(index: number): ColumnStats | null | undefined {
    return this.#block.cell(this.#row, index);
  }

  /** A record with some fields changed. Packed statistics stay packed. */
  static with(file: FileRecord, changes: Partial<FileFields>): FileRecord {
    if (!(#block in file)) return { ...file, ...changes };
    const { path, bytes, stamp, rows, schema, partition } = file;
    const fields = { path, bytes, stamp, rows, schema, partition, ...rareFieldsOf(file as FileRecord), ...changes };
    return new PackedRecord(fields, file.#block, file.#row);
  }

  /** The block that holds the statistics of exactly these files, in this order. */
  static blockOf(files: readonly object[]): StatsBlock | undefined {
    const [first] = files;
    if (!(first && #block in first && first.#block.count === files.length)) return undefined;
    const block = first.#block;
    return files.every((file, i) => #block in file && file.#block === block && file.#row === i) ? block : undefined;
  }
}

/**
 * Records with these fields, and the statistics of the item at the same place in `sources`. Statistics that are
 * packed alike already are not decoded.
 */
export function packRecords(
  fields: readonly FileFields[],
  sources: readonly Pick<FileRecord, 'stats'>[],
  isTransient = true,
): FileRecord[] {
  const text = PackedRecord.blockOf(sources)?.text ?? unpacker(packedStats(sources));
  const block = new StatsBlock(fields.length, text, isTransient);
  return fields.map((own, row) => new PackedRecord(own, block, row));
}

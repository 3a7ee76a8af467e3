import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';
import type { Engine } from '../query/engine.ts';
import type { Reading } from './reading.ts';

/** Reads files for one command, and counts those that it had to open. */
export class FileReader {
  opened = 0;
  private parquet?: typeof import('./parquet/parquet.ts');
  private readonly kept = new Map<string, Reading>();

  constructor(
    private readonly engine: Engine,
    private readonly onOpen?: (opened: number) => void,
  ) {}

  /** Throws `UnreadableError` for a file whose content is at fault, and `StorageError` if it cannot be reached. */
  async read(storage: Storage, file: StoredFile, format: 'parquet' | 'csv'): Promise<Reading> {
    const kept = this.kept.size > 0 && this.kept.get(joinPath(storage.location, file.path));
    if (kept) return kept;
    if (file.bytes === 0) throw new UnreadableError('it is empty (0 bytes). Remove it, or write it again');
    this.opened++;
    this.onOpen?.(this.opened);
    // Loaded on first use, so that a command that opens no file does not pay for them.
    if (format === 'csv') return (await import('./csv/csv.ts')).readCsv(this.engine, storage, file);
    this.parquet ??= await import('./parquet/parquet.ts');
    return this.parquet.readParquet(storage, file);
  }

  /** Reads a file that will be asked for again. */
  async peek(storage: Storage, file: StoredFile, format: 'parquet' | 'csv'): Promise<Reading> {
    const reading = await this.read(storage, file, format);
    this.kept.set(joinPath(storage.location, file.path), reading);
    return reading;
  }
}

/** What an earlier survey says of the files that have not changed since. */
export function unchangedIn(previous: Survey | undefined): (file: StoredFile) => Reading | undefined {
  const records = new Map<string, FileRecord>(previous?.files.map((file) => [file.path, file]));
  return ({ path, bytes, stamp }) => {
    const record = records.get(path);
    if (!previous || !record || stamp === undefined || record.stamp !== stamp || record.bytes !== bytes)
      return undefined;
    return { ...record, schema: at(previous.schemas, record.schema) };
  };
}

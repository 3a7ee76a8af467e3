import type { ReadOptions } from '@cadastre/contract/read-options';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';
import { recordsOf, type SegmentHead } from '../file-index/segment-text.ts';
import { StatsBlock, unpacker } from '../file-index/stats-block.ts';
import type { Engine } from '../query/engine.ts';
import type { Thread } from '../threads/thread.ts';
import type { FileFormat } from './format.ts';
import type { Parts, Reading } from './reading.ts';

/** Reads files for one command. */
export class FileReader {
  private readonly kept = new Map<string, Reading>();

  constructor(
    private readonly engine: Engine,
    /** Told how many more files have been opened. */
    private readonly onOpen?: (files: number) => void,
  ) {}

  /** Throws `UnreadableError` for a file whose content is at fault, and `StorageError` if it cannot be reached. */
  async read(storage: Storage, file: StoredFile, format: FileFormat, options: ReadOptions): Promise<Reading> {
    const kept = this.kept.size > 0 && this.kept.get(joinPath(storage.location, file.path));
    if (kept) return kept;
    return this.reread(storage, file, format, options);
  }

  /** Reads a file even if it was peeked at, which may have been with other options. */
  async reread(storage: Storage, file: StoredFile, format: FileFormat, options: ReadOptions): Promise<Reading> {
    // A text file with no bytes may be a part with no rows, which its reader decides.
    if (file.bytes === 0 && (file.fault || !format.isText)) {
      const cause = file.fault ?? 'it is empty (0 bytes)';
      throw new UnreadableError(`${cause}. Leave it out with --exclude if it stays so`);
    }
    this.onOpen?.(1);
    return format.read(storage, file, this.engine, options);
  }

  /** Has another thread read some footers. It leaves out those that `read` has to give, or to refuse. */
  async readIn(thread: Thread, { location }: Storage, files: readonly StoredFile[]): Promise<Parts> {
    const wanted = this.kept.size ? files.filter(({ path }) => !this.kept.has(joinPath(location, path))) : files;
    const [paths, sizes] = [wanted.map(({ path }) => path), wanted.map(({ bytes }) => bytes)];
    const answer = await thread.run('footers', { location, paths, sizes });
    if (!answer) return { schemas: [], files: [] };
    const { schemas, stats } = answer;
    const head: SegmentHead = JSON.parse(answer.head);
    this.onOpen?.(head.paths.length);
    return {
      schemas,
      files: recordsOf(head, [...schemas.keys()], new StatsBlock(head.paths.length, unpacker(stats), true)),
    };
  }

  /** Reads a file that will be asked for again. */
  async peek(storage: Storage, file: StoredFile, format: FileFormat, options: ReadOptions): Promise<Reading> {
    const reading = await this.read(storage, file, format, options);
    this.kept.set(joinPath(storage.location, file.path), reading);
    return reading;
  }
}

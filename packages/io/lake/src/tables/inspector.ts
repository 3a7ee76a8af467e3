import { namesOf } from '@cadastre/contract/columns';
import type { ReadOptions } from '@cadastre/contract/read-options';
import { ASSET_FORMATS, canReuse, type FileRecord, type Survey } from '@cadastre/contract/survey';
import { at, memoized } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { isLocal } from '@cadastre/storage/schemes';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import pMap from 'p-map';
import type { FileFormatName } from '../files/format.ts';
import { FALLBACK_FORMAT, FILE_FORMATS } from '../files/formats.ts';
import type { FileReader } from '../files/read-files.ts';
import { type Content, LEAVE_OUT, sniff } from './contents.ts';
import { type FileKind, kindOfFile, kindOfName } from './file-kinds.ts';

const UNFINISHED: Content = {
  outcome: 'failed',
  reason: `its name says that it is still being written. Try again when the writer is done. ${LEAVE_OUT} if it is a leftover`,
};

const SIGNATURE_BYTES = 16;

const dataIn = memoized((format: FileFormatName): Content => ({ outcome: 'data', format }));

function passOver(error: unknown): undefined {
  if (!(error instanceof UnreadableError)) throw error;
  return undefined;
}

function failedContent(error: unknown): Content {
  if (!(error instanceof UnreadableError)) throw error;
  return { outcome: 'failed', reason: error.message };
}

/** Looks into a table's files where their names leave a doubt. A file that `earlier` has unchanged is not opened. */
export class Inspector {
  private records?: Promise<ReadonlyMap<string, FileRecord>>;
  /** Set once a file with no telling name turns out to have a footer. */
  private likely?: FileFormatName;

  /** `earlier` has to be a survey of the same folder, made with the same options. */
  constructor(
    private readonly storage: Storage,
    private readonly reader: FileReader,
    private readonly options: ReadOptions = {},
    private readonly earlier?: Survey,
  ) {}

  /** What each file holds. */
  async contentsOf(files: readonly StoredFile[], isNamed = false): Promise<Content[]> {
    const kinds = files.map((file) => (isNamed ? this.namedKind(file) : kindOfFile(file)));
    const contents = kinds.map((kind, i) => this.byName(at(files, i), kind));
    const open = [...contents.keys()].filter((i) => !contents[i]);
    const inspect = async (i: number): Promise<void> => {
      contents[i] = await this.byBytes(at(files, i), at(kinds, i), isNamed);
    };
    await pMap(open, inspect, { concurrency: this.storage.concurrency });
    return contents as Content[];
  }

  /** The files that are in a format that is read. */
  async readable(files: readonly StoredFile[]): Promise<StoredFile[]> {
    const doubtful = files.filter((file) => kindOfFile(file).kind !== 'data');
    const contents = await this.contentsOf(doubtful);
    const others = new Set(doubtful.filter((_, i) => at(contents, i).outcome !== 'data'));
    return files.filter((file) => !others.has(file));
  }

  /** The folded names of each file's columns. A file that cannot be read has no say; the survey reports why. */
  async columnsOf(files: readonly StoredFile[]): Promise<string[][]> {
    const contents = await this.contentsOf(files);
    const data = contents.flatMap((one, i) => (one.outcome === 'data' ? { file: at(files, i), ...one } : []));
    const schemas = await pMap(
      data,
      async ({ file, format }) => {
        const record = await this.recordOf(file);
        return record ? this.earlier?.schemas[record.schema] : (await this.peek(file, format))?.schema;
      },
      { concurrency: data.every(({ format }) => FILE_FORMATS[format].hasFooter) ? this.storage.concurrency : 1 },
    );
    return schemas.flatMap((schema) => (schema ? [namesOf(schema.columns).map(fold)] : []));
  }

  private namedKind({ path, bytes }: StoredFile): FileKind {
    const kind = kindOfName(splitPath(path).name.replace(/^[_.]+/, ''));
    if (kind.kind === 'data' || kind.kind === 'foreign') return kind;
    return bytes === 0 ? { kind: 'data', format: FALLBACK_FORMAT } : { kind: 'unknown' };
  }

  private byName({ bytes, fault }: StoredFile, kind: FileKind): Content | undefined {
    if (kind.kind === 'other') return { outcome: 'skipped', reason: kind.reason };
    if (fault) return { outcome: 'failed', reason: `${fault}. ${LEAVE_OUT} if it stays so` };
    if (kind.kind === 'unfinished') return UNFINISHED;
    // Text is read in full anyway, so a look at its first bytes costs nothing.
    const isSettled = kind.kind === 'data' && (bytes === 0 || !FILE_FORMATS[kind.format].isText);
    return isSettled ? dataIn(kind.format) : undefined;
  }

  private async byBytes(file: StoredFile, kind: FileKind, isNamed: boolean): Promise<Content> {
    if (this.earlier && (await this.recordOf(file))) return dataIn(ASSET_FORMATS[this.earlier.format].file);
    const { likely } = this;
    if (likely && kind.kind === 'unknown' && (await this.isOf(file, likely))) return dataIn(likely);
    const content = await sniff(this.storage, file, kind, isNamed).catch(failedContent);
    if (kind.kind === 'unknown')
      this.likely = content.outcome === 'data' && FILE_FORMATS[content.format].hasFooter ? content.format : undefined;
    return content;
  }

  /**
   * In a bucket the footer, which is needed anyway, saves a request for each file. On a disk the first bytes tell, and
   * the footers are left to all the cores.
   */
  private async isOf(file: StoredFile, format: FileFormatName): Promise<boolean> {
    if (!isLocal(this.storage.location)) return (await this.peek(file, format)) !== undefined;
    const head = await this.storage.read(file.path, 0, Math.min(file.bytes, SIGNATURE_BYTES));
    return FILE_FORMATS[format].recognises?.(head) ?? false;
  }

  private peek(file: StoredFile, format: FileFormatName) {
    return this.reader.peek(this.storage, file, FILE_FORMATS[format], this.options).catch(passOver);
  }

  private async recordOf(file: StoredFile): Promise<FileRecord | undefined> {
    if (!this.earlier) return undefined;
    this.records ??= fileIndexOf(this.earlier)
      .all()
      .then((files) => new Map(files.map((record) => [record.path, record])));
    const record = (await this.records).get(file.path);
    return record && canReuse(record, file) ? record : undefined;
  }
}

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { at } from '@cadastre/core/collections';
import type { Semaphore } from '@cadastre/system/semaphore';
import pMap from 'p-map';
import { type StoredFile, UnreadableError, UnreadableObjectError, withUrl } from '../storage.ts';
import type { ByteRange, Excerpt, Excerpter } from './excerpt.ts';
import { type Copy, keepNote } from './folder.ts';
import { bytesIn, inPieces, type Placed, placed, requestsFor } from './ranges.ts';
import type { Remote } from './remote.ts';

/*
 * An excerpt is a whole file of its format, with no holes. It appears by a rename, is never changed, and its name is a
 * digest of what it holds. So neither a kill, nor a second process, nor an engine's own cache can show a part of one.
 * Beside an object's excerpts lie two notes, which only save requests: its footer, and a list of the excerpts.
 */

/** Above this share of its bytes an object is fetched whole, and then serves every later query. */
const WHOLE_SHARE = 0.9;
const MOST_LISTED = 16;

interface Footer {
  readonly tag: string;
  readonly bytes: Buffer;
}

interface Listed {
  readonly digest: string;
  readonly tag: string;
  readonly variant: string;
  readonly ranges: readonly Placed[];
}

/** A note may be evicted at any time, or be lost in a power cut. */
function noted<T>(path: string, parse: (text: string) => T): T | undefined {
  try {
    return parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

const keyOf = ({ start, end }: ByteRange): string => `${start}-${end}`;

/** The excerpts of one object. `whole` is the path that a whole copy has, and the start of their names. */
export class Excerpts {
  private readonly footerPath: string;
  private readonly listPath: string;

  constructor(
    private readonly remote: Remote,
    private readonly file: StoredFile,
    private readonly whole: string,
    private readonly excerpter: Excerpter,
    private readonly requests: Semaphore,
  ) {
    [this.footerPath, this.listPath] = [`${whole}.footer`, `${whole}.excerpts`];
  }

  /** The one that the query needs, unless it needs the whole object. */
  async needed(): Promise<Copy | undefined> {
    // What is wrong with such an object shows when it is fetched or read whole.
    const footer = await this.footer().catch((error) => {
      if (!(error instanceof UnreadableError)) throw error;
    });
    const excerpt = footer && this.excerpter.excerptOf(footer.bytes, this.file.bytes);
    if (!footer || !excerpt || bytesIn(excerpt.ranges) > WHOLE_SHARE * this.file.bytes) return undefined;
    const [{ tag }, { variant }, ranges] = [footer, excerpt, placed(excerpt.ranges, excerpt.head.length)];
    const digest = createHash('sha1')
      .update(JSON.stringify([tag, variant, ranges]))
      .digest('hex');
    const hasAll = (other: Listed): boolean => {
      const held = new Set(other.ranges.map(keyOf));
      return other.variant === variant && ranges.every((range) => held.has(keyOf(range)));
    };
    const [notes, footerBytes] = [[this.footerPath, this.listPath], footer.bytes.length];
    const copyOf = (one: Listed): Copy => ({
      path: this.pathOf(one),
      bytes: bytesIn(one.ranges) + footerBytes,
      notes,
      write: (draft) => this.write(draft, excerpt, one),
    });
    return copyOf(this.listed(tag).find(hasAll) ?? { digest, tag, variant, ranges });
  }

  private pathOf({ digest }: Listed): string {
    return `${this.whole}.${digest}`;
  }

  private listed(tag: string): Listed[] {
    const all = noted<Listed[]>(this.listPath, JSON.parse) ?? [];
    return all.filter((one) => one.tag === tag && existsSync(this.pathOf(one)));
  }

  /** Given a tag, it is the footer of that content. */
  private async footer(wanted?: string): Promise<Footer> {
    const kept = noted(this.footerPath, (text): Footer => {
      const { tag, base64 } = JSON.parse(text);
      return { tag, bytes: Buffer.from(base64, 'base64') };
    });
    if (kept && kept.tag === (wanted ?? kept.tag)) return kept;
    const { remote, file } = this;
    let tag = wanted;
    const read = async (_: string, start: number, end: number): Promise<Buffer> => {
      const answer = await remote.range(file, { start, end }, tag);
      tag = answer.tag;
      return answer.bytes;
    };
    // A file of a few megabytes has a short footer, and a long first read would outweigh its columns.
    const readAheadBytes = Math.min(remote.readAheadBytes, Math.max(8, Math.ceil(file.bytes / 256)));
    const bytes = await this.excerpter.footerOf({ read, readAheadBytes }, file.bytes);
    keepNote(this.footerPath, JSON.stringify({ tag, base64: bytes.toString('base64') }));
    return { tag: String(tag), bytes };
  }

  private async write(draft: string, excerpt: Excerpt, own: Listed): Promise<void> {
    const { remote, file } = this;
    const { tag, ranges } = own;
    const target = await open(draft, 'w');
    const fetch = async (pieces: readonly Placed[]): Promise<void> => {
      const [{ start }, { end }] = [at(pieces, 0), at(pieces, pieces.length - 1)];
      const { bytes } = await remote.range(file, { start, end }, tag);
      for (const piece of pieces)
        await writeAt(target, bytes.subarray(piece.start - start, piece.end - start), piece.place);
    };
    try {
      // It is read again, so that the footers of all of a query's files are never in memory together.
      const footer = await this.footer(tag);
      const places = new Map(ranges.map(({ start, place }) => [start, place]));
      const tail = excerpt.tail(footer.bytes, places);
      await writeAt(target, excerpt.head, 0);
      await writeAt(target, tail, excerpt.head.length + bytesIn(ranges));
      let missing = ranges;
      for (const other of this.listed(tag)) missing = await this.copyFrom(other, missing, target);
      await pMap(requestsFor(inPieces(missing)), (pieces) => this.requests.during(() => fetch(pieces)), {
        concurrency: remote.concurrency,
      });
      // It is written out of order, so a power cut could otherwise leave zeros inside it.
      await target.datasync();
    } catch (error) {
      // A file with no stamp may have been replaced since its footer was kept.
      if (error instanceof UnreadableObjectError) rmSync(this.footerPath, { force: true });
      throw withUrl(error);
    } finally {
      await target.close();
    }
    keepNote(this.listPath, JSON.stringify([own, ...this.listed(tag)].slice(0, MOST_LISTED)));
  }

  /** Copies those of some ranges that another excerpt has, and gives the rest. */
  private async copyFrom(other: Listed, ranges: readonly Placed[], target: FileHandle): Promise<readonly Placed[]> {
    const places = new Map(other.ranges.map((range) => [keyOf(range), range.place]));
    const source = await open(this.pathOf(other)).catch(() => undefined);
    if (!source) return ranges;
    const missing: Placed[] = [];
    try {
      for (const range of ranges) {
        const place = places.get(keyOf(range));
        if (place === undefined || !(await copyRange(source, place, range, target))) missing.push(range);
      }
    } finally {
      await source.close();
    }
    return missing;
  }
}

async function writeAt(target: FileHandle, bytes: Uint8Array, place: number): Promise<void> {
  for (let done = 0; done < bytes.length; )
    done += (await target.write(bytes, done, bytes.length - done, place + done)).bytesWritten;
}

/** False if the source is cut short. */
async function copyRange(source: FileHandle, from: number, range: Placed, target: FileHandle): Promise<boolean> {
  for (const { start, end, place } of inPieces([range])) {
    const bytes = Buffer.allocUnsafe(end - start);
    const { bytesRead } = await source.read(bytes, 0, bytes.length, from + start - range.start);
    if (bytesRead < bytes.length) return false;
    await writeAt(target, bytes, place);
  }
  return true;
}

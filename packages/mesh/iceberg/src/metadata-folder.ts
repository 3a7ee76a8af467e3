import { writeFileSync } from 'node:fs';
import { fold } from '@cadastre/core/text';
import { openStorage } from '@cadastre/storage/schemes';
import { MissingError, type Storage } from '@cadastre/storage/storage';
import { yieldIfDue } from '@cadastre/system/exit-hooks';
import { joinPath } from '@cadastre/system/paths';
import { scratchFolder } from '@cadastre/system/scratch';
import pMap from 'p-map';
import { digestOf } from './ids.ts';
import { uriOf } from './uri.ts';

/** How long a file stays once the table no longer needs it, for the queries that still do. */
export const KEPT_MS = 24 * 60 * 60_000;

const LEDGER = 'retired.json';
/** No other file is ever removed. */
const OWN_NAME = /^metadata\/[0-9a-f]{32}\.(avro|metadata\.json)$/;

interface Ledger {
  /** The columns that were personal when the files were written. */
  readonly personal?: readonly string[];
  /** Since when each file has not been needed. */
  readonly retired?: Readonly<Record<string, number>>;
}

function ledgerIn(text = '{}'): Ledger {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    // Without it, files are only kept for longer.
    return {};
  }
}

const hexOf = (content: string | Uint8Array): string => digestOf(content).toString('hex', 0, 16);

/**
 * The derived metadata of one table. Each file is named for its content and is never changed, so only what differs is
 * written, a reader keeps the files that it was given, and servers that share the folder need no lock.
 */
export class MetadataFolder {
  private readonly needed = new Set<string>();

  static async open(root: string, table: string): Promise<MetadataFolder> {
    const name = `${table.replace(/[^\w-]+/g, '_').slice(0, 60)}-${hexOf(fold(table)).slice(0, 8)}`;
    const storage = await openStorage(joinPath(root, name));
    const listing = await storage.list().catch((error) => {
      if (error instanceof MissingError) return { files: [] };
      throw error;
    });
    return new MetadataFolder(storage, new Set(listing.files.flatMap(({ path }) => (OWN_NAME.test(path) ? path : []))));
  }

  private constructor(
    private readonly storage: Storage,
    private readonly present: Set<string>,
  ) {}

  get uri(): string {
    return uriOf(this.storage.location);
  }

  /** Stores a manifest or a manifest list unless it is there, and gives its URI. */
  async addAvro(content: Buffer): Promise<string> {
    const path = `metadata/${hexOf(content)}.avro`;
    await yieldIfDue();
    if (!this.present.has(path)) await this.write(path, content);
    return this.need(path);
  }

  /** The metadata file that `identity` stands for. `textAt` makes it if it is new, so it keeps the time when it first was. */
  async addMetadata(identity: string, textAt: (now: number) => string): Promise<{ uri: string; text: string }> {
    const path = `metadata/${hexOf(identity)}.metadata.json`;
    const stored = await this.storage.readText(path);
    const text = stored?.text ?? textAt(Date.now());
    if (!stored) await this.write(path, text);
    return { uri: this.need(path), text };
  }

  /** Whether the metadata file that was added is still there, since anyone may empty the folder. */
  async isIntact(): Promise<boolean> {
    return (await this.storage.stat([...this.needed].at(-1) ?? '')) !== undefined;
  }

  /**
   * Removes the files that have not been needed for a day. If a column has become personal, it removes all that are not
   * needed now, since they hold its bounds.
   */
  async sweep(personal: readonly string[], now = Date.now()): Promise<void> {
    if (this.present.size === 0) return;
    const stored = await this.storage.readText(LEDGER);
    const before = ledgerIn(stored?.text);
    const isMarked = personal.some((name) => !before.personal?.includes?.(name));
    const unneeded = [...this.present].filter((path) => !this.needed.has(path));
    const since = (path: string): number => before.retired?.[path] ?? now;
    const isDue = (path: string): boolean => isMarked || now - since(path) > KEPT_MS;
    await pMap(unneeded.filter(isDue), (path) => this.storage.remove(path), { concurrency: this.storage.concurrency });
    const retired = Object.fromEntries(unneeded.flatMap((path) => (isDue(path) ? [] : [[path, since(path)]])));
    const text = JSON.stringify({ personal, retired });
    // If another server came first, the next sweep makes up for this one.
    if (text !== stored?.text) await this.storage.replaceText(LEDGER, text, stored?.tag);
  }

  private need(path: string): string {
    this.needed.add(path);
    return uriOf(joinPath(this.storage.location, path));
  }

  private async write(path: string, content: string | Buffer): Promise<void> {
    const scratch = scratchFolder();
    try {
      writeFileSync(scratch.pathOf('file'), content);
      await this.storage.write(path, scratch.pathOf('file'));
      this.present.add(path);
    } finally {
      scratch.remove();
    }
  }
}

import { isDeepStrictEqual } from 'node:util';
import { storedText } from '@cadastre/contract/format-version';
import { currentVersion, type History, type KeptVersion, parseHistory } from '@cadastre/contract/history';
import { type Manifest, parseManifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, HISTORY_FILE, HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import { InputError, StorageError } from '@cadastre/core/errors';
import { openStorage } from '@cadastre/storage/schemes';
import type { Storage } from '@cadastre/storage/storage';
import { joinPath, shortPath } from '@cadastre/system/paths';
import { hashOf } from '../hash.ts';

const HISTORY_PATH = `${HISTORY_FOLDER}/${HISTORY_FILE}`;

/** The names that publishing gives. No other file is ever removed. */
export const OWN_NAME = new RegExp(`(^|/)[0-9a-f]{16}\\.parquet$|^${HISTORY_FOLDER}/[0-9a-f]{16}\\.json$`);

/** A name that stands for some content until the next `gc`. */
export const nameFor = (epoch: number, content: unknown): string => hashOf([epoch, content]).slice(0, 16);

export const manifestPath = ({ manifest }: Pick<KeptVersion, 'manifest'>): string => `${HISTORY_FOLDER}/${manifest}`;

/** Checks a manifest, and gives it exactly as it was written, so that writing it again gives the same text. */
export function manifestIn(text: string, file: string): Manifest {
  parseManifest(text, shortPath(file));
  return JSON.parse(text);
}

/**
 * The folder that holds the files of all of a product's versions, with its history as it was when it was opened. Files
 * are added first and count for nothing until `commit` replaces the history, which only one of two writers can do.
 */
export class DataFolder {
  /** `root` is the asset's folder in its package, or at its location. */
  static async open(root: string): Promise<DataFolder> {
    const storage = await openStorage(joinPath(root, DATA_FOLDER));
    const stored = await storage.readText(HISTORY_PATH);
    const history = stored && parseHistory(stored.text, shortPath(joinPath(storage.location, HISTORY_PATH)));
    return new DataFolder(root, storage, history, stored?.tag);
  }

  private constructor(
    readonly root: string,
    readonly storage: Storage,
    readonly history: History | undefined,
    private readonly tag: string | undefined,
  ) {}

  get epoch(): number {
    return this.history?.epoch ?? 0;
  }

  /** For a command that works on the kept versions of the product with this name. */
  requireHistory(name: string): History {
    if (this.history) return this.history;
    throw new InputError(`${name} has no history at ${shortPath(this.root)}. Publish it again.`);
  }

  async manifestOf(version: KeptVersion): Promise<Manifest> {
    const file = joinPath(this.storage.location, manifestPath(version));
    const stored = await this.storage.readText(manifestPath(version));
    if (stored) return manifestIn(stored.text, file);
    throw new StorageError(`${shortPath(file)}, the manifest of version ${version.number}, is not there. Put it back.`);
  }

  async current(): Promise<Manifest | undefined> {
    return this.history && this.manifestOf(currentVersion(this.history));
  }

  /** The folder of a version's files. */
  storageOf({ location }: Manifest): Promise<Storage> | Storage {
    return location === DATA_FOLDER ? this.storage : openStorage(joinPath(this.root, location));
  }

  /** Stores a version's manifest, and gives its name. */
  async addManifest(manifest: Manifest): Promise<string> {
    const text = `${JSON.stringify(manifest)}\n`;
    const name = `${nameFor(this.epoch, text)}.json`;
    // If it is there already, it has this text.
    await this.storage.replaceText(manifestPath({ manifest: name }), text, undefined);
    return name;
  }

  async isOvertaken(): Promise<boolean> {
    return (await this.storage.readText(HISTORY_PATH))?.tag !== this.tag;
  }

  /** False if another writer came first. */
  async commit(history: History): Promise<boolean> {
    if (isDeepStrictEqual(JSON.parse(JSON.stringify(history)), this.history)) return !(await this.isOvertaken());
    return this.storage.replaceText(HISTORY_PATH, `${storedText('history', history)}\n`, this.tag);
  }
}

import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { once } from '@cadastre/core/collections';
import { InputError, StorageError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import type { Workspace } from '@cadastre/workspace/workspace';
import { declarationsOf, type Reading, readingOf, sourceAt, textAt } from './declarations.ts';
import type { EntityFiles } from './entity-files.ts';

/** Parsing fewer files than this takes less time than storing them all. */
const LEAST_WORTH_STORING = 50;
/** Between batches of this many files, a server gets to answer other requests. */
const BATCH_FILES = 50;
const SEAL_BYTES = 32;

/** By the digest of a file's whole text, so a reading can be missing but never out of date. */
type Readings = Map<string, Reading>;

/** Another build may read a file otherwise. A bundled module names those that it imports by their content, so it stands for all. */
const build = once(() => readFileSync(new URL(import.meta.url)));

/** Fits only a cache that is whole, and that this build wrote on this version of Node. */
const sealOf = (body: Uint8Array): Buffer =>
  createHash('sha256').update(process.version).update(build()).update(body).digest();

function storedAt(path: string): Readings {
  try {
    const bytes = readFileSync(path);
    const body = bytes.subarray(SEAL_BYTES);
    if (sealOf(body).equals(bytes.subarray(0, SEAL_BYTES))) return deserialize(body);
  } catch {
    // Without a cache the files are parsed.
  }
  return new Map();
}

function store(path: string, readings: Readings): void {
  const body = serialize(readings);
  try {
    replaceFile(path, Buffer.concat([sealOf(body), body]), { durable: false });
  } catch (error) {
    // A workspace that cannot be written is read all the same.
    if (!(error instanceof StorageError)) throw error;
  }
}

const caches = new WeakMap<Workspace, { readings: Readings; unstored: number }>();

/** Reads entity files. Parsing one takes a millisecond, so that is done only for a text that no command has met before. */
export async function readFiles(
  workspace: Workspace,
  files: readonly string[],
  unreadable: (file: string, error: InputError) => EntityFiles,
): Promise<EntityFiles[]> {
  const path = workspace.statePath('entity-cache');
  const cache = caches.get(workspace) ?? { readings: storedAt(path), unstored: 0 };
  caches.set(workspace, cache);
  const met: Readings = new Map();
  const read = (file: string): EntityFiles => {
    const text = textAt(file);
    const digest = createHash('sha256').update(text, 'utf16le').digest('base64');
    const known = cache.readings.get(digest);
    const reading = known ?? readingOf(sourceAt(file, text));
    if (!known) cache.unstored++;
    cache.readings.set(digest, reading);
    met.set(digest, reading);
    return declarationsOf(file, reading, () => sourceAt(file, text));
  };
  const parts: EntityFiles[] = [];
  for (const file of files) {
    if ((parts.length + 1) % BATCH_FILES === 0) await setImmediate();
    try {
      parts.push(read(file));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      parts.push(unreadable(file, error));
    }
  }
  cache.readings = met;
  if (cache.unstored >= LEAST_WORTH_STORING && existsSync(workspace.statePath())) {
    cache.unstored = 0;
    store(path, met);
  }
  return parts;
}

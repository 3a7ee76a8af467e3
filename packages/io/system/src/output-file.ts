import {
  accessSync,
  appendFile,
  closeSync,
  constants,
  createReadStream,
  mkdirSync,
  openSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { CadastreError, codeOf, messageOf, StorageError } from '@cadastre/core/errors';
import { isNamedFifo, openFifo, openFifoSync } from './fifo.ts';
import { systemReason, unwritable } from './files.ts';
import { isDescriptor, linkTarget } from './links.ts';
import { OutputDraft } from './output-draft.ts';
import { shortPath } from './paths.ts';
import { scratchFolder } from './scratch.ts';

// Files that a user names or keeps are written to, as a shell's `>` would: through links, into FIFOs and devices, and
// with the mode and owner that they have. Unlike with `>`, a plain file changes only once its new content is whole.

export type Pieces = AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;

export interface SaveOptions {
  /** For a file that is new. One that is there keeps its own. */
  readonly mode?: number;
  /** Sync it to disk, so that it survives a power cut. */
  readonly durable?: boolean;
}

interface Output {
  /** The end of its links. */
  readonly target: string;
  readonly earlier?: Stats;
  /** A FIFO, a device or an open descriptor, which takes bytes as they come and cannot be replaced. */
  readonly isStream: boolean;
}

const WRONG_PATH = /^(ENOENT|EEXIST|ENOTDIR|EISDIR|EACCES|EPERM|EROFS|ELOOP|ENAMETOOLONG|ENXIO)$/;

/** A wrong path is the user's fault, and anything else, such as a full disk, is storage's. */
export function outputFailure(path: string, error: unknown): CadastreError {
  if (error instanceof CadastreError) return error;
  if (WRONG_PATH.test(codeOf(error) ?? '')) return unwritable(path, error);
  return new StorageError(`${shortPath(path)} cannot be written: ${systemReason(error)}.`);
}

function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw outputFailure(path, error);
  }
}

/** Finds out what a path is, and throws if it cannot be written, so that no long job is done in vain. */
export function checkOutput(path: string): Output {
  return writing(path, () => {
    const target = linkTarget(path);
    const earlier = statSync(target, { throwIfNoEntry: false });
    if (earlier?.isDirectory()) throw unwritable(path, 'it is a folder');
    accessSync(earlier ? target : dirname(target), constants.W_OK);
    return { target, earlier, isStream: earlier !== undefined && (!earlier.isFile() || isDescriptor(target)) };
  });
}

/** Whether writing to a path would replace what a file holds. */
export function wouldReplace(path: string): boolean {
  return writing(path, () => {
    const target = linkTarget(path);
    return !isDescriptor(target) && (statSync(target, { throwIfNoEntry: false })?.isFile() ?? false);
  });
}

/** Failures of the file are told under the name `shown`, and those of the pieces are passed on as they are. */
async function append(shown: string, path: string, pieces: Pieces, mode?: number): Promise<void> {
  const fail = (error: unknown): Promise<never> => Promise.reject(outputFailure(shown, error));
  const file = await (async () => (isNamedFifo(path) ? openFifo(path) : openSync(path, 'a', mode)))().catch(fail);
  try {
    for await (const piece of pieces) await promisify(appendFile)(file, piece).catch(fail);
  } finally {
    writing(shown, () => closeSync(file));
  }
}

async function replace<T>(
  path: string,
  { target, earlier }: Output,
  write: (draft: string) => Promise<T>,
  durable: boolean,
): Promise<T> {
  const draft = writing(path, () => new OutputDraft(target, earlier, { removeOnSignal: true }));
  try {
    const result = await write(draft.path);
    writing(path, () => draft.commit(durable));
    return result;
  } catch (error) {
    // The writer's own words would name the draft.
    const [, file, reason] = /^IO Error: Could not .*? file "(.*)": (.*)/s.exec(messageOf(error)) ?? [];
    throw file === draft.path ? outputFailure(path, reason?.toLowerCase()) : error;
  } finally {
    draft.discard();
  }
}

/** Writes text or bytes as they come. */
export async function savePieces(path: string, pieces: Pieces, { mode, durable }: SaveOptions = {}): Promise<void> {
  const output = checkOutput(path);
  if (output.isStream) return append(path, output.target, pieces);
  return replace(path, output, (draft) => append(path, draft, pieces, mode), durable ?? false);
}

/** For a writer that needs a path of its own, such as DuckDB. Its other errors are passed on as they are. */
export async function saveDrafted<T>(path: string, write: (draft: string) => Promise<T>): Promise<T> {
  const output = checkOutput(path);
  if (!output.isStream) return replace(path, output, write, true);
  const folder = scratchFolder();
  let result: T | undefined;
  // A FIFO is opened before the draft is made, so that its reader does not wait for ever after a failure.
  async function* drafted(): AsyncGenerator<Uint8Array> {
    result = await write(folder.pathOf('draft'));
    yield* createReadStream(folder.pathOf('draft'));
  }
  await append(path, output.target, drafted()).finally(folder.remove);
  return result as T;
}

function writeStream(path: string, text: string | Uint8Array): void {
  const file = isNamedFifo(path) ? openFifoSync(path) : openSync(path, 'a');
  try {
    writeFileSync(file, text);
  } finally {
    closeSync(file);
  }
}

/** Writes a short text, such as `cadastre.yaml`, durably. It makes the folder if need be. */
export function saveFile(path: string, text: string | Uint8Array): void {
  writing(path, () => {
    mkdirSync(dirname(linkTarget(path)), { recursive: true });
    const { target, earlier, isStream } = checkOutput(path);
    if (isStream) return writeStream(target, text);
    const draft = new OutputDraft(target, earlier);
    try {
      writeFileSync(draft.path, text);
      draft.commit(true);
    } finally {
      draft.discard();
    }
  });
}

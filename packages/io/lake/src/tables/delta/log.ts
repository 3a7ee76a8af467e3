import { at, groupBy } from '@cadastre/core/collections';
import type { StoredFile } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';
import { pMapIterable } from 'p-map';
import { decodePercent } from '../hive/paths.ts';
import type { FileFinder } from '../snapshot/file-finder.ts';
import { unreadableTable } from '../snapshot/refusals.ts';
import { LOG_FOLDER } from './paths.ts';

export interface VectorDescriptor {
  readonly storageType: string;
  readonly pathOrInlineDv: string;
  readonly offset?: number | null;
  readonly sizeInBytes: number;
  readonly cardinality: number | bigint;
}

export interface FileAction {
  readonly path: string;
  readonly deletionVector?: VectorDescriptor | null;
  readonly stats?: string | null;
}

export interface AddAction extends FileAction {
  readonly size?: number | bigint;
  readonly partitionValues?: Readonly<Record<string, unknown>> | null;
  readonly stats_parsed?: unknown;
}

export interface MetadataAction {
  readonly description?: string | null;
  readonly format?: { readonly provider?: string };
  readonly schemaString: string;
  readonly partitionColumns?: readonly string[];
  readonly configuration?: Readonly<Record<string, string>>;
}

export interface ProtocolAction {
  readonly minReaderVersion: number;
  readonly readerFeatures?: readonly string[];
}

export interface Action {
  readonly add?: AddAction;
  readonly remove?: FileAction;
  readonly metaData?: MetadataAction;
  readonly protocol?: ProtocolAction;
  readonly sidecar?: { readonly path: string };
  /** The protocol leaves its content to the writer. */
  readonly commitInfo?: Readonly<Record<string, unknown>>;
}

/** A Delta table's newest version. */
export interface LogState {
  readonly protocol: ProtocolAction;
  readonly metadata: MetadataAction;
  /** By their decoded paths. */
  readonly live: ReadonlyMap<string, AddAction>;
  /** What `DELTA.isAt` takes. */
  readonly commit: string;
}

export const COMMIT = /^_delta_log\/(\d{20})\.json$/;
/** Classic, in parts, or named by a UUID. */
const CHECKPOINT =
  /^_delta_log\/(\d{20})\.checkpoint(?:\.parquet|\.\d{10}\.(\d{10})\.parquet|\.([0-9a-f-]{36})\.(?:json|parquet))$/;

interface LogFile {
  readonly file: StoredFile;
  readonly version: number;
}

/** The newest checkpoint whose parts are all there, and every commit after it. */
function filesToReplay(files: readonly StoredFile[]): { checkpoint: LogFile[]; commits: LogFile[] } {
  const matching = (pattern: RegExp) =>
    files
      .flatMap((file) => {
        const match = file.path.startsWith(LOG_FOLDER) && pattern.exec(file.path);
        return match
          ? { file, version: Number(match[1]), parts: Number(match[2] ?? 1), set: match.slice(1).join() }
          : [];
      })
      .sort((a, b) => a.version - b.version);
  // A writer that was cut off may have left an empty one.
  const written = matching(CHECKPOINT).filter(({ file }) => file.bytes > 0);
  const checkpoint = [...groupBy(written, ({ set }) => set).values()].findLast(
    (parts) => parts.length === parts[0].parts,
  );
  const first = (checkpoint?.[0].version ?? -1) + 1;
  const commits = matching(COMMIT).filter(({ version }) => version >= first);
  const gap = commits.findIndex(({ version }, i) => version !== first + i);
  if (gap >= 0) throw unreadableTable(`its Delta log lacks version ${first + gap}`);
  return { checkpoint: checkpoint ?? [], commits };
}

function actionIn(line: string): Action | undefined {
  try {
    const action = JSON.parse(line);
    const hasPaths = [action.add, action.remove].every((one) => !one || typeof one.path === 'string');
    return action.constructor === Object && hasPaths ? action : undefined;
  } catch {
    return undefined;
  }
}

function jsonActions(bytes: Buffer): Action[] {
  const lines = new TextDecoder().decode(bytes).split('\n');
  const actions = lines.flatMap((line, i) => {
    const action = line.trim() ? actionIn(line) : [];
    if (!action) throw new Error(`line ${i + 1} is not an action in JSON`);
    return action;
  });
  if (actions.length === 0) throw new Error('it is empty');
  return actions;
}

export function actionsIn(finder: FileFinder, path: string): Promise<Action[]> {
  return finder.read(path, async (bytes) =>
    path.endsWith('.json') ? jsonActions(bytes) : (await import('./checkpoint.ts')).checkpointActions(bytes),
  );
}

export const vectorId = (vector: FileAction['deletionVector']): string =>
  vector ? `${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? 0}` : '';

/** Replays a log. Throws `UnreadableError` if a part of it is missing or damaged. */
export async function readLog(
  finder: FileFinder,
  listing: readonly StoredFile[],
  concurrency: number,
): Promise<LogState> {
  const { checkpoint, commits } = filesToReplay(listing);
  const live = new Map<string, AddAction>();
  let protocol: ProtocolAction | undefined;
  let metadata: MetadataAction | undefined;
  // One action may name a file by its absolute path, and another by its relative one.
  const keyOf = ({ path }: FileAction): string => finder.spelled(decodePercent(path));
  const replay = async (paths: readonly string[], isCheckpoint: boolean): Promise<void> => {
    for await (const actions of pMapIterable(paths, (path) => actionsIn(finder, path), { concurrency })) {
      // Actions of one commit have no order, and a file that is both removed and added stays.
      for (const { remove } of isCheckpoint ? [] : actions) {
        if (remove && vectorId(live.get(keyOf(remove))?.deletionVector) === vectorId(remove.deletionVector))
          live.delete(keyOf(remove));
      }
      for (const action of actions) {
        if (action.add) live.set(keyOf(action.add), action.add);
        protocol = action.protocol ?? protocol;
        metadata = action.metaData ?? metadata;
      }
      // The protocol keeps sidecars in one folder, so their names are all that counts.
      const sidecars = actions.flatMap(({ sidecar }) =>
        sidecar ? splitPath(decodePercent(String(sidecar.path))).name : [],
      );
      if (sidecars.some((name) => !name.endsWith('.parquet')))
        throw unreadableTable('its Delta log names a sidecar that is not Parquet');
      if (sidecars.length > 0 && !paths[0]?.includes('/_sidecars/'))
        await replay(
          sidecars.map((name) => `${LOG_FOLDER}/_sidecars/${name}`),
          true,
        );
    }
  };
  await replay(
    checkpoint.map(({ file }) => file.path),
    true,
  );
  await replay(
    commits.map(({ file }) => file.path),
    false,
  );
  if (!protocol || !metadata) throw unreadableTable('its Delta log has no protocol or no schema');
  const { version, file } = commits.at(-1) ?? at(checkpoint, 0);
  return { protocol, metadata, live, commit: JSON.stringify([version, file.path, file.bytes, file.stamp]) };
}

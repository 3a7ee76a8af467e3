import { readRequired, type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import pMap from 'p-map';

const BATCH = /^_spark_metadata\/(\d+)(\.compact)?$/;

const WITHOUT_LOG =
  'To read every file in the folder, those of failed attempts too, scan with --exclude _spark_metadata';

interface Action {
  readonly path: string;
  readonly action?: string;
  readonly isDir?: boolean;
}

/** The newest compacted batch, which holds all before it, and every later one. */
function batchesToReplay(listing: readonly StoredFile[]): StoredFile[] {
  const batches = listing
    .flatMap((file) => {
      const match = BATCH.exec(file.path);
      return match ? { file, id: Number(match[1]), isCompact: match[2] !== undefined } : [];
    })
    .sort((a, b) => a.id - b.id);
  const compact = batches.findLast(({ isCompact }) => isCompact);
  const replayed = batches.filter((batch) => !compact || batch === compact || batch.id > compact.id);
  const first = compact?.id ?? 0;
  const gap = replayed.findIndex(({ id }, i) => id !== first + i);
  if (gap >= 0) throw new UnreadableError(`its Spark streaming log lacks batch ${first + gap}. ${WITHOUT_LOG}`);
  return replayed.map(({ file }) => file);
}

function actionIn(line: string): Action | undefined {
  try {
    const action = JSON.parse(line);
    return typeof action?.path === 'string' ? action : undefined;
  } catch {
    return undefined;
  }
}

async function actionsIn(storage: Storage, { path, bytes }: StoredFile): Promise<Action[]> {
  const [version, ...lines] = new TextDecoder().decode(await readRequired(storage, path, 0, bytes)).split(/\r?\n/);
  if (version !== 'v1')
    throw new UnreadableError(`${path} does not begin with v1, the log's known version. ${WITHOUT_LOG}`);
  return lines.flatMap((line, i) => {
    const action = line.trim() ? actionIn(line) : [];
    if (!action) throw new UnreadableError(`${path} is damaged on line ${i + 2}. ${WITHOUT_LOG}`);
    return action;
  });
}

/** The URIs of a stream's committed files, as they were when it wrote them. */
export async function committedFiles(storage: Storage, listing: readonly StoredFile[]): Promise<Set<string>> {
  const { concurrency } = storage;
  const batches = await pMap(batchesToReplay(listing), (file) => actionsIn(storage, file), { concurrency });
  const live = new Set<string>();
  for (const { path, action, isDir } of batches.flat()) {
    if (action === 'delete') live.delete(path);
    else if (!isDir) live.add(path);
  }
  return live;
}

import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openCatalog } from '@cadastre/catalog/open';
import { at, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { median } from '@cadastre/cost/payoff';
import { FILE_FORMAT_TITLES } from '@cadastre/lake/files/formats';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { literal, pathsLiteral } from '@cadastre/lake/query/quote';
import { dataFormatOf } from '@cadastre/lake/tables/hive/paths';
import { listTable, tableAt } from '@cadastre/lake/tables/listing';
import { absoluteLocation, LOCATION_FORMS } from '@cadastre/storage/schemes';
import { MissingError, readRequired, type Storage, type StoredFile } from '@cadastre/storage/storage';
import { shortPath } from '@cadastre/system/paths';
import { progressCounter } from '@cadastre/system/progress';
import { Workspace } from '@cadastre/workspace/workspace';
import pMap from 'p-map';

const ROUNDS = 9;
const [SMALL_FILES, SMALL_ROWS, LARGE_ROWS] = [200, 100, 2_000_000];
const FILES_PER_ROUND = 48;
const [TOUCH_BYTES, BULK_BYTES, LEAST_BULK_BYTES] = [4_096, 8_000_000, 500_000];

/** A key, a measure, a category and a time: what a typical question reads. */
const PROBE = `SELECT range AS id, (hash(range) % 1000000) / 100 AS amount, 'kind-' || hash(range, 1) % 50 AS kind,
  TIMESTAMP '2024-01-01' + to_seconds(CAST(hash(range, 2) % 31536000 AS BIGINT)) AS seen`;
const PROBE_COLUMNS = ['id', 'amount', 'kind', 'seen'];

export interface Calibration {
  /** The median of the rounds. */
  readonly constant: number;
  readonly low: number;
  readonly high: number;
  readonly rounds: readonly number[];
  readonly storage: string;
  /** How many of its files were read. */
  readonly filesRead: number;
  /** What a file and a cell take, in the engine and in storage. */
  readonly microsecondsPerFile: { readonly engine: number; readonly storage: number };
  readonly nanosecondsPerCell: { readonly engine: number; readonly storage: number };
  readonly notes: readonly string[];
}

/** Milliseconds to open and to reach a file, and to decode and to fetch a cell. */
type Round = Record<'open' | 'reach' | 'decode' | 'fetch' | 'constant', number>;

async function timeOf(action: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

/** Times the engine alone, on files of its own: the same few rows in many files, and many rows in one. */
async function engineProbe(engine: Engine) {
  const folder = engine.scratchPath();
  mkdirSync(folder);
  const write = async (name: string, rows: number): Promise<string> => {
    await engine.run(`COPY (${PROBE} FROM range(${rows})) TO ${literal(join(folder, name))} (FORMAT parquet)`);
    return join(folder, name);
  };
  const small: string[] = [];
  for (let i = 0; i < SMALL_FILES; i++) small.push(await write(`small-${i}`, SMALL_ROWS));
  const [merged, large] = [await write('merged', SMALL_FILES * SMALL_ROWS), await write('large', LARGE_ROWS)];
  const scan = (paths: readonly string[]): Promise<number> =>
    timeOf(() =>
      engine.run(
        `SELECT ${PROBE_COLUMNS.map((name) => `max(hash(${name}))`)} ` +
          `FROM read_parquet(${pathsLiteral(paths)}, hive_partitioning = false)`,
      ),
    );
  const round = async (): Promise<{ file: number; cell: number }> => {
    const [many, one, big] = [await scan(small), await scan([merged]), await scan([large])];
    const cells = (LARGE_ROWS - SMALL_FILES * SMALL_ROWS) * PROBE_COLUMNS.length;
    // A pause in the shortest scan could make either difference negative.
    return { file: Math.max(many - one, many / 2) / (SMALL_FILES - 1), cell: Math.max(big - one, big / 2) / cells };
  };
  await round();
  return { round, bytesPerCell: statSync(large).size / (LARGE_ROWS * PROBE_COLUMNS.length) };
}

/** Times storage alone, by reading. Each round takes other files, where there are enough, so that caches help little. */
function storageProbe(storage: Storage, files: readonly StoredFile[]) {
  const stride = Math.max(1, Math.floor(files.length / (ROUNDS * FILES_PER_ROUND)));
  const large = files.filter(({ bytes }) => bytes >= LEAST_BULK_BYTES).sort((a, b) => b.bytes - a.bytes);
  const read = new Set<StoredFile>();
  const readTails = (some: readonly StoredFile[], length: number): Promise<number> => {
    for (const file of some) read.add(file);
    const tailOf = ({ path, bytes }: StoredFile) => readRequired(storage, path, Math.max(0, bytes - length), bytes);
    return timeOf(() => pMap(some, tailOf, { concurrency: storage.concurrency }));
  };
  const filesFor = (from: readonly StoredFile[], round: number, size: number, step: number): StoredFile[] =>
    Array.from({ length: size }, (_, i) => at(from, ((round * size + i) * step) % from.length));
  const round = async (index: number): Promise<{ file: number; byte: number }> => {
    const file = (await readTails(filesFor(files, index, FILES_PER_ROUND, stride), TOUCH_BYTES)) / FILES_PER_ROUND;
    if (large.length === 0) return { file, byte: 0 };
    const bulk = filesFor(large, index, Math.min(storage.concurrency, 4), 1);
    const bytes = sum(bulk, (one) => Math.min(one.bytes, BULK_BYTES));
    return { file, byte: Math.max(0, (await readTails(bulk, BULK_BYTES)) - file * bulk.length) / bytes };
  };
  return { round, read, hasLarge: large.length > 0 };
}

/** An asset, a path, or else the workspace's largest asset. */
async function filesOf(target: string | undefined, from: string, workspace: Workspace | undefined) {
  const catalog = workspace && (await openCatalog(workspace));
  const entry =
    target === undefined ? catalog?.entries.toSorted((a, b) => b.bytes - a.bytes)[0] : catalog?.named(target)[0];
  if (target === undefined && !entry)
    throw new InputError(`Give ${LOCATION_FORMS} that holds ${FILE_FORMAT_TITLES} files, or scan one first.`);
  const table = entry ? await catalog?.tableOf(entry) : undefined;
  const location = absoluteLocation(target ?? '', from);
  try {
    const { storage, ...rest } = table ?? (await tableAt(location));
    const files = (await listTable({ storage, ...rest })).filter(({ path, bytes }) => bytes > 0 && dataFormatOf(path));
    if (files.length > 0) return { storage, files };
    throw new InputError(
      `${shortPath(storage.location)} holds no ${FILE_FORMAT_TITLES} file to read. Give a place that does.`,
    );
  } catch (error) {
    if (entry || !(error instanceof MissingError)) throw error;
    throw new InputError(`${target} is no asset, and is not there as a path. Check it.`);
  }
}

/** Two digits are as many as a timing is accurate to. */
const rounded = (value: number): number => Math.round(Number(value.toPrecision(2)));

/** Measures what opening a file costs, in cells, on some storage. It only reads there. A relative path starts at `from`. */
export async function calibrate(target: string | undefined, from: string): Promise<Calibration> {
  const workspace = Workspace.find(from);
  const { storage, files } = await filesOf(target, from, workspace);
  return withEngine(async (engine) => {
    const [inEngine, inStorage] = [await engineProbe(engine), storageProbe(storage, files)];
    const rounds: Round[] = [];
    const done = progressCounter('rounds', ROUNDS);
    for (let i = 0; i < ROUNDS; i++) {
      const [own, far] = [await inEngine.round(), await inStorage.round(i)];
      done();
      const fetch = far.byte * inEngine.bytesPerCell;
      rounds.push({
        open: own.file,
        reach: far.file,
        decode: own.cell,
        fetch,
        constant: (own.file + far.file) / (own.cell + fetch),
      });
    }
    const constants = rounds.map(({ constant }) => rounded(constant));
    const typical = (part: keyof Round, scale: number): number =>
      Number((median(rounds.map((round) => round[part])) * scale).toPrecision(3));
    return {
      constant: median(constants),
      low: Math.min(...constants),
      high: Math.max(...constants),
      rounds: constants,
      storage: shortPath(storage.location, workspace?.root),
      filesRead: inStorage.read.size,
      microsecondsPerFile: { engine: typical('open', 1e3), storage: typical('reach', 1e3) },
      nanosecondsPerCell: { engine: typical('decode', 1e6), storage: typical('fetch', 1e6) },
      notes: inStorage.hasLarge
        ? []
        : ['No file there is large enough to time a transfer, so the constant may be too high.'],
    };
  });
}

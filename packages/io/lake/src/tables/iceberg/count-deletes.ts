import { canReuse, type Survey } from '@cadastre/contract/survey';
import type { Deletes } from '@cadastre/contract/table-metadata';
import { at, groupBy } from '@cadastre/core/collections';
import { CadastreError, messageOf } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { type Engine, engineFailure, withEngine } from '@cadastre/lake/query/engine';
import { positionDeletes } from '@cadastre/lake/query/mapped/deletes';
import { groupsOfFiles, type MappedFile, type MappedTable, scanLiveRows } from '@cadastre/lake/query/mapped/live-rows';
import { literal } from '@cadastre/lake/query/quote';
import { FILE_INDEX } from '@cadastre/lake/query/select';
import { UnreadableError } from '@cadastre/storage/storage';
import type { MeasuredFile } from '../snapshot/plan.ts';
import { unreadableTable } from '../snapshot/refusals.ts';
import type { Candidates } from './deletes.ts';

/** Remote data files are fetched to be counted, so many bytes at a time, which leaves room in the cache. */
const BATCH_BYTES = 500_000_000;

export interface Pending {
  readonly file: MeasuredFile;
  readonly candidates: Candidates;
}

/** Counts position deletes from their own files. A row that two of them name counts once. */
async function byPosition(engine: Engine, table: MappedTable, pending: readonly Pending[]): Promise<Deletes[]> {
  const deletes = pending.map(
    ({ candidates: { digest, vector } }): Deletes => ({ rows: vector?.rows ?? 0, digest, vector }),
  );
  const lists = new Set(pending.map(({ candidates }) => candidates.positions));
  const places = [...new Set([...lists].flat())];
  if (places.length === 0) return deletes;
  await engine.run(`CREATE TABLE deleted AS ${await positionDeletes(engine, table, places)}`);
  const sources = groupBy(await engine.texts('SELECT DISTINCT file_path, source FROM deleted'), ([uri]) => uri);
  const applying = pending.map(({ candidates: { uri, positions } }) =>
    (sources.get(uri) ?? []).map(([, source]) => Number(source)).filter((place) => positions.includes(place)),
  );
  const pairs = pending.flatMap(({ file, candidates }, i) =>
    at(applying, i).map((place) => `(${literal(candidates.uri)}, ${place}, ${i}, ${file.content.rows})`),
  );
  if (pairs.length === 0) return deletes;
  const counts = await engine.texts(
    `SELECT file, count(DISTINCT pos) FROM deleted JOIN (VALUES ${pairs}) named(file_path, source, file, size) ` +
      'USING (file_path, source) WHERE pos >= 0 AND pos < size GROUP BY file',
  );
  for (const [i = 0, rows = 0] of counts.map((row) => row.map(Number))) {
    const positions = { files: at(applying, i).sort((a, b) => a - b), uri: at(pending, i).candidates.uri };
    deletes[i] = { ...at(deletes, i), rows, positions };
  }
  return deletes;
}

/** The live rows of each file. Only reading the compared columns tells which rows equality deletes match. */
async function liveCounts(
  engine: Engine,
  table: MappedTable,
  files: readonly MappedFile[],
): Promise<Map<string, number>> {
  const counts = new Map(files.map(({ path }) => [path, 0]));
  for (let start = 0, end = 0; start < files.length; start = end) {
    for (let bytes = 0; end < files.length && bytes < BATCH_BYTES; end++) bytes += at(files, end).bytes;
    for (const group of await groupsOfFiles(engine, table, files.slice(start, end))) {
      const { from } = await scanLiveRows(engine, table, group, []);
      for (const [index, rows] of await engine.texts(`SELECT ${FILE_INDEX}, count(*) ${from} GROUP BY 1`))
        counts.set(at(group.files, Number(index)).path, Number(rows));
    }
    engine.endQuery();
  }
  return counts;
}

async function counted(engine: Engine, table: MappedTable, pending: readonly Pending[]): Promise<Deletes[]> {
  const positional = await byPosition(engine, table, pending);
  const compared = pending.flatMap(({ file: { file, partition, partial }, candidates: { equality } }, i) =>
    equality ? { ...file, partition, partial, deletes: { ...at(positional, i), equality } } : [],
  );
  const live = await liveCounts(engine, table, compared);
  return pending.map(({ file, candidates: { equality } }, i) => {
    const deletes = at(positional, i);
    const rows = equality ? file.content.rows - (live.get(file.file.path) ?? 0) : deletes.rows;
    return rows > deletes.rows ? { ...deletes, rows, equality } : deletes;
  });
}

/** What an earlier survey counted for files that are the same and have the same deletes, with today's places of those. */
async function reused(
  table: MappedTable,
  pending: readonly Pending[],
  previous?: Survey,
): Promise<(Deletes | undefined)[]> {
  const records = previous && (await fileIndexOf(previous).lookUp(pending.map(({ file }) => file.file.path)));
  const places = new Map(table.deleteFiles.map(({ path }, place) => [path, place]));
  const isAlike = JSON.stringify(previous?.mapping?.names) === JSON.stringify(table.mapping.names);
  return pending.map(({ file, candidates: { digest, vector, equality } }) => {
    const record = records?.get(file.file.path);
    if (!isAlike || !record || !canReuse(record, file.file) || record.deletes?.digest !== digest) return undefined;
    const { rows, positions } = record.deletes;
    const files = positions?.files.map((place) => places.get(previous?.deleteFiles?.[place]?.path ?? '') ?? -1);
    if (files?.includes(-1)) return undefined;
    return {
      rows,
      digest,
      vector,
      ...(positions && files && { positions: { files: files.sort((a, b) => a - b), uri: positions.uri } }),
      ...(record.deletes.equality && { equality }),
    };
  });
}

/** Counts each file's deleted rows, and keeps only the deletes that match some. Throws `UnreadableError`. */
export async function countDeletes(
  table: MappedTable,
  pending: readonly Pending[],
  previous?: Survey,
): Promise<Deletes[]> {
  const known = await reused(table, pending, previous);
  const fresh = await withEngine((engine) =>
    counted(
      engine,
      table,
      pending.filter((_, i) => !known[i]),
    ),
  ).catch((error) => {
    if (error instanceof CadastreError) throw error;
    const cause = error instanceof UnreadableError ? error.message : messageOf(engineFailure(error)).split('\n')[0];
    throw unreadableTable(`its deleted rows cannot be counted: ${cause?.replace(/\.( Leave it out.*)?$/, '')}`);
  });
  let next = 0;
  return known.map((deletes) => deletes ?? at(fresh, next++));
}

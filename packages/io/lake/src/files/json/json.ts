import { isNested, kindOf } from '@cadastre/contract/columns';
import type { JsonLayout } from '@cadastre/contract/dialects';
import { chosenType, type ReadOptions } from '@cadastre/contract/read-options';
import { typeText } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { CadastreError, messageOf, StorageError } from '@cadastre/core/errors';
import { few, grouped } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { typeOption } from '@cadastre/lake/query/refusal';
import type { Note } from '@cadastre/lake/survey/notes';
import { withLease } from '@cadastre/storage/cache/lease';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import type { Reading } from '../reading.ts';
import { columnNotes } from '../text/column-notes.ts';
import { describeColumn } from '../text/columns.ts';
import { contentFault, isGzip, withoutQuotes } from '../text/content.ts';
import { Pass } from '../text/pass.ts';
import { runProbes } from '../text/probe.ts';
import type { Place } from './place.ts';
import { probeKey } from './probe.ts';
import { jsonSource, rewrite, structureOf } from './source.ts';
import { LEAVE_OUT, RECORD_TOO_LONG } from './tokens.ts';
import { writtenText } from './values.ts';

function jsonError(error: unknown, encoding?: string): Error {
  const fault = contentFault(error, encoding);
  if (fault) return new UnreadableError(fault);
  if (error instanceof CadastreError || error instanceof UnreadableError) return error;
  const message = messageOf(error);
  if (message.startsWith('IO Error') || (error as NodeJS.ErrnoException).syscall) return new StorageError(message);
  // The tokenizer's pattern runs out of stack on such a string.
  if (error instanceof RangeError)
    return new UnreadableError(`a string has over a million escapes, which is the limit. ${LEAVE_OUT}`);
  if (message.includes('maximum_object_size')) return new UnreadableError(`a record ${RECORD_TOO_LONG}. ${LEAVE_OUT}`);
  // DuckDB counts from 2, and leaves empty lines out.
  const [, number, cause] = /Malformed JSON .* in (?:line|record\/value) (\d+): ([^.]*)/s.exec(message) ?? [];
  const reason = number
    ? `record ${grouped(Number(number) - 1)} is not JSON (${cause})`
    : `it is not JSON (${withoutQuotes(message)})`;
  return new UnreadableError(`${reason}. ${LEAVE_OUT}`);
}

/** Why a column is text or JSON although it might be thought to have another type. */
function placeNotes(place: Place, type: string): Note[] {
  const { name, sample } = place;
  const note = (topic: string, message: string): Note[] => [{ column: name, topic, message }];
  if (place.isJson && !place.isMap) {
    return note(
      'kinds',
      `${name} is JSON, because it mixes lists, objects or single values. Give ${typeOption(name, 'JSON')} if that is right`,
    );
  }
  if (type !== 'VARCHAR') return [];
  if (!place.hasText && place.numbers && place.scalarKinds === 1) {
    return note(
      'text',
      `${name} is text, because no type keeps all the digits of its numbers. Give ${typeOption(name, 'VARCHAR')} to keep it so`,
    );
  }
  if (place.scalarKinds > 1 || sample.length === 0 || !sample.every((text) => /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)))
    return [];
  const numeric = sample.some((text) => text.includes('.')) ? 'DOUBLE' : 'BIGINT';
  return note(
    'text',
    `${name} is text, because its numbers are in quotes. Give ${typeOption(name, numeric)}, or ${typeOption(name, 'VARCHAR')} to keep it so`,
  );
}

async function profile(engine: Engine, path: string, compressed: boolean, options: ReadOptions): Promise<Reading> {
  const { encoding, nulls = [] } = options;
  const { structure, isUtf8 } = await structureOf(path, encoding);
  const { root, renamed, records: rows } = structure;
  const layout: JsonLayout = {
    format: structure.format,
    encoding,
    compressed,
    rewrite: structure.needsCopy || !isUtf8,
  };
  const places = [...(root.fields?.values() ?? [])];
  const keys = places.map((place) => ({
    name: place.name,
    type: typeText(place.tree),
    declared: chosenType(options, place.name),
  }));

  const readable = layout.rewrite ? await rewrite(path, root, engine.scratchPath(), encoding) : path;
  const source = jsonSource(
    [readable],
    layout,
    keys.map(({ name }) => ({ name, type: 'VARCHAR' })),
  );
  const pass = new Pass();
  const counted = pass.count('*');
  const probes = keys.map((key, i) => ({
    text: writtenText(i, nulls),
    probe: (text: string) => probeKey(text, at(places, i), key, options),
  }));
  const found = rows > 0 ? await runProbes(engine, source, pass, probes, counted) : [];
  if (counted() !== rows)
    throw new UnreadableError(`only ${counted()} of its ${rows} records can be read. ${LEAVE_OUT}`);

  const profiled = keys.map(({ name, declared }, i) => ({ ...at(found, i), name, declared }));
  const described = profiled.map((column) => describeColumn(column, true));
  const notes = profiled.flatMap((column, i) => [
    ...columnNotes(column, nulls, false),
    ...(column.declared ? [] : placeNotes(at(places, i), at(described, i).type)),
  ]);
  if (renamed.size > 0) {
    notes.push({
      topic: 'names',
      message: `some objects repeat a key or have an empty one, so these names tell them apart: ${few([...renamed])}`,
    });
  }
  const columns = described.map(({ spelling, type }, i) => {
    const isNative = type === at(keys, i).type && (isNested(type) || kindOf(type) !== 'text') && !at(places, i).hasText;
    return { ...spelling, isNative: isNative || undefined };
  });
  return {
    rows,
    schema: {
      columns: described.map(({ type }, i) => ({ name: at(keys, i).name, type })),
      json: { ...layout, columns, nulls, hasMarkers: profiled.some(({ markers }) => markers.length > 0) },
    },
    // Bounds in an order of day and month would not hold if other files put that in doubt.
    stats: described.map(({ stats, spelling }) =>
      spelling.readings[0]?.notation?.length === 3 ? [null, null, stats[2]] : stats,
    ),
    notes: notes.length ? notes : undefined,
  };
}

/** Reads a whole file of JSON records, for its rows, the types that keep its values, and their bounds. */
export async function readJson(
  engine: Engine,
  storage: Storage,
  file: StoredFile,
  options: ReadOptions,
): Promise<Reading> {
  try {
    const compressed = file.bytes > 1 && isGzip(await storage.read(file.path, 0, 2));
    return await withLease(async (lease) =>
      profile(engine, at(await storage.localPaths([file], lease), 0), compressed, options),
    );
  } catch (error) {
    throw jsonError(error, options.encoding);
  }
}

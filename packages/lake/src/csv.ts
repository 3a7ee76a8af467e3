import type { CsvDialect } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { CadastreError, messageOf, StorageError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import { probeColumn } from './csv-columns.ts';
import { HEAD_BYTES, sniffCsv } from './csv-dialect.ts';
import { csvSource, fieldText } from './csv-source.ts';
import type { Engine } from './engine.ts';
import type { Reading } from './reading.ts';
import { releaseCopies } from './remote-cache.ts';
import { type Storage, type StoredFile, UnreadableError } from './storage.ts';

function explain(error: unknown, { skip, delimiter }: Pick<CsvDialect, 'skip' | 'delimiter'>): Error {
  if (error instanceof CadastreError) return error;
  const message = messageOf(error);
  if (message.startsWith('IO Error') && !/gzip/i.test(message)) return new StorageError(message);
  const number = /CSV Error on Line: (\d+)/.exec(message)?.[1];
  const line = number ? `line ${grouped(Number(number) + skip)}` : 'a line';
  const [, expected, found] = /Expected Number of Columns: (\d+) Found: (\d+)/.exec(message) ?? [];
  if (expected) {
    const fix =
      Number(found) > Number(expected)
        ? `Put quotes round values that hold ${JSON.stringify(delimiter)}`
        : 'Complete the line or remove it';
    return new UnreadableError(`${line} has ${count(Number(found), 'field')}, but the header has ${expected}. ${fix}`);
  }
  if (/unterminated quote|invalid state/i.test(message)) {
    return new UnreadableError(`${line} has a quote that is not closed. Write a quote inside a value as ""`);
  }
  if (/Maximum line size/i.test(message)) return new UnreadableError(`${line} is longer than the limit of 2 MB`);
  return new UnreadableError(`it cannot be read as CSV (${message.split('\n')[0]})`);
}

/** Reads a CSV file once, for its rows, the types that its columns can be given without loss, and their bounds. */
export async function readCsv(engine: Engine, storage: Storage, file: StoredFile): Promise<Reading> {
  const head = await storage.read(file.path, 0, Math.min(file.bytes, HEAD_BYTES));
  const { names, sample, ...sniffed } = sniffCsv(head);
  const probes = names.map((_, i) =>
    probeColumn(
      i,
      sample.map((fields) => fields[i] ?? ''),
      sniffed.dialect,
    ),
  );
  const unnamed = Array.from({ length: sniffed.dialect.width - names.length }, (_, i) => names.length + i);
  const aggregates = [
    'count(*)',
    unnamed.map((i) => `count(${fieldText(i, sniffed.dialect, false)})`).join(' + ') || '0',
    ...probes.flatMap((probe) => probe.aggregates),
  ];
  const paths = await storage.localPaths([file]);
  const attempt = async (rewrite: boolean): Promise<{ rewrite: boolean; results: Value[] }> => {
    try {
      const source = await csvSource(engine, paths, { ...sniffed.dialect, rewrite });
      const select = aggregates.map((aggregate) => `CAST(${aggregate} AS VARCHAR)`).join(', ');
      return { rewrite, results: at(await engine.texts(`SELECT ${select} ${source}`), 0) };
    } catch (error) {
      // Mixed line ends, or a late byte that is not UTF-8, show only now. A clean copy cures both.
      if (!rewrite) return attempt(true);
      throw explain(error, sniffed.dialect);
    }
  };
  const { rewrite, results } = await attempt(sniffed.dialect.rewrite).finally(releaseCopies);
  const [rows = 0, orphans] = results.splice(0, 2).map(Number);
  if (orphans) throw new UnreadableError(`column ${names.length + 1} has values but no name. Name it in the header`);
  const columns = probes.map((probe, i) => ({
    name: at(names, i),
    ...probe.conclude(results.splice(0, probe.aggregates.length), rows),
  }));
  const { skip } = sniffed.dialect;
  const notes = [
    ...(skip ? [{ message: `the header is on line ${skip + 1}; what is above it is not read` }] : []),
    ...columns.flatMap(({ name, note }) => (note ? { column: name, message: `${name} is text, because ${note}` } : [])),
  ];
  const decimalComma = columns.filter((column) => column.decimalComma).map(({ name }) => name);
  return {
    rows,
    schema: {
      columns: columns.map(({ name, type }) => ({ name, type })),
      csv: { ...sniffed.dialect, rewrite, decimalComma },
    },
    stats: columns.map(({ stats }) => (rows ? stats : null)),
    notes: notes.length ? notes : undefined,
  };
}

import { jsonText, type Metadata, parseJson } from '@cadastre/core/json';
import { printable } from '@cadastre/output/document';
import { resultText } from '@cadastre/output/result';
import type { QueryKind, QueryResult } from '@cadastre/registry/api';
import type { FileDetail } from '@cadastre/registry/inputs';

export type QueryFormat = 'table' | 'json' | 'jsonl' | 'csv' | 'rucio' | 'ids';

const COLUMNS: Record<QueryKind, readonly string[]> = {
  files: ['fid', 'namespace', 'name', 'size'],
  datasets: ['namespace', 'name', 'file_count', 'description'],
  queries: ['namespace', 'name', 'source'],
};

/** The array is closed only after the last record, so that a query that fails half way does not leave valid JSON. */
export async function* asArray(batches: AsyncIterable<readonly string[]>): AsyncGenerator<string> {
  let before = '[';
  for await (const lines of batches) {
    if (lines.length === 0) continue;
    yield `${before}\n${lines.join(',\n')}`;
    before = ',';
  }
  yield before === '[' ? '[]\n' : '\n]\n';
}

export async function* asLines(
  batches: AsyncIterable<readonly string[]>,
  shown = (line: string): string => line,
): AsyncGenerator<string> {
  for await (const lines of batches) if (lines.length) yield `${lines.map(shown).join('\n')}\n`;
}

export async function* queryText(result: QueryResult, format: QueryFormat, detail: FileDetail): AsyncGenerator<string> {
  if (format === 'json') return yield* asArray(result.lines());
  if (format === 'jsonl') return yield* asLines(result.lines());
  if (format === 'rucio' || format === 'ids') {
    return yield* asLines(result.lines(), (line) => {
      const { fid, namespace, name } = JSON.parse(line);
      return printable((format === 'ids' && fid) || `${namespace}:${name}`);
    });
  }
  const names = [
    ...COLUMNS[result.kind],
    ...(detail.metadata ? ['metadata'] : []),
    ...(detail.provenance && result.kind !== 'queries' ? ['parents', 'children'] : []),
    ...(detail.datasets && result.kind === 'files' ? ['datasets'] : []),
  ];
  const cellOf = (value: unknown): unknown => {
    if (Array.isArray(value))
      return value.map((item) => (typeof item === 'object' ? `${item.namespace}:${item.name}` : item)).join(' ');
    return value === null ? '' : typeof value === 'object' ? jsonText(value) : value;
  };
  async function* rows(): AsyncGenerator<unknown[][]> {
    for await (const lines of result.lines()) {
      yield lines.map((line) => parseJson(line) as Metadata).map((record) => names.map((name) => cellOf(record[name])));
    }
  }
  yield* resultText(format, names, rows());
}

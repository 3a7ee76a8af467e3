import { isExactNumber, jsonText } from '@cadastre/core/json';
import { count } from '@cadastre/core/text';
import { csvLine } from './csv.ts';
import { isNumber, printable } from './document.ts';
import { Grid } from './terminal.ts';

export type ResultFormat = 'table' | 'csv' | 'raw-csv' | 'json';

type Batches = AsyncIterable<readonly (readonly unknown[])[]>;

const isNumeric = (value: unknown): boolean => isNumber(value) || isExactNumber(value);

function flat(value: unknown): unknown {
  return typeof value === 'object' && value !== null && !isExactNumber(value) ? jsonText(value) : value;
}

async function* asTable(names: readonly string[], batches: Batches): AsyncGenerator<string> {
  let grid: Grid | undefined;
  let total = 0;
  for await (const rows of batches) {
    const texts = rows.map((row) => row.map((value) => (value === null ? 'NULL' : printable(String(flat(value))))));
    const isFirst = !grid;
    grid ??= new Grid(
      names.map(printable),
      texts,
      names.map((_, i) => rows.some((row) => isNumeric(row[i]))),
    );
    const lines = texts.map(grid.line, grid);
    yield `${[...(isFirst ? [grid.header()] : []), ...lines].join('\n')}\n`;
    total += rows.length;
  }
  yield `${grid ? '' : `${new Grid(names.map(printable), [], []).header()}\n`}(${count(total, 'row')})\n`;
}

async function* asCsv(names: readonly string[], batches: Batches, guard: boolean): AsyncGenerator<string> {
  yield csvLine(names, guard);
  for await (const rows of batches) yield rows.map((row) => csvLine(row.map(flat), guard)).join('');
}

/** The array is closed only after the last row, so that a query that fails half way does not leave valid JSON. */
async function* asJson(names: readonly string[], batches: Batches): AsyncGenerator<string> {
  const keys = names.map((name) => `${JSON.stringify(name)}:`);
  let before = '[';
  for await (const rows of batches) {
    const objects = rows.map((row) => `{${row.map((value, i) => keys[i] + jsonText(value)).join(',')}}`);
    if (objects.length === 0) continue;
    yield `${before}\n${objects.join(',\n')}`;
    before = ',';
  }
  yield before === '[' ? '[]\n' : '\n]\n';
}

/** A query's result as text, a piece at a time. */
export function resultText(format: ResultFormat, names: readonly string[], batches: Batches): AsyncIterable<string> {
  if (format === 'table') return asTable(names, batches);
  return format === 'json' ? asJson(names, batches) : asCsv(names, batches, format === 'csv');
}

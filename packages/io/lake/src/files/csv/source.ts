import type { CsvLayout } from '@cadastre/contract/dialects';
import type { Engine } from '@cadastre/lake/query/engine';
import { literal, pathsLiteral } from '@cadastre/lake/query/quote';
import { withoutMarkers } from '../text/markers.ts';
import { fieldName } from '../text/typed-value.ts';
import { MAX_LINE_BYTES } from './head.ts';
import { rewrite } from './rewrite.ts';

/** A field's text without padding. It is null for a declared marker or an empty field, and empty for `""`. */
export function writtenText(index: number, { padded, nulls, quotesNulls }: CsvLayout): string {
  const text = padded ? `nullif(trim(${fieldName(index)}), '')` : fieldName(index);
  return nulls.length > 0 && (padded || quotesNulls) ? withoutMarkers(text, nulls) : text;
}

/** A field's text, with `""` as null too. */
export function fieldText(index: number, layout: CsvLayout): string {
  return `nullif(${writtenText(index, layout)}, '')`;
}

/** The `FROM` clause that reads files of one layout as text. Nothing is left to DuckDB's own guesses. */
export async function csvSource(engine: Engine, localPaths: readonly string[], layout: CsvLayout): Promise<string> {
  const paths: string[] = [];
  for (const path of localPaths) paths.push(layout.rewrite ? await rewrite(path, layout, engine.scratchPath()) : path);
  const fields = Array.from({ length: Math.max(1, layout.width) }, (_, i) => `${fieldName(i)}: 'VARCHAR'`);
  const options = [
    `auto_detect = false, header = ${layout.header !== 'none' && !layout.rewrite}, hive_partitioning = false`,
    `delim = ${literal(layout.delimiter)}, max_line_size = ${MAX_LINE_BYTES}`,
    layout.escape === 'none' ? "quote = '', escape = ''" : `quote = '"', escape = ${literal(layout.escape)}`,
    `nullstr = [${['', ...layout.nulls].map(literal).join(', ')}], allow_quoted_nulls = false`,
    `compression = '${layout.compressed && !layout.rewrite ? 'gzip' : 'none'}'`,
    // It would take the kind of line end from one inside quotes.
    ...(layout.rewrite ? ["new_line = '\\n'"] : []),
    // DuckDB cannot pad in parallel if a value holds a line break.
    ...(layout.ragged ? ['null_padding = true, parallel = false'] : []),
    `columns = {${fields.join(', ')}}`,
  ];
  const from = `FROM read_csv(${pathsLiteral(paths)}, ${options.join(', ')})`;
  return layout.width === 0 ? `${from} WHERE false` : from;
}

import { InputError } from '@cadastre/core/errors';
import { jsonText } from '@cadastre/core/json';
import { Engine } from '@cadastre/lake/query/engine';
import { parseNumber } from '@cadastre/mql/constants';
import { shortPath } from '@cadastre/system/paths';
import { IS_NUMBER, mixedKeys } from './sam-numbers.ts';
import { stage } from './sam-stage.ts';
import { FILE_COLUMNS, type SamTable, samTable } from './sam-tables.ts';
import type { Piece, Source } from './source.ts';

/** A key's values are numbers or booleans if all of them read as such, and lists if any file has several. */
const PARTS = `
  WITH kinds AS (
    SELECT key, bool_or(is_text) AS is_text, bool_and(is_number) AS is_number, bool_and(is_flag) AS is_flag, max(size) > 1 AS is_list FROM (
      SELECT key, count(*) AS size, coalesce(bool_or(regexp_matches(type, 'str|text|char')), false) AS is_text,
        bool_and(${IS_NUMBER}) AS is_number, bool_and(lower(value) IN ('true', 'false')) AS is_flag
      FROM pairs GROUP BY key, n) GROUP BY key)
  SELECT n, part, key, text FROM (
    SELECT rowid AS n, 0 AS part, '' AS key, to_json([${FILE_COLUMNS}])::TEXT AS text, 0 AS line FROM files
    UNION ALL SELECT n, 1, '', parent, 0 FROM links
    UNION ALL SELECT n, 2 + is_list::INT, key,
      CASE WHEN is_text THEN to_json(value)::TEXT WHEN is_number THEN number WHEN is_flag THEN lower(value) ELSE to_json(value)::TEXT END, line
    FROM pairs JOIN kinds USING (key)) ORDER BY n, part, key, line, text`;

const listIn = (text: string | null | undefined): string[] => text?.split(/[\s,;|]+/).filter(Boolean) ?? [];

/** Text that does not fit its field is passed on as it is, and the import names it. */
function fileFields(cells: readonly (string | null)[]): Record<string, unknown> {
  const { adler32, md5, sha256, ...fields } = Object.fromEntries(
    FILE_COLUMNS.map((name, i) => [name, cells[i] ?? undefined]),
  );
  const numberIf = (form: RegExp, text?: string): unknown =>
    text !== undefined && form.test(text) ? parseNumber(text) : text;
  // A smaller number is a spreadsheet's count of days, or a date without its dashes.
  const time = (text?: string): unknown => numberIf(/^\d{9,}(\.\d+)?$/, text);
  const sums = [
    ...listIn(fields.checksums).map((item) => item.split(':')),
    ...Object.entries({ adler32, md5, sha256 }),
  ];
  const isTyped = listIn(fields.checksums).every((item) => item.includes(':'));
  // Spreadsheets and SAM both drop the zeros that an adler32 begins with.
  const checksums = sums.flatMap(([type = '', sum]) =>
    sum ? [[type.toLowerCase(), sum.toLowerCase().padStart(/^adler32$/i.test(type) ? 8 : 0, '0')]] : [],
  );
  const { retired = String(fields.retired_timestamp !== undefined) } = fields;
  return {
    ...fields,
    // 53.000 may be 53,000.
    size: numberIf(/^\d+(\.0)?$/, fields.size),
    checksums: isTyped ? Object.fromEntries(checksums) : fields.checksums,
    created_timestamp: time(fields.created_timestamp),
    updated_timestamp: time(fields.updated_timestamp),
    retired_timestamp: time(fields.retired_timestamp),
    retired: /^(true|t|yes|y|1)$/i.test(retired) || (/^(false|f|no|n|0)$/i.test(retired) ? false : retired),
    datasets: listIn(fields.datasets).map((name) => (name.includes(':') ? name : `${fields.namespace}:${name}`)),
  };
}

async function* records(engine: Engine, lineOf: (row: number) => number): AsyncGenerator<Piece> {
  let current:
    | { n: number; fields: object; parents: string[]; keys: Map<string, { isList: boolean; texts: string[] }> }
    | undefined;
  let piece = { lines: [] as string[], places: [] as number[] };
  const finish = (): void => {
    if (!current) return;
    const metadata = [...current.keys].map(
      ([key, { isList, texts }]) => `${JSON.stringify(key)}:${isList ? `[${texts}]` : texts}`,
    );
    piece.lines.push(
      `${jsonText({ ...current.fields, parents: current.parents }).slice(0, -1)},"metadata":{${metadata}}}`,
    );
    piece.places.push(lineOf(current.n));
  };
  for await (const rows of (await engine.stream(PARTS)).batches) {
    for (const [n, part, key, text] of rows as [bigint, number, string, string][]) {
      if (part === 0) {
        finish();
        current = { n: Number(n), fields: fileFields(JSON.parse(text)), parents: [], keys: new Map() };
      } else if (part === 1) current?.parents.push(text);
      else if (!current?.keys.get(key)?.texts.push(text)) current?.keys.set(key, { isList: part === 3, texts: [text] });
    }
    yield piece;
    piece = { lines: [], places: [] };
  }
  finish();
  yield piece;
}

/** A table of files, with tables of metadata and lineage, in any order. */
export function samSource(paths: readonly string[], namespace?: string): Source {
  const source = {
    name: paths.map((path) => shortPath(path)).join(', '),
    warnings: [] as string[],
    async *pieces(): AsyncGenerator<Piece> {
      const engine = new Engine({ memoryLimit: '1GB' });
      try {
        const tables: SamTable[] = [];
        for (const path of paths) tables.push(await samTable(engine, path));
        source.warnings.push(...(await stage(engine, tables, namespace)));
        const files = tables.find(({ kind }) => kind === 'files') as SamTable;
        source.name = files.name;
        if (!namespace && files.column('namespace').startsWith('NULL')) {
          throw new InputError(`${files.name} has no namespace column. Add one, or give --namespace.`);
        }
        source.warnings.push(...(await mixedKeys(engine)));
        yield* records(engine, await files.lines());
      } finally {
        await engine.close();
      }
    },
  };
  return source;
}

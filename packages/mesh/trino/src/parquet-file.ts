import { writeFile } from 'node:fs/promises';
import { isNested } from '@cadastre/contract/columns';
import { jsonText } from '@cadastre/core/json';
import { engineFailure, withEngine } from '@cadastre/lake/query/engine';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { withDraft } from '@cadastre/system/atomic';
import type { TrinoResult } from './session.ts';

/** Writes a result to a Parquet file, which appears only when it is whole, and gives its count of rows. */
export function saveParquet({ columns, batches }: TrinoResult, path: string): Promise<number> {
  const nested = columns.map(({ type }) => isNested(type));
  const textOf = (value: unknown, i: number): string | null =>
    value === null ? null : nested[i] ? jsonText(value) : String(value);
  async function* lines(): AsyncGenerator<string> {
    for await (const rows of batches) yield rows.map((row) => `${JSON.stringify({ v: row.map(textOf) })}\n`).join('');
  }
  return withEngine(async (engine) => {
    const staged = engine.scratchPath();
    const select = columns.map(
      ({ name, type }, i) =>
        `${cast(nested[i] ? cast(`v[${i + 1}]`, 'JSON') : `v[${i + 1}]`, type)} AS ${identifier(name)}`,
    );
    const source = `read_json(${literal(staged)}, format = 'newline_delimited', columns = {v: 'VARCHAR[]'})`;
    try {
      await writeFile(staged, lines());
      const [[rows] = []] = await withDraft(path, (draft) =>
        engine.texts(`COPY (SELECT ${select.join(', ')} FROM ${source}) TO ${literal(draft)} (FORMAT parquet)`),
      );
      return Number(rows);
    } catch (error) {
      throw engineFailure(error);
    }
  });
}

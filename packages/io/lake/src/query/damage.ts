import type { FileRecord } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';
import { messageOf, PartialTableError, StorageError } from '@cadastre/core/errors';
import { localPathsOf } from '../files/locate.ts';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import { withEngine } from './engine.ts';
import { partialTable } from './partial.ts';

/** DuckDB either quotes a file that it cannot decode, or passes on a decoder's own words, which name none. */
const WITH_FILE = /\bInvalid Input Error: .*\bfile (["']|= )/s;
const WITHOUT_FILE = /\bInvalid Error: /;

/** A sound file can have an encoding that DuckDB lacks, so its decoder's words are given. Its other words can quote a row. */
function reasonOf(failure: unknown): string {
  const [, words] = /(?:Invalid Error|Failed to read file ".*"): ([ -~]*\w)/.exec(messageOf(failure)) ?? [];
  return `its data is damaged, or DuckDB cannot decode it${words ? ` (${words})` : ''}`;
}

function isUndecodable(error: unknown): boolean {
  if (error instanceof PartialTableError || error instanceof StorageError) return false;
  return [WITH_FILE, WITHOUT_FILE].some((pattern) => pattern.test(messageOf(error)));
}

/**
 * The file that made a read of these files fail, if one did. A survey reads only a Parquet file's footer, so damaged
 * pages show only now, often in an error that names no file. Each is then read alone, until one fails too.
 */
export async function damageBehind(
  error: unknown,
  table: Surveyed,
  files: readonly FileRecord[],
): Promise<PartialTableError | undefined> {
  if (!isUndecodable(error)) return undefined;
  const { storage, survey } = table;
  const message = messageOf(error);
  return withEngine(async (engine) => {
    for (const file of files) {
      // One at a time, because the query may have fitted the cache only with parts of them.
      engine.endQuery();
      const path = at(await localPathsOf(storage, [file], engine.lease), 0);
      // The name of an excerpt begins with that of the whole copy.
      if (!WITHOUT_FILE.test(message) && !message.includes(path)) continue;
      try {
        const request = { paths: [path], names: [file.path], schema: at(survey.schemas, file.schema), wanted: [] };
        const { from } = await formatsOf(survey).file.scan(engine, request);
        await engine.run(`SELECT max(hash(*COLUMNS(*))) ${from}`);
      } catch (failure) {
        if (isUndecodable(failure)) return partialTable(table, [{ path: file.path, reason: reasonOf(failure) }]);
      }
    }
    return undefined;
  });
}

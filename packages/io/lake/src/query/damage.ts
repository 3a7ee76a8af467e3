import type { FileRecord } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';
import { messageOf, PartialTableError, StorageError } from '@cadastre/core/errors';
import { isLocal } from '@cadastre/storage/schemes';
import { fullPath, localPathsOf } from '../files/locate.ts';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import { type Engine, withEngine } from './engine.ts';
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

/** SQL for the columns that a copy of a Parquet file has the values of. */
async function fetchedIn(copy: string): Promise<string> {
  const { columnsHeldBy } = await import('../files/parquet/excerpt.ts');
  return ['1', ...(await columnsHeldBy(copy)).map((index) => `#${index + 1}`)].join(', ');
}

/**
 * The file that made a read of these files fail, if one did. A survey reads only a Parquet file's footer, so damaged
 * pages show only now, often in an error that names no file. Each is then read alone, until one fails too.
 */
export async function damageBehind(
  error: unknown,
  table: Surveyed,
  files: readonly FileRecord[],
  copies: Engine['copies'],
): Promise<PartialTableError | undefined> {
  if (!isUndecodable(error)) return undefined;
  const { storage, survey } = table;
  const [message, format] = [messageOf(error), formatsOf(survey).file];
  return withEngine(async (engine) => {
    for (const file of files) {
      const copy = copies.get(fullPath(storage.location, file.path));
      // A remote file with no copy was not read.
      if (!copy && !isLocal(storage.location)) continue;
      const path = copy ?? at(await localPathsOf(storage, [file], engine.lease), 0);
      if (!WITHOUT_FILE.test(message) && !message.includes(path)) continue;
      try {
        const request = { paths: [path], names: [file.path], schema: at(survey.schemas, file.schema), wanted: [] };
        const { from } = await format.scan(engine, request);
        await engine.run(`SELECT max(hash(${copy && !format.isText ? await fetchedIn(copy) : '*COLUMNS(*)'})) ${from}`);
      } catch (failure) {
        if (isUndecodable(failure)) return partialTable(table, [{ path: file.path, reason: reasonOf(failure) }]);
      }
    }
    return undefined;
  });
}

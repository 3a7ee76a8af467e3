import { fileIndexOf } from '@cadastre/cost/file-index';
import { ANYTHING, type Predicate } from '@cadastre/cost/predicate';
import { unreadFiles } from '@cadastre/cost/unread';
import type { Surveyed } from '../survey/survey-path.ts';
import { damageBehind } from './damage.ts';
import type { Engine } from './engine.ts';
import { partialTable } from './partial.ts';

/**
 * Admits a table whose rows are about to be read on an engine. It throws `PartialTableError` if a file that cannot be read
 * may hold rows that match, and a file that proves damaged while it is read ends the engine's work in the same way.
 *
 * `relationOf` refuses a survey with failed files, so the table that this gives is the only way to read beside them.
 */
export function wholeTable<T extends Surveyed>(engine: Engine, table: T, predicate: Predicate = ANYTHING): T {
  const { survey } = table;
  const unread = unreadFiles(survey, predicate);
  if (unread.length > 0) throw partialTable(table, unread);
  engine.explainFailures(table.label?.name ?? table.storage.location, async (error) =>
    damageBehind(error, table, await fileIndexOf(survey).matching(predicate, 'statistics'), engine.copies),
  );
  const rejected = survey.rejected.filter(({ outcome }) => outcome !== 'failed');
  return rejected.length === survey.rejected.length ? table : { ...table, survey: { ...survey, rejected } };
}

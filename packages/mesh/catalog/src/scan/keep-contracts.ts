import { groupBy } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { FoundTable } from '@cadastre/lake/scan/discover';
import { type FoundLake, folderOf } from '@cadastre/lake/scan/find-tables';
import { UnreadableError } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';
import type { Catalog } from '../catalog.ts';
import type { Description } from '../contracts/descriptions.ts';
import type { Entry } from '../entry.ts';

/**
 * Refuses to split a table where some of its files would leave its contract. They would lose their owner and their marks
 * of personal data, so the table keeps its last entry until the user decides. `before` and `descriptions` are by path.
 */
export async function keepingContracts(
  catalog: Catalog,
  lake: FoundLake,
  before: ReadonlyMap<string, Entry>,
  describeEntries: () => (entry: Entry) => Description,
  descriptions: ReadonlyMap<string, Description>,
): Promise<readonly FoundTable[]> {
  const pieces = lake.tables.filter(({ loose, path }) => loose && !before.has(path));
  let { tables } = lake;
  for (const [path, some] of groupBy(pieces, folderOf)) {
    const entry = before.get(path);
    const entity = entry && !entry.refused && describeEntries()(entry).entity?.name;
    if (!entity) continue;
    const outside = some.filter((piece) => descriptions.get(piece.path)?.entity?.name !== entity);
    const paths = outside.flatMap(({ files }) => files.map((file) => file.path));
    const [leaving] = (await fileIndexOf(catalog.surveyOf(entry)).lookUp(paths)).keys();
    if (leaving === undefined) continue;
    const folder = catalog.workspace.relative(joinPath(lake.root, path));
    const reason =
      `its files' names do not form a series, but splitting it would take ${leaving} out of the contract of ${entity}. ` +
      `To keep one table, scan ${folder} with --name ${entry.name}. To split it, first name one of the new tables in the entity file`;
    const files = some.flatMap((piece) => piece.files);
    const whole: FoundTable = { path, loose: false, files, opened: new UnreadableError(reason) };
    const replaced = new Set(some);
    tables = [...tables.filter((table) => !replaced.has(table)), whole];
  }
  return tables;
}

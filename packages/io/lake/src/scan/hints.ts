import { namesOf } from '@cadastre/contract/columns';
import type { Finding, Survey } from '@cadastre/contract/survey';
import { at, groupBy } from '@cadastre/core/collections';
import { few, fold } from '@cadastre/core/text';
import { joinPath, shortPath, splitPath } from '@cadastre/system/paths';
import { isWritersName } from '../tables/file-kinds.ts';
import { formatsOf } from '../tables/formats.ts';
import { freeName, templateFor } from '../tables/hive/suggest.ts';
import { templateOfKey } from '../tables/hive/template.ts';
import { ancestorsOf, below } from '../tables/roots.ts';
import { isSeries } from '../tables/series.ts';
import type { FoundTable } from './discover.ts';
import type { FoundLake } from './find-tables.ts';

export interface SurveyedTable extends FoundTable {
  readonly survey: Survey;
}

type Alike = readonly [SurveyedTable, ...SurveyedTable[]];

const firstFile = ({ files }: SurveyedTable) => splitPath(at(files, 0).path);

/** A template by which the names of tables with one schema would be values of a key. */
function joiningTemplate(table: SurveyedTable, root: string): string | undefined {
  const taken = namesOf(table.survey.columns);
  if (!table.loose) return templateFor(joinPath(below(table.path, root), firstFile(table).folder), taken);
  const [extension] = /\.[a-z]+(?=(\.gz)?$)/i.exec(table.path) ?? [];
  return extension && !isSeries(table.path) ? `{${freeName('source', taken)}}${extension}` : undefined;
}

function lookalikes(lake: FoundLake, alike: Alike, root: string): Finding {
  const names = few(alike.map(({ path }) => below(path, root)));
  const template = joiningTemplate(alike[0], root);
  const keyed = template ? `--path-template "${template}", which keeps their names as a key, or with ` : '';
  const message =
    `${names} have the same columns, and are kept apart because their names are no series. If they are one table, scan ` +
    `${shortPath(joinPath(lake.root, root))} with ${keyed}--name, or list them under unions in cadastre.yaml`;
  return { code: 'layout', message };
}

/** Tables with one schema, by the folder in which they lie side by side. */
function siblingsAmong(alike: Alike): ReadonlyMap<string, Alike> {
  const hasParts = (table: SurveyedTable): boolean => isWritersName(firstFile(table).name);
  // A writer that partitions by several columns leaves a tree of one depth.
  const depth = ancestorsOf(alike[0].path).length;
  const root = ancestorsOf(alike[0].path).findLast((above) => alike.every(({ path }) => path.startsWith(`${above}/`)));
  if (root && alike.every((table) => !table.loose && hasParts(table) && ancestorsOf(table.path).length === depth))
    return new Map([[root, alike]]);
  // The folders at the top of a lake are its tables, unless a writer seems to have made them.
  const candidates = alike.filter((table) => table.loose || table.path.includes('/') || hasParts(table));
  return groupBy(candidates, ({ path }) => splitPath(path).folder);
}

/** What a scan has to say of how a lake was divided into tables, by the path of the first table concerned. */
export function layoutHints(lake: FoundLake, tables: readonly SurveyedTable[]): Map<string, Finding[]> {
  const hints = new Map<string, Finding[]>();
  const add = (path: string, finding: Finding) => hints.set(path, [...(hints.get(path) ?? []), finding]);
  const isTemplated = ({ survey }: SurveyedTable): boolean =>
    templateOfKey(lake.options, survey.partitionKey) !== undefined;
  const plain = tables.filter((one) => one.path && formatsOf(one.survey).table.hasKeyInPaths && !isTemplated(one));
  const shapeOf = ({ loose, survey }: SurveyedTable): string =>
    JSON.stringify([loose, survey.format, namesOf(survey.columns).map(fold).sort()]);
  for (const alike of groupBy(plain, shapeOf).values()) {
    for (const [root, siblings] of siblingsAmong(alike))
      if (siblings.length > 1) add(siblings[0].path, lookalikes(lake, siblings, root));
  }
  if (lake.ownsTemplate && tables[0] && !tables.some(isTemplated)) {
    const message =
      `the path template ${lake.options?.pathTemplate} fits no table. It starts at a table's root, which with --name ` +
      "is the scanned path. For a file's name it needs some plain text, as in {region}.csv";
    add(tables[0].path, { code: 'layout', message });
  }
  return hints;
}

import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { labelOf } from '@cadastre/catalog/drift/label';
import { currentSurvey, verifyEntry } from '@cadastre/catalog/drift/verify';
import type { Entry } from '@cadastre/catalog/entry';
import { type Column, findColumn } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { isWritable, keyText } from '@cadastre/cost/key';
import { type Filter, predicateOf } from '@cadastre/cost/predicate';
import { keyOf } from '@cadastre/cost/prune';
import { FileReader } from '@cadastre/lake/files/read-files';
import type { Engine } from '@cadastre/lake/query/engine';
import { relationOf } from '@cadastre/lake/query/relation';
import { wholeTable } from '@cadastre/lake/query/whole';
import { writeTable } from '@cadastre/lake/write/write';
import type { ScenarioDocument } from './document.ts';
import type { SearchSpec } from './schema.ts';

export interface StorageChange {
  readonly entry: Entry;
  readonly remove: boolean;
  /** Only the partitions that pass these stay. */
  readonly keep: readonly Filter[];
  readonly key?: readonly Column[];
}

export function changesOf(document: ScenarioDocument, { changes }: SearchSpec): StorageChange[] {
  const seen = new Set<Entry>();
  return changes.flatMap(({ asset, repartition, keep, remove = false }, i) => {
    const path = ['search', 'changes', i];
    const entry = document.asset(asset, [...path, 'asset']);
    if (remove === Boolean(repartition ?? keep))
      document.report(path, 'Give either remove: true, or keep, repartition or both.');
    if (!entry) return [];
    if (seen.has(entry)) document.report(path, `${entry.name} is changed twice. Put both changes in one item.`);
    seen.add(entry);
    const filters = document.filters(entry.columns, keep ?? {}, [...path, 'keep']);
    for (const { column } of filters.filter((filter) => !entry.partitionKey.includes(filter.column))) {
      const key = keyText(entry.partitionKey);
      document.report([...path, 'keep', column], `keep drops whole partitions, so use a column of the key (${key}).`);
    }
    return {
      entry,
      remove,
      keep: filters,
      key: repartition && document.key(entry.columns, repartition, [...path, 'repartition']),
    };
  });
}

/** Makes a scratch folder that holds an asset's real files after a change. The asset itself is only read. */
export async function changedCopy(
  catalog: Catalog,
  engine: Engine,
  { entry, remove, keep, key: newKey }: StorageChange,
): Promise<string> {
  const folder = engine.scratchPath();
  mkdirSync(folder);
  const verdict = remove ? undefined : await verifyEntry(catalog, entry, new FileReader(engine));
  const survey = verdict?.state === 'checked' ? currentSurvey(catalog, entry, verdict) : undefined;
  if (verdict?.state !== 'checked' || !survey) return folder;

  const { storage } = verdict;
  const kept = wholeTable(engine, { storage, survey, label: labelOf(catalog, entry) }, predicateOf(keep));
  const files = await fileIndexOf(survey).matching(predicateOf(keep), 'key');
  // Without their log, such a table's files are not its rows.
  const key = newKey ?? (survey.mapping && keyOf(survey).filter(isWritable));
  if (key) {
    const relation = await relationOf(engine, kept, files);
    const dimensions = (await fileIndexOf(survey).coverage()).dimensions.filter(({ name }) =>
      findColumn(survey.columns, name),
    );
    await writeTable(engine, { relation, columns: survey.columns, key, dimensions }, folder);
    return folder;
  }
  const sources = await storage.localPaths(files, engine.lease);
  for (const [i, { path }] of files.entries()) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(at(sources, i), join(folder, path));
  }
  return folder;
}

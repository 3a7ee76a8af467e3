import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Column, kindOf, namesOf, requireColumn } from '@cadastre/contract/columns';
import { parseStored } from '@cadastre/contract/format-version';
import type { Manifest } from '@cadastre/contract/manifest';
import { filesFolder } from '@cadastre/contract/package-layout';
import type { FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { predicateOf } from '@cadastre/cost/predicate';
import { keyTest } from '@cadastre/cost/prune';
import { withdrawalOf } from '@cadastre/lake/tables/product/withdrawal';
import { openStorage } from '@cadastre/storage/schemes';
import { textReader, valueReader } from './cells.ts';
import { filtersOf } from './filters.ts';
import { rowGroups } from './row-groups.ts';
import type { Asset } from './types.ts';

export type { Asset, AssetContract, AssetManifest, Condition, ReadOptions, Where } from './types.ts';

type Stored = Record<string, unknown>;

/** A column's text in a row. The key's values are in the file's path, not in the file. */
function textIn({ survey }: Manifest, column: Column): (row: Stored, file: FileRecord) => Value {
  const position = survey.partitionKey.indexOf(column.name);
  const text = textReader(column);
  return position < 0 ? (row) => text(row[column.name]) : (_, file) => file.partition[position] ?? null;
}

function valueIn(manifest: Manifest, column: Column): (row: Stored, file: FileRecord) => unknown {
  if (kindOf(column.type) === 'other') return (row) => row[column.name];
  const [textOf, value] = [
    textIn(manifest, column),
    valueReader(column, manifest.reader?.types[column.name] ?? 'string'),
  ];
  return (row, file) => {
    const text = textOf(row, file);
    return text === null ? null : value(text);
  };
}

async function* readRows(
  manifest: Manifest,
  folder: string,
  where: object,
  select?: readonly string[],
): AsyncGenerator<Stored> {
  const { survey } = manifest;
  const filters = filtersOf(survey.columns, where);
  const predicate = predicateOf(filters);
  const filtered = filters.map(({ column }) => requireColumn(survey.columns, column));
  const selected = select?.map((name) => requireColumn(survey.columns, name)) ?? survey.columns;
  const stored = [...new Set(namesOf([...selected, ...filtered]))].filter(
    (name) => !survey.partitionKey.includes(name),
  );
  const others = namesOf(selected.filter(({ type }) => kindOf(type) === 'other'));
  const texts = filtered.map((column) => textIn(manifest, column));
  const values = selected.map((column) => [column.name, valueIn(manifest, column)] as const);
  const withdrawal = await withdrawalOf(manifest);
  if (withdrawal) throw new Error(`${withdrawal}.`);
  const storage = await openStorage(folder);
  for (const file of await fileIndexOf(survey).matching(predicate, 'statistics')) {
    for await (const rows of rowGroups(storage, file, stored, others)) {
      // A test remembers every value that it has seen, so each row group gets a new one.
      const passes = keyTest(filtered, predicate);
      for (const row of rows) {
        if (!passes(texts.map((textOf) => textOf(row, file)))) continue;
        yield Object.fromEntries(values.map(([name, value]) => [name, value(row, file)]));
      }
    }
  }
}

/** Opens a published asset by its manifest. The `index.mjs` that `cadastre publish` writes calls this. */
export function openAsset<Row = Record<string, unknown>>(manifestFile: URL | string): Asset<Row> {
  const file = manifestFile instanceof URL ? fileURLToPath(manifestFile) : manifestFile;
  const manifest = parseStored<Manifest>('manifest', readFileSync(file, 'utf8'), file, 'Install the package again.');
  const folder = filesFolder(manifest, dirname(file));
  return {
    manifest,
    contract: manifest.contract,
    read: ({ where = {}, select } = {}) => readRows(manifest, folder, where, select?.map(String)) as never,
  };
}

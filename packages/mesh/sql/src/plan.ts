import type { Catalog } from '@cadastre/catalog/catalog';
import { type Current, currentAsset } from '@cadastre/catalog/drift/current';
import { labelOf } from '@cadastre/catalog/drift/label';
import type { Entry } from '@cadastre/catalog/entry';
import { requireTable, tableNamed } from '@cadastre/catalog/unions';
import { type Column, findColumn } from '@cadastre/contract/columns';
import type { FileRecord } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { Predicate } from '@cadastre/cost/predicate';
import { unreadFiles } from '@cadastre/cost/unread';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier } from '@cadastre/lake/query/quote';
import { unionColumns } from '@cadastre/lake/query/union';
import { wholeTable } from '@cadastre/lake/query/whole';
import { type Reads, type Reference, readsOf } from './references.ts';
import { relisted } from './relist.ts';
import { parseQuery } from './syntax.ts';

export interface PlannedAsset extends Current {
  readonly entry: Entry;
  /** The files that the engine is given. */
  readonly files: readonly FileRecord[];
  /** Holds for every row that the statement needs. */
  readonly predicate: Predicate;
}

/** A name in the statement, and the assets behind it: one, or a union's. */
export interface PlannedTable {
  readonly schema?: string;
  readonly table: string;
  readonly assets: readonly PlannedAsset[];
}

export interface QueryPlan {
  readonly sql: string;
  readonly reads: Reads;
  readonly tables: readonly PlannedTable[];
}

/** The view that gives a table its name. */
export function viewOf({ schema, table }: Pick<PlannedTable, 'schema' | 'table'>): { name: string; setUp: string[] } {
  return {
    name: [schema ?? [], table].flat().map(identifier).join('.'),
    setUp: schema ? [`CREATE SCHEMA IF NOT EXISTS ${identifier(schema)}`] : [],
  };
}

export interface PlanOptions {
  /** Plan from the entries alone, without listing storage again. */
  readonly trustCatalog?: boolean;
  /**
   * Whether the statement cannot see a column of the table with these assets. Its name then means something else there,
   * and its bounds must choose no files.
   */
  hides?(entries: readonly Entry[], column: string): boolean;
}

/** `raw.orders` is the asset `raw/orders`. */
export const nameOf = ({ schema, table }: Pick<Reference, 'schema' | 'table'>): string =>
  [schema ?? [], table].flat().join('/');

/** The places where a statement names each table. `raw.orders` and `"raw/orders"` are one asset, but two views. */
export function byView({ references }: Reads): [Reference, ...Reference[]][] {
  return [...groupBy(references, ({ schema, table }) => fold(JSON.stringify([schema, table]))).values()];
}

/** There are none for a name that is no asset's and no union's. */
function entriesFor(catalog: Catalog, name: string): readonly Entry[] {
  const isAmbiguous = catalog.named(name).length > 1;
  return (isAmbiguous ? requireTable : tableNamed)(catalog, name)?.entries ?? [];
}

/** A row is needed if any place needs it. A column that a union casts to another type compares differently, so it is left out. */
export function predicateFor(
  references: readonly Reference[],
  own: readonly Column[],
  merged: readonly Column[],
): Predicate {
  const columns = own.filter(({ name, type }) => findColumn(merged, name)?.type === type);
  return { kind: 'or', of: references.map((reference) => reference.predicate(columns)) };
}

/** An entry that the last refresh had to keep is known not to match storage, so it is never trusted. */
function isTrusted(catalog: Catalog, entry: Entry, { trustCatalog }: PlanOptions): boolean {
  return Boolean(trustCatalog) && entry.error === undefined && !catalog.isOutdated(entry);
}

async function assetFor(
  catalog: Catalog,
  engine: Engine,
  entry: Entry,
  predicate: Predicate,
  options: PlanOptions,
): Promise<Current> {
  // The full check gives the reason why a table is refused.
  const trusted = isTrusted(catalog, entry, options) && (await catalog.tableOf(entry).catch(() => undefined));
  if (trusted) return { storage: trusted.storage, survey: catalog.surveyOf(entry) };
  // A file that stands in the way may have gone from a folder that a partial listing would not enter.
  const mayBeRefused = entry.refused || unreadFiles(catalog.surveyOf(entry), predicate).length > 0;
  return mayBeRefused ? currentAsset(catalog, entry, engine) : relisted(catalog, entry, predicate, engine);
}

async function planAssets(
  catalog: Catalog,
  engine: Engine,
  entries: readonly Entry[],
  references: readonly Reference[],
  options: PlanOptions,
): Promise<PlannedAsset[]> {
  const visible = (columns: Column[]): Column[] => columns.filter(({ name }) => !options.hides?.(entries, name));
  // A predicate is prepared once for pruning, so the same columns get the same one.
  const predicates = new Map<string, Predicate>();
  const predicateOn = (own: readonly Column[], merged: readonly Column[]): Predicate => {
    const id = JSON.stringify([own, merged], ['name', 'type']);
    const predicate = predicates.get(id) ?? predicateFor(references, own, merged);
    predicates.set(id, predicate);
    return predicate;
  };
  const catalogued = visible(unionColumns(entries));
  const assets: (Current & { entry: Entry })[] = [];
  for (const entry of entries) {
    const predicate = predicateOn(entry.columns, catalogued);
    const current = await assetFor(catalog, engine, entry, predicate, options);
    assets.push({ ...current, entry, label: labelOf(catalog, entry) });
  }
  const merged = visible(unionColumns(assets.map(({ survey }) => survey)));
  return Promise.all(
    assets.map(async (asset) => {
      const predicate = predicateOn(asset.survey.columns, merged);
      const whole = wholeTable(engine, asset, predicate);
      return { ...whole, predicate, files: await fileIndexOf(asset.survey).matching(predicate, 'statistics') };
    }),
  );
}

/** The engine starts on another thread, which is time enough to load the surveys that the statement is likely to need. */
function preloadSurveys(catalog: Catalog, sql: string): void {
  const words = new Set([...fold(sql).matchAll(/\b(?:from|join)\s+"?(\w+)/g)].map(([, name]) => name));
  try {
    for (const entry of catalog.entries) if (words.has(entry.name)) catalog.surveyOf(entry);
  } catch {
    // If the survey is really needed, loading it fails again then.
  }
}

/** Works out which files a query needs, before the engine opens any. */
export async function planQuery(
  catalog: Catalog,
  engine: Engine,
  sql: string,
  options: PlanOptions,
): Promise<QueryPlan> {
  const parsing = parseQuery(engine, sql);
  preloadSurveys(catalog, sql);
  const reads = await readsOf(engine, await parsing);
  const tables: PlannedTable[] = [];
  for (const references of byView(reads)) {
    const [first] = references;
    const entries = entriesFor(catalog, nameOf(first));
    // Any other name is the statement's own, or the engine's, or a mistake that the engine will point at.
    if (entries.length === 0) continue;
    const assets = await planAssets(catalog, engine, entries, references, options);
    tables.push({ schema: first.schema, table: first.table, assets });
  }
  return { sql, reads, tables };
}

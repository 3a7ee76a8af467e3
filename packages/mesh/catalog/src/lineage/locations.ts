import { realpathSync } from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';
import { memoized } from '@cadastre/core/collections';
import { templateOfKey } from '@cadastre/lake/tables/hive/template';
import { isInSeries, isSeries } from '@cadastre/lake/tables/series';
import { comparableUrl, isLocal, parentOf } from '@cadastre/storage/schemes';
import { isWithin, splitPath, withSlashes } from '@cadastre/system/paths';
import type { Catalog } from '../catalog.ts';
import type { Contracts } from '../contracts/contracts.ts';
import { referenceLocation } from '../contracts/reference-tables.ts';
import { type Entry, placeOf } from '../entry.ts';
import { isPartitionFolder, isPath } from './events/dataset-name.ts';

/** The folder or file of a table. One that several series of files share has no table. */
export interface Place {
  readonly root: string;
  readonly table?: string;
  readonly entry?: Entry;
}

/** Also by the path that its symbolic links lead to, which a job may have been given. */
function spellingsOf(location: string): string[] {
  if (!isLocal(location)) return [comparableUrl(location)];
  try {
    return [...new Set([location, withSlashes(realpathSync.native(location))])];
  } catch {
    return [location];
  }
}

/** A product's files may be in a store, and jobs may still use the place from which `repartition` moved a table. */
function formerPlaces({ workspace, lakes }: Catalog, { origin }: Entry): string[] {
  if (origin.kind === 'package') return [workspace.absolute(placeOf(origin)), ...(origin.store ? [origin.store] : [])];
  const replaced = origin.path === '' ? lakes.find(({ path }) => path === origin.source)?.replaces : undefined;
  return (replaced ?? []).map(({ path }) => workspace.absolute(path));
}

/** Finds the table that a path or URL lies in, as the catalog is now. */
export class Locations {
  private readonly catalog: Catalog;
  private readonly places = new Map<string, Place>();
  /** By the folder that they share. */
  private readonly series = new Map<string, Entry[]>();

  constructor({ catalog, tables }: Contracts) {
    this.catalog = catalog;
    const add = (location: string, table: string, entry?: Entry): void => {
      for (const root of spellingsOf(location))
        if (!this.places.has(root)) this.places.set(root, { root, table, entry });
    };
    for (const { name, entry, declaration } of tables) {
      const location = entry ? catalog.locationOf(entry) : declaration && referenceLocation(declaration);
      if (location === undefined) continue;
      add(location, name, entry);
      if (!entry || !isSeries(location)) continue;
      for (const folder of spellingsOf(splitPath(location).folder))
        this.series.set(folder, [...(this.series.get(folder) ?? []), entry]);
    }
    // The highest major version comes first, since it has the product's own name.
    for (const entry of catalog.entries)
      for (const other of formerPlaces(catalog, entry)) add(other, entry.name, entry);
  }

  /** The nearest place at or above a dataset. Some producers give paths as they are spelled in a URL. */
  readonly find = memoized((dataset: string): Place | undefined => {
    if (!isPath(dataset)) return undefined;
    const location = isLocal(dataset) ? this.catalog.workspace.absolute(dataset) : dataset;
    const [plain, decoded] = [this.above(location), location.includes('%') && this.above(percentDecoded(location))];
    return decoded && decoded.root.length > (plain?.root.length ?? 0) ? decoded : plain;
  });

  private readonly holdsOneTable = memoized((folder: string): boolean => {
    const within = [...this.places.values()].filter(({ root }) => isWithin(root, folder));
    return new Set(within.map(({ table }) => table)).size <= 1;
  });

  private above(location: string): Place | undefined {
    for (let root: string | undefined = location; root !== undefined; root = parentOf(root)?.folder) {
      const place = this.inSeries(root, location.slice(root.length + 1)) ?? this.places.get(root);
      if (place) return place;
    }
    return undefined;
  }

  private inSeries(folder: string, path: string): Place | undefined {
    const all = (this.series.get(folder) ?? []).map((entry) => ({
      entry,
      name: splitPath(this.catalog.locationOf(entry)).name,
      template: templateOfKey(this.catalog.optionsOf(entry), entry.partitionKey),
    }));
    const isFile = splitPath(path).name.includes('.');
    const isPartition = path === '' || isPartitionFolder(path.split('/')[0] ?? '') || all.some((one) => one.template);
    const own =
      all.find(({ name, template }) => isFile && isInSeries(path, name, template)) ??
      (all.length === 1 && isPartition && this.holdsOneTable(folder) ? all[0] : undefined);
    if (own) return { root: `${folder}/${own.name}`, table: own.entry.name, entry: own.entry };
    return all.length > 0 && isPartition ? (this.places.get(folder) ?? { root: folder }) : undefined;
  }
}

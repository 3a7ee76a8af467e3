import { dbtOriginOf } from '@cadastre/contract/dbt/origin';
import { groupBy, memoized, once } from '@cadastre/core/collections';
import { compareText, fold } from '@cadastre/core/text';
import { isLocal } from '@cadastre/storage/schemes';
import type { Contracts } from '../contracts/contracts.ts';
import { datasetName, isPath, shortNames, withoutPartitions } from './events/dataset-name.ts';
import type { Reported } from './events/store.ts';
import { DirectedGraph } from './graph.ts';
import { Locations } from './locations.ts';

/** Says which table each dataset of the events is: by its location, then by its symlinks, then by an entity's name. */
export class Datasets {
  private readonly locations = once(() => new Locations(this.contracts));
  /** By `ownName`. */
  private readonly tableByName = new Map<string, string>();
  /** The tables of the catalog and of contracts that were found by their locations. */
  private readonly located = new Set<string>();
  private readonly byShortName: ReadonlyMap<string, readonly { readonly own: string }[]>;

  constructor(
    private readonly contracts: Contracts,
    reported: readonly Reported[],
  ) {
    const flows = reported.flatMap((one) => one.flows);
    const datasets = [
      ...reported.flatMap(({ dataset }) => dataset ?? []),
      ...flows.flatMap(({ inputs, outputs, symlinks }) => [...inputs, ...outputs, ...symlinks.flat()]),
    ];
    const names = [...new Set(datasets.map(this.ownName))];
    this.joinSymlinks(
      names,
      flows.flatMap(({ symlinks }) => symlinks.map((same) => same.map(this.ownName))),
    );
    const spellings = names
      .filter((own) => !this.located.has(own))
      .flatMap((own) => [own, ...shortNames(own)].map((short) => ({ own, short })));
    this.byShortName = groupBy(spellings, ({ short }) => fold(short));
    this.joinEntities();
  }

  get tables(): string[] {
    return [...this.tableByName.values()];
  }

  tableOf(dataset: string): string {
    const own = this.ownName(dataset);
    return this.tableByName.get(own) ?? own;
  }

  /** The tables that a location, a dataset's name or the end of one may stand for. */
  tablesNamed(name: string): string[] {
    const isLocation = isPath(name) || !isLocal(name);
    const location = isLocation ? this.locate(datasetName({ namespace: 'file', name })) : undefined;
    if (location?.isKnown) return [location.name];
    const found = this.byShortName.get(fold(location?.name ?? name)) ?? [];
    return [...new Set(found.map(({ own }) => this.tableByName.get(own) ?? own))];
  }

  private readonly ownName = memoized((dataset: string): string => {
    const { name, isKnown } = this.locate(dataset);
    if (isKnown) this.located.add(name);
    return name;
  });

  /** A path inside the workspace is shown from there, since a published site should not say where that lies. */
  private locate(dataset: string): { name: string; isKnown: boolean } {
    const place = this.locations().find(dataset);
    if (place?.table !== undefined) return { name: place.table, isKnown: true };
    const path = place?.root ?? dataset;
    const relative = isLocal(path) ? this.contracts.catalog.workspace.relative(path) : path;
    return { name: withoutPartitions(relative === path ? path : `./${relative}`), isKnown: false };
  }

  /** Two known tables are never joined. A table that is not known goes by its name in a database, if it has one. */
  private joinSymlinks(names: readonly string[], symlinks: readonly string[][]): void {
    const graph = new DirectedGraph(
      symlinks.flatMap(([from = '', ...others]) =>
        others.flatMap((to) => [
          { from, to },
          { from: to, to: from },
        ]),
      ),
    );
    const spread = (starts: readonly string[]): void => {
      for (const name of starts) this.tableByName.set(name, name);
      for (const { name, through } of graph.downstream(starts))
        this.tableByName.set(name, this.tableByName.get(through) ?? through);
    };
    spread([...this.located].sort(compareText));
    for (const name of names.toSorted((a, b) => Number(isPath(a)) - Number(isPath(b)) || compareText(a, b)))
      if (!this.tableByName.has(name)) spread([name]);
  }

  /** An entity may say what its table is called in a warehouse. If not, and it names no files, its own name is tried. */
  private joinEntities(): void {
    const entities = new Map<string, string>();
    for (const { name, entry, contract } of this.contracts.tables) {
      const sources = contract?.sources;
      const dbt = dbtOriginOf(sources);
      const hasFiles = entry ?? sources?.file ?? sources?.lakehouse;
      const called = dbt || hasFiles ? dbt?.relation : name;
      const [table, other] = called === undefined ? [] : this.tablesNamed(called);
      if (table && !other && !this.located.has(table) && !entities.has(table)) entities.set(table, name);
    }
    for (const [own, table] of this.tableByName) this.tableByName.set(own, entities.get(table) ?? table);
  }
}

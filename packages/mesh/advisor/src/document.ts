import { dirname, resolve } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import { unknownAsset } from '@cadastre/catalog/names';
import { openCatalog } from '@cadastre/catalog/open';
import { type Column, findColumn, unknownColumn } from '@cadastre/contract/columns';
import type { Where } from '@cadastre/contract/question';
import type { Path, Problem } from '@cadastre/core/problems';
import { YamlSource } from '@cadastre/core/yaml';
import { filterOf, typedFilter } from '@cadastre/cost/filter';
import { type KeyColumn, keyColumnNamed } from '@cadastre/cost/key';
import type { Filter } from '@cadastre/cost/predicate';
import { readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import { CONFIG_FILE, Workspace } from '@cadastre/workspace/workspace';
import { type Scenario, scenarioSchema } from './schema.ts';

/** A scenario file being matched with real columns and assets. Mistakes are gathered, to be reported all at once. */
export class ScenarioDocument {
  readonly scenario: Scenario;
  readonly folder: string;
  /** The workspace that the file is in, or else the one given. */
  readonly workspace: Workspace | undefined;
  readonly warnings = new Set<string>();
  private readonly source: YamlSource;
  private readonly problems: Problem[] = [];
  private opened?: Catalog;

  static async open(file: string, fallback?: Workspace): Promise<ScenarioDocument> {
    const document = new ScenarioDocument(file, fallback);
    document.opened = document.workspace && (await openCatalog(document.workspace));
    return document;
  }

  private constructor(file: string, fallback?: Workspace) {
    const path = resolve(file);
    this.source = new YamlSource(shortPath(path), readText(path));
    this.scenario = this.source.parse(scenarioSchema);
    this.folder = dirname(path);
    this.workspace = Workspace.find(this.folder) ?? fallback;
  }

  report(path: Path, message: string): void {
    this.problems.push({ path, message });
  }

  /** Throws the mistakes gathered so far, if there are any. */
  stopOnProblems(): void {
    if (this.problems.length > 0) throw this.source.error(this.problems);
  }

  /** The catalog, which the part of the scenario at `path` needs. */
  catalog(path: Path): Catalog {
    if (!this.opened) {
      throw this.source.error([
        { path, message: `Assets need a workspace, and there is no ${CONFIG_FILE} here or above.` },
      ]);
    }
    return this.opened;
  }

  asset(name: string, path: Path): Entry | undefined {
    const catalog = this.catalog(path);
    const found = catalog.named(name);
    if (found.length !== 1) this.report(path, unknownAsset(name, found, catalog.names));
    return found.length === 1 ? found[0] : undefined;
  }

  assets(names: readonly string[], path: Path): Entry[] {
    return this.eachOnce(names, path, (name, place) => this.asset(name, place));
  }

  column(columns: readonly Column[], name: string, path: Path): Column | undefined {
    const column = findColumn(columns, name);
    if (!column) this.report(path, unknownColumn(columns, name));
    return column;
  }

  columns(columns: readonly Column[], names: readonly string[], path: Path): Column[] {
    return this.eachOnce(names, path, (name, place) => this.column(columns, name, place));
  }

  /** A partition key, whose columns may be derived. */
  key(columns: readonly Column[], names: readonly string[], path: Path): KeyColumn[] {
    return this.eachOnce(names, path, (name, place) => {
      const column = keyColumnNamed(columns, name);
      if (!('problem' in column)) return column;
      this.report(place, column.problem);
      return undefined;
    });
  }

  /** The filters at a path, with their values as they were typed and then in each column's type. */
  filters(columns: readonly Column[], where: Where, path: Path): Filter[] {
    return Object.entries(where).flatMap(([name, condition]) => {
      const filter = filterOf(
        name,
        condition,
        (value, ...below) => this.source.written([...path, name, ...below]) ?? String(value),
      );
      const column = this.column(columns, name, [...path, name]);
      const typed = column && typedFilter(filter, column);
      if (typed && 'problem' in typed) this.report([...path, name], typed.problem);
      return typed && !('problem' in typed) ? typed : [];
    });
  }

  private eachOnce<T extends { readonly name: string }>(
    names: readonly string[],
    path: Path,
    resolve: (name: string, place: Path) => T | undefined,
  ): T[] {
    const found: T[] = [];
    for (const [i, name] of names.entries()) {
      const item = resolve(name, [...path, i]);
      if (found.some((other) => other.name === item?.name))
        this.report([...path, i], `${name} is listed twice. Remove one.`);
      else if (item !== undefined) found.push(item);
    }
    return found;
  }
}

import { dirname } from 'node:path';
import { manifestFileOf } from '@cadastre/catalog/contracts/contracts';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { valueSources } from '@cadastre/catalog/lineage/value-sources';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { readableManifest } from '@cadastre/catalog/products/live';
import type { Column } from '@cadastre/contract/columns';
import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER } from '@cadastre/contract/package-layout';
import { groupBy, sum } from '@cadastre/core/collections';
import { CadastreError } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import { withBoundedEngine } from '@cadastre/lake/query/bounded';
import { quotedIn } from '@cadastre/lake/query/demand';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { holdsValue } from '@cadastre/lake/query/holds-value';
import { pathLiteral } from '@cadastre/lake/query/quote';
import { unionRelation } from '@cadastre/lake/query/union';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { withdrawalOf } from '@cadastre/lake/tables/product/withdrawal';
import { withLease } from '@cadastre/storage/cache/lease';
import { openStorage } from '@cadastre/storage/schemes';
import { joinPath, withSlashes } from '@cadastre/system/paths';
import { inSteps } from '@cadastre/system/progress';
import { OLD_VERSION_FOLDER } from './package-files.ts';
import { described } from './rows/source.ts';
import { DataFolder, OWN_NAME } from './versions/data-folder.ts';
import { partsOf, refuseLost, tableOf } from './versions/parts.ts';

/** Rows of one asset that hold a value. */
export interface Holding {
  readonly asset: string;
  readonly owner: string | null;
  /** Its number in the product's history, where that can be read. */
  readonly version: number | null;
  /** The versions of the package that have it. */
  readonly releases: readonly string[];
  /** The asset's queries read it now. */
  readonly current: boolean;
  /** For files that belong to no kept version: where they are. */
  readonly folder?: string;
  readonly rows: number;
}

export interface Located {
  readonly holdings: readonly Holding[];
  /** How many assets have a column that could hold it. */
  readonly searched: number;
  readonly unchecked: readonly { readonly asset: string; readonly reason: string }[];
}

/** A search of one asset. Files that versions share are read once. */
class Search {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly value: string,
    private readonly isWanted: (column: string, manifest?: Manifest) => boolean,
  ) {}

  conditionOn(columns: readonly Column[], manifest?: Manifest): string {
    return columns
      .flatMap((column) => (this.isWanted(column.name, manifest) ? holdsValue(column, this.value) : []))
      .join(' OR ');
  }

  async rowsIn(table: Surveyed): Promise<number> {
    const condition = this.conditionOn(table.survey.columns);
    return condition ? this.count(await unionRelation(this.engine, [table], quotedIn(condition)), condition) : 0;
  }

  async rowsOf(manifest: Manifest, data: DataFolder): Promise<number> {
    const condition = this.conditionOn(manifest.survey.columns, manifest);
    const idOf = (path: string): string => `${condition} ${manifest.location}/${path}`;
    const files = condition ? manifest.survey.files.filter(({ path }) => !this.counts.has(idOf(path))) : [];
    const parts = files.length ? await partsOf({ ...manifest.survey, files }, await data.storageOf(manifest)) : [];
    refuseLost(manifest.name, parts, 'What they held cannot be told.');
    for (const part of parts) {
      const rows = await unionRelation(
        this.engine,
        [{ ...tableOf(manifest, [part]), files: [part.record] }],
        quotedIn(condition),
      );
      this.counts.set(idOf(part.record.path), await this.count(rows, condition));
    }
    return sum(manifest.survey.files, ({ path }) => this.counts.get(idOf(path)) ?? 0);
  }

  /** Of files that no manifest describes. */
  async rowsInFiles(paths: readonly string[]): Promise<number> {
    let rows = 0;
    for (const path of paths) {
      const from = `FROM read_parquet(${pathLiteral(path)}, hive_partitioning = false)`;
      const { columns } = await described(this.engine, from);
      rows += await this.count(from, this.conditionOn(columns) || 'false');
    }
    return rows;
  }

  private async count(relation: string, condition: string): Promise<number> {
    const [[rows] = []] = await this.engine.texts(`SELECT count(*) FROM (${relation}) WHERE ${condition}`);
    return Number(rows);
  }
}

type Found = Omit<Holding, 'asset' | 'owner'>;

/** Every kept version, and whatever a run that was cut short, or release 0.1, left beside them. */
async function inProduct(search: Search, root: string, live: Manifest, release: string | undefined): Promise<Found[]> {
  const data = await DataFolder.open(root);
  const [found, known] = [[] as Found[], new Set<string>()];
  const add = async (
    manifest: Manifest,
    version: number | null,
    releases: readonly string[],
    current: boolean,
  ): Promise<void> => {
    for (const { path } of manifest.survey.files) known.add(joinPath(manifest.location, path));
    found.push({ version, releases, current, rows: await search.rowsOf(manifest, data) });
  };
  const versions = data.history?.versions ?? [];
  const same = versions.filter(({ fingerprint }) => fingerprint === live.fingerprint);
  const own = same.find(({ number }) => number === data.history?.current) ?? same.at(-1);
  for (const version of versions.toReversed())
    await add(await data.manifestOf(version), version.number, version.releases, version === own);
  if (!own && !(await withdrawalOf(live))) await add(live, null, release ? [release] : [], true);
  const storage = await openStorage(root);
  const isProducts = ({ path }: { path: string }): boolean =>
    path.startsWith(`${DATA_FOLDER}/`) ? OWN_NAME.test(path) : OLD_VERSION_FOLDER.test(path.split('/')[0] ?? '');
  const others = (await storage.list()).files.filter(
    (file) => file.path.endsWith('.parquet') && isProducts(file) && !known.has(file.path),
  );
  for (const [folder, files] of groupBy(others, ({ path }) => path.split('/')[0] ?? ''))
    found.push({
      version: null,
      releases: [],
      current: false,
      folder: joinPath(root, folder),
      rows: await withLease(async (lease) => search.rowsInFiles(await storage.localPaths(files, lease))),
    });
  return found;
}

/**
 * Finds the assets and kept versions that hold a value in a personal column. With `column`, it looks only in the columns of
 * that name and in those that are made from one, personal or not.
 */
export function locate(policy: PrivacyPolicy, value: string, column?: string): Promise<Located> {
  const { catalog } = policy.contracts;
  const descends = (entry: Entry, name: string, depth = 0): boolean =>
    (column === undefined ? policy.asset(entry).isPersonal(name) : sameName(name, column)) ||
    (depth < catalog.entries.length &&
      valueSources(catalog, entry, name).some((source) => descends(source.entry, source.column, depth + 1)));
  return withBoundedEngine(async (engine) => {
    const [holdings, unchecked] = [[] as Holding[], [] as Located['unchecked'][number][]];
    let searched = 0;
    for await (const entry of inSteps(catalog.entries, ({ name }) => `Searching ${name}`)) {
      const { name: asset, owner } = entry;
      // An earlier version may have had a personal column that has gone since.
      const wasPersonal = (name: string, manifest?: Manifest): boolean =>
        column === undefined &&
        (manifest?.contract.fields.some((field) => field.is_pii && sameName(field.name, name)) ?? false);
      const search = new Search(
        engine,
        value,
        (name, manifest) => descends(entry, name) || wasPersonal(name, manifest),
      );
      const live = readableManifest(catalog.workspace, entry);
      const isCandidate = search.conditionOn(entry.columns) !== '';
      if (!live && !isCandidate && !entry.refused) continue;
      searched += Number(isCandidate);
      try {
        const root = live && (live.store ?? withSlashes(dirname(manifestFileOf(catalog, entry))));
        const found: Found[] =
          live && root
            ? await inProduct(search, root, live, entry.package?.version)
            : [
                {
                  version: null,
                  releases: [],
                  current: true,
                  rows: await search.rowsIn(await wholeAsset(catalog, entry, engine)),
                },
              ];
        holdings.push(...found.filter(({ rows }) => rows > 0).map((one) => ({ asset, owner, ...one })));
      } catch (error) {
        // The engine's own words may quote the value.
        const reason =
          error instanceof CadastreError ? error.message : engineFailure(error).message.replace(/:.*/s, '');
        unchecked.push(policy.reason({ asset, reason }));
      }
    }
    return { holdings, searched, unchecked };
  });
}

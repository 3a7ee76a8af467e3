import type { Catalog } from '@cadastre/catalog/catalog';
import { type Current, currentAsset } from '@cadastre/catalog/drift/current';
import { columnDescription, type Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { AssetOrUnion } from '@cadastre/catalog/unions';
import { at, memoized, sum } from '@cadastre/core/collections';
import { InputError, PartialTableError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { withEngine } from '@cadastre/lake/query/engine';
import { mergedColumns } from '@cadastre/lake/query/union';
import { wholeTable } from '@cadastre/lake/query/whole';
import { digestOf } from '@cadastre/lake/tables/digest';
import { listTable } from '@cadastre/lake/tables/listing';
import { Semaphore } from '@cadastre/system/semaphore';
import pMap from 'p-map';
import { type Footers, type KeptVersions, keptVersions, memberOf, versionOf } from './members.ts';
import { KEPT_MS, MetadataFolder } from './metadata-folder.ts';
import { named, refuseByEntries } from './names.ts';
import { passedThrough } from './pass-through.ts';
import { planTable } from './plan.ts';
import { type MisreadKey, metadataFor, misreadKeysOf } from './pyiceberg.ts';
import { asCause, InexpressibleError } from './refusal.ts';
import type { TableSource } from './source.ts';
import { storeTable, type TableMetadata } from './table-metadata.ts';

/** A server that shares the folder may have retired these files, so they are claimed again long before they could go. */
const REUSED_MS = KEPT_MS / 24;

export interface LoadedTable {
  readonly metadata: object;
  /** Of the file that holds the metadata. */
  readonly location?: string;
}

interface Derived {
  readonly metadata: TableMetadata;
  readonly location: string;
  readonly misread: readonly MisreadKey[];
  readonly folder: MetadataFolder;
  /** What it was derived from, besides its assets' listings, which `digests` stand for. */
  readonly inputs: string;
  readonly digests: string;
  readonly madeAt: number;
  /** Until when storage is not listed again. */
  trustedUntil: number;
  readonly files: number;
}

/** Listing a large table for each of many queries would hold them all up. One of fewer than 1,000 files is always listed. */
const trustedUntil = (files: number): number => Date.now() + Math.floor(files / 1000) * 1000;

const personalIn = ({ entries }: AssetOrUnion, policy: PrivacyPolicy): string[] =>
  [...new Set(entries.flatMap((entry) => policy.asset(entry).marks.personal.map(fold)))].sort();

async function stillHolds(known: Derived, { entries }: AssetOrUnion, catalog: Catalog): Promise<boolean> {
  if (Date.now() - known.madeAt > REUSED_MS || !(await known.folder.isIntact())) return false;
  if (Date.now() < known.trustedUntil) return true;
  const listed = async (entry: Entry): Promise<string> => {
    const location = await catalog.tableOf(entry);
    return digestOf(await listTable(location), location);
  };
  // Whatever keeps a table from being listed is met again by its survey, and explained there.
  const digests = await pMap(entries, listed, { concurrency: 4 }).catch(() => []);
  known.trustedUntil = trustedUntil(known.files);
  return digests.join() === known.digests;
}

/** A workspace's assets and unions as Iceberg tables. Their metadata is kept below `root`. */
export class IcebergTables {
  /** There is a new policy whenever the catalog or a contract changes. */
  private readonly derived = new WeakMap<PrivacyPolicy, Map<string, Derived>>();
  /** One request at a time looks at a table, so that those behind it find its metadata made. */
  private readonly turnAt = memoized((_table: string) => new Semaphore(1));
  private readonly footers = memoized((_asset: string): Footers => new Map());

  constructor(private readonly root: string) {}

  /** The table as storage has it. Throws `InexpressibleError` or `WithheldError` if it cannot be served to this client. */
  async load(table: AssetOrUnion, policy: PrivacyPolicy, userAgent = ''): Promise<LoadedTable> {
    try {
      const own = table.asset && (await passedThrough(table.asset, policy));
      if (own) return own;
      const { metadata, location, misread } = await this.turnAt(table.name).during(() =>
        this.current(table, policy).catch((error) => this.retire(table, policy, error)),
      );
      return { metadata: metadataFor(userAgent, metadata, misread), location };
    } catch (error) {
      throw named(table.name, error);
    }
  }

  /** What was written before a table was refused may have the values of a column that has since been marked. */
  private async retire(table: AssetOrUnion, policy: PrivacyPolicy, error: unknown): Promise<never> {
    if (error instanceof InputError || error instanceof PartialTableError)
      await (await MetadataFolder.open(this.root, table.name)).sweep(personalIn(table, policy));
    throw error;
  }

  private async current(table: AssetOrUnion, policy: PrivacyPolicy): Promise<Derived> {
    refuseByEntries(table, policy);
    const { catalog } = policy.contracts;
    const kept = table.asset && (await keptVersions(catalog, table.asset));
    const inputs = JSON.stringify([table.entries.map(({ name }) => name), kept]);
    const all = this.derived.get(policy) ?? new Map<string, Derived>();
    this.derived.set(policy, all);
    const known = all.get(table.name);
    if (known?.inputs === inputs && (await stillHolds(known, table, catalog))) return known;
    all.delete(table.name);

    const assets = await withEngine(async (engine) =>
      pMap(table.entries, async (entry) => wholeTable(engine, await currentAsset(catalog, entry, engine)), {
        concurrency: 1,
      }),
    );
    const plan = planTable(await this.sourceOf(table, assets, policy, kept));
    const folder = await MetadataFolder.open(this.root, table.name);
    const stored = await storeTable(plan, folder);
    await folder.sweep(personalIn(table, policy));
    const files = sum(assets, ({ survey }) => fileIndexOf(survey).count);
    const derived = {
      ...stored,
      ...{ misread: misreadKeysOf(plan), folder, inputs, files },
      ...{ digests: assets.map(({ digest }) => digest).join(), madeAt: Date.now(), trustedUntil: trustedUntil(files) },
    };
    all.set(table.name, derived);
    return derived;
  }

  private async sourceOf(
    { name, entries, asset }: AssetOrUnion,
    assets: readonly Current[],
    policy: PrivacyPolicy,
    kept: KeptVersions | undefined,
  ): Promise<TableSource> {
    const columns = mergedColumns(assets.map(({ survey }) => survey));
    const { refusal } = columns.find((column) => column.refusal) ?? {};
    if (refusal) throw new InexpressibleError(asCause(refusal));
    const members = await pMap(entries, (entry, i) => memberOf(at(assets, i), this.footers(entry.name)), {
      concurrency: 1,
    });
    return {
      name,
      description: asset?.description,
      current: { columns, members, version: kept && versionOf(kept.current) },
      others: kept ? await pMap(kept.others, kept.stateOf, { concurrency: 4 }) : [],
      withholds: (column: string) => entries.some((entry) => policy.asset(entry).withholds(column)),
      describe: (column: string) => entries.map((entry) => columnDescription(entry, column)).find(Boolean),
    };
  }
}

import type { Catalog } from '@cadastre/catalog/catalog';
import type { Contracts, KnownTable } from '@cadastre/catalog/contracts/contracts';
import type { Entry } from '@cadastre/catalog/entry';
import { type Lineage, lineageOf } from '@cadastre/catalog/lineage/lineage';
import type { LineageNode } from '@cadastre/catalog/lineage/nodes';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { TablePrivacy } from '@cadastre/catalog/privacy/table';
import { changedInputs } from '@cadastre/catalog/products/behind';
import type { Standing } from '@cadastre/catalog/state/verifications';
import { SEVERITIES } from '@cadastre/contract/contract';
import type { Survey } from '@cadastre/contract/survey';
import { groupBy, memoized, once } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { stillApplies } from '@cadastre/quality/checks/model';
import { type PastResult, pastResults } from '@cadastre/quality/history/read';
import { assetOf } from './assets.ts';
import { checkOf, freshnessOf, historyOf } from './checks.ts';
import { glossaryOf } from './glossary.ts';
import { graphOf } from './graph.ts';
import { attentionIn, overviewOf } from './overview.ts';
import type { Asset, Attention, GlossaryColumn, Overview } from './schemas/assets.ts';
import type { Check, CheckHistory, Freshness } from './schemas/checks.ts';
import type { Graph, GraphKind } from './schemas/graph.ts';
import { shareOfSla, worstFirst } from './select.ts';

/** A table with its last checks and what may be shown of it. */
export interface SnapshotTable extends KnownTable {
  /** Of its last run. */
  readonly checks?: readonly [Check, ...Check[]];
  readonly privacy: TablePrivacy;
}

/** The catalog, its contracts and its last checks at one moment. What it gives has passed the privacy policy. */
export class Snapshot {
  readonly catalog: Catalog;
  readonly contracts: Contracts;
  readonly tables: readonly SnapshotTable[];
  readonly tablesByName: ReadonlyMap<string, SnapshotTable>;
  /** In name order. */
  readonly assets: readonly Asset[];
  readonly assetsByName: ReadonlyMap<string, Asset>;
  private readonly graphs = new WeakMap<Lineage, (kind: GraphKind) => Graph>();

  constructor(
    readonly policy: PrivacyPolicy,
    standingOf: (entry: Entry) => Standing,
    latest: readonly PastResult[],
  ) {
    this.contracts = policy.contracts;
    this.catalog = this.contracts.catalog;
    const results = groupBy(latest, ({ entity }) => fold(entity));
    this.tables = this.contracts.tables.map((table) => {
      const { entry, contract } = table;
      const privacy = policy.table(table);
      const own = results.get(fold(contract?.entity ?? table.name))?.filter(({ kind }) => stillApplies(kind, contract));
      const checks = own?.length ? own.map((one) => checkOf(one, entry, policy)) : undefined;
      return { ...table, privacy, checks: checks as SnapshotTable['checks'] };
    });
    // Assets come first, and keep their names.
    this.tablesByName = new Map(this.tables.toReversed().map((table) => [table.name, table]));
    const behindOf = changedInputs(this.catalog);
    this.assets = this.catalog.entries.map((entry) =>
      assetOf(entry, { ...this.tableOf(entry), standing: standingOf(entry), behind: behindOf(entry) }),
    );
    this.assetsByName = new Map(this.assets.map((asset) => [asset.name, asset]));
  }

  /** With the events that have come until now. They are too frequent to make a new snapshot for each. */
  lineage(): Promise<Lineage> {
    return lineageOf(this.contracts);
  }

  async graph(kind: GraphKind): Promise<Graph> {
    const lineage = await this.lineage();
    const graphs = this.graphs.get(lineage) ?? memoized((one: GraphKind) => graphOf(lineage, one, this.isTroubled));
    this.graphs.set(lineage, graphs);
    return graphs(kind);
  }

  /** A table that needs attention, or a job whose last run failed. */
  readonly isTroubled = ({ name, job }: LineageNode): boolean =>
    job ? job.lastRun?.state === 'FAIL' : this.troubled().has(name);

  readonly attention = once((): Attention[] => attentionIn(this));

  private readonly troubled = once((): ReadonlySet<string> => new Set(this.attention().map(({ name }) => name)));

  readonly columns = once((): GlossaryColumn[] => glossaryOf(this.tables));

  readonly checks = once((): Check[] => this.tables.flatMap(({ checks = [] }) => checks).sort(worstFirst));

  /** By severity, and within that the late ones first. */
  readonly freshness = once((): Freshness[] =>
    this.tables
      .flatMap(
        ({ entry, contract, checks = [] }) => (contract && freshnessOf(contract, entry?.name ?? null, checks)) ?? [],
      )
      .sort(
        (a, b) =>
          SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
          worstFirst(a, b) ||
          shareOfSla(b) - shareOfSla(a),
      ),
  );

  readonly overview = once((): Overview => overviewOf(this));

  assetOf({ name }: Entry): Asset {
    return this.assetsByName.get(name) as Asset;
  }

  privacyOf(entry: Entry): TablePrivacy {
    return this.tableOf(entry).privacy;
  }

  surveyOf(entry: Entry): Survey {
    return this.privacyOf(entry).survey(this.catalog.surveyOf(entry));
  }

  /** The last runs of a table's checks. */
  async history({ name, entry, contract, checks }: SnapshotTable, runs?: number): Promise<CheckHistory> {
    const results = checks ? await pastResults(this.catalog.workspace, { entity: contract?.entity ?? name, runs }) : [];
    return historyOf(
      results.filter(({ kind }) => stillApplies(kind, contract)).map((result) => checkOf(result, entry, this.policy)),
      contract,
    );
  }

  tableOf({ name }: Entry): SnapshotTable {
    return this.tablesByName.get(name) as SnapshotTable;
  }
}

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
import { groupBy, memoized, once, sum } from '@cadastre/core/collections';
import { compareText, fold } from '@cadastre/core/text';
import { stillApplies } from '@cadastre/quality/checks/model';
import { type PastResult, pastResults } from '@cadastre/quality/history/read';
import { assetOf } from './assets.ts';
import { checkOf, freshnessOf, historyOf } from './checks.ts';
import { glossaryOf } from './glossary.ts';
import { graphOf } from './graph.ts';
import { type Asset, concern, type GlossaryColumn, type Overview } from './schemas/assets.ts';
import type { Check, CheckHistory, Freshness } from './schemas/checks.ts';
import type { Graph, GraphKind } from './schemas/graph.ts';
import { worstFirst } from './select.ts';

/** A table with its last checks and what may be shown of it. */
export interface SnapshotTable extends KnownTable {
  /** Of its last run. */
  readonly checks?: readonly [Check, ...Check[]];
  readonly privacy: TablePrivacy;
}

const MOST = { problems: 50, columns: 1_000 };

/** The catalog, its contracts and its last checks at one moment. What it gives has passed the privacy policy. */
export class Snapshot {
  readonly catalog: Catalog;
  readonly contracts: Contracts;
  readonly tables: readonly SnapshotTable[];
  /** In name order. */
  readonly assets: readonly Asset[];
  readonly assetsByName: ReadonlyMap<string, Asset>;
  private readonly byEntry: ReadonlyMap<Entry | undefined, SnapshotTable>;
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
    this.byEntry = new Map(this.tables.map((table) => [table.entry, table]));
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

  private readonly troubled = once((): ReadonlySet<string> => {
    const isTroubled = ({ entry, checks }: SnapshotTable): boolean =>
      entry ? this.assetOf(entry).concerns.length > 0 : (checks ?? []).some(({ status }) => status === 'failed');
    return new Set(this.tables.filter(isTroubled).map(({ name }) => name));
  });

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
          (b.ageMinutes ?? 0) / b.slaMinutes - (a.ageMinutes ?? 0) / a.slaMinutes,
      ),
  );

  readonly overview = once((): Overview => {
    const { assets } = this;
    const commonest = (names: string[]) => [...groupBy(names, String)].sort(([, a], [, b]) => b.length - a.length);
    const having = concern.options.map((one) => [one, assets.filter(({ concerns }) => concerns.includes(one)).length]);
    const meanings = this.tables.flatMap(
      ({ contract }) => contract?.fields.flatMap((one) => one.semantic_type ?? []) ?? [],
    );
    return {
      assets: assets.length,
      files: sum(assets, ({ files }) => files),
      rows: sum(assets, ({ rows }) => rows ?? 0),
      bytes: sum(assets, ({ bytes }) => bytes),
      concerns: Object.fromEntries(having),
      problems: this.contracts.problems.slice(0, MOST.problems).map((problem) => this.policy.problem(problem)),
      columns: commonest(assets.flatMap(({ columns }) => columns.map(({ name }) => name)))
        .slice(0, MOST.columns)
        .map(([name]) => name),
      subjects: commonest(assets.map(({ subject }) => subject)).flatMap(([name, all]) => (all.length > 1 ? name : [])),
      semanticTypes: [...new Set(meanings)].sort(compareText),
    };
  });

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
    );
  }

  tableOf(entry: Entry): SnapshotTable {
    return this.byEntry.get(entry) as SnapshotTable;
  }
}

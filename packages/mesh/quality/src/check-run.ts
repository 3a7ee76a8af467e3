import { type Contracts, type Entity, type Target, tableNameOf } from '@cadastre/catalog/contracts/contracts';
import { diagnosticText } from '@cadastre/catalog/contracts/entity-files';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { readableManifest } from '@cadastre/catalog/products/live';
import type { Router } from '@cadastre/catalog/router';
import type { Contract } from '@cadastre/contract/contract';
import { ownerOf } from '@cadastre/contract/owner';
import type { Survey } from '@cadastre/contract/survey';
import { memoized, once } from '@cadastre/core/collections';
import { CadastreError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { whyReadOnly } from '@cadastre/system/read-only';
import { anomaliesIn } from './anomalies/anomalies.ts';
import type { Measurement } from './anomalies/runs.ts';
import { CheckCache, digestOf } from './checks/cache.ts';
import type { Context } from './checks/context.ts';
import { deprecationChecks } from './checks/deprecation.ts';
import { evaluate } from './checks/evaluate.ts';
import type { CheckResult, OwnedResult } from './checks/model.ts';
import { type Opened, openTarget } from './checks/open.ts';
import { catalogName, openRuleTable, unknownRuleTable } from './checks/rule-tables.ts';
import type { Past } from './history/past.ts';

export interface RunSettings {
  readonly engine: Engine;
  readonly route: Router;
  readonly now: Date;
  readonly past: Past;
  /** Read every file again. */
  readonly full: boolean;
  warn(message: string): void;
}

/** One run of `check`. A table is listed once for all its checks, and once more if a SQL rule reads it. */
export class CheckRun {
  /** The refusals of tables that can be read only in part. */
  readonly partial = new Set<string>();
  /** By the names of entities. */
  readonly measurements = new Map<string, Measurement>();
  readonly policy: PrivacyPolicy;
  private readonly opened = new Map<unknown, Promise<Opened>>();
  private readonly ruleTables = memoized((name: string) => openRuleTable(this.policy, this.settings.engine, name));
  private readonly downstream = once(async () =>
    (await import('./downstream.ts'))
      .downstreamIn(this.contracts)
      .catch(this.warner('What is downstream is not known')),
  );

  constructor(
    private readonly contracts: Contracts,
    private readonly settings: RunSettings,
  ) {
    this.policy = PrivacyPolicy.of(contracts, 'operator');
  }

  /** An entity's own checks, and those that need no configuration. */
  async ofEntity(entity: Entity): Promise<OwnedResult[]> {
    const { contract, entry } = entity;
    const { engine, now, full } = this.settings;
    const file = this.contracts.catalog.workspace.statePath('check-cache', `${digestOf(fold(contract.entity))}.json`);
    const cache = full ? new CheckCache() : CheckCache.read(file);
    const own = await evaluate(this.contextWith(cache), entity).finally(() => engine.endQuery());
    this.save(cache, file);
    const table = await this.open({ declaration: entity, entry });
    const anomalies =
      entry && table.state === 'open' && contract.anomalies !== false
        ? await this.anomalies(entry, table.survey, contract)
        : [];
    const results = [...own, ...anomalies, ...deprecationChecks(this.contracts, entity, now)];
    return this.owned(results, tableNameOf(entity), entry, contract);
  }

  /** The checks of an asset with no contract. They only warn, and so does a table that they cannot see. */
  async ofAsset(entry: Entry): Promise<OwnedResult[]> {
    const opening = wholeAsset(this.contracts.catalog, entry, this.settings.engine);
    const table = await opening.catch(this.warner(`${entry.name} was not checked for anomalies`));
    return this.owned(table ? await this.anomalies(entry, table.survey) : [], entry.name, entry);
  }

  private async anomalies(entry: Entry, survey: Survey, contract?: Contract): Promise<readonly CheckResult[]> {
    const { past, now } = this.settings;
    const privacy = PrivacyPolicy.of(this.contracts, 'public').asset(entry);
    const { results, measurement } = await anomaliesIn({ entry, survey, contract, privacy }, past, now.getTime());
    if (measurement) this.measurements.set(contract?.entity ?? entry.name, measurement);
    return results;
  }

  private async owned(
    results: readonly CheckResult[],
    table: string,
    entry?: Entry,
    contract?: Contract,
  ): Promise<OwnedResult[]> {
    const owner = ownerOf(contract, entry);
    const whose = { owner, version: entry?.package?.version ?? null };
    const hasFailure = results.some(({ status }) => status === 'failed');
    const downstreamOf = hasFailure ? await this.downstream() : undefined;
    return results.map((result) => {
      const downstream = result.status === 'failed' && downstreamOf?.(table);
      return this.policy.check({ ...result, ...whose, ...(downstream && { downstream }) });
    });
  }

  /** For a failure that leaves the verdicts as they are. */
  private warner(what: string): (error: unknown) => undefined {
    return (error) => {
      if (!(error instanceof CadastreError)) throw error;
      this.settings.warn(this.policy.text(`${what}: ${error.message}`));
    };
  }

  private open(target: Target): Promise<Opened> {
    const key = target.entry ?? target.declaration;
    const damage = target.entry && this.contracts.unusable.get(target.entry);
    if (damage) return Promise.resolve({ state: 'broken', message: diagnosticText(damage) });
    const table = this.opened.get(key) ?? openTarget(this.contracts.catalog, this.settings.engine, target);
    this.opened.set(key, table);
    return table;
  }

  private contextWith(cache: CheckCache): Context {
    const { contracts, policy, partial } = this;
    const { engine, route, now, past } = this.settings;
    const { catalog } = contracts;
    return {
      contracts,
      policy,
      engine,
      route,
      now,
      cache,
      partial,
      baseline: (entity) => past.baselines.get(fold(entity)),
      droppedRows: ({ entry }) => entry && readableManifest(catalog.workspace, entry)?.droppedRows,
      open: (target) => this.open(target),
      ruleTable: async (entity, name) => {
        const table = await this.ruleTables(catalogName(contracts, entity, name));
        if (table) return table;
        // A product is made in its owner's workspace, from tables that this one need not have.
        if (entity.spelling === 'product')
          return { state: 'elsewhere', message: `no entity or asset is named ${name}` };
        throw unknownRuleTable(contracts, name);
      },
    };
  }

  private save(cache: CheckCache, file: string): void {
    try {
      if (!whyReadOnly(this.contracts.catalog.workspace.statePath())) cache.save(file);
    } catch (error) {
      this.warner('The next run will read every file again')(error);
    }
  }
}

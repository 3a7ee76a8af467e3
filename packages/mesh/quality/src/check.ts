import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts, type Entity, tableNameOf } from '@cadastre/catalog/contracts/contracts';
import { type Diagnostic, diagnosticText } from '@cadastre/catalog/contracts/entity-files';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { readableManifest } from '@cadastre/catalog/products/live';
import { localRouter, type Router } from '@cadastre/catalog/router';
import { metadataFile } from '@cadastre/catalog/state/metadata-file';
import { type Severity, tableTypeOf } from '@cadastre/contract/contract';
import { deprecationText } from '@cadastre/contract/deprecation';
import { NO_OWNER } from '@cadastre/contract/owner';
import { InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { whyReadOnly } from '@cadastre/system/read-only';
import { readConfig } from '@cadastre/workspace/config';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import { deprecatedIn, deprecationChecks } from './checks/deprecation.ts';
import { type Context, evaluate } from './checks/evaluate.ts';
import { type CheckResult, type CheckStatus, type OwnedResult, summarize } from './checks/model.ts';
import { type Opened, openTarget } from './checks/open.ts';
import { readHistory, writeHistory } from './history/open.ts';
import { whyHistoryIsReadOnly } from './history/read-only.ts';
import { type AcceptedDrop, baselinesIn, type Change, HistoryWriter } from './history.ts';
import { buildMetadata } from './metadata.ts';
import { postChanges } from './webhook.ts';

export interface CheckOptions {
  /** By default, all. */
  readonly entities?: readonly string[];
  /** The clock that ages are taken from. */
  readonly now?: Date;
  /** The least severity at which a failure counts. By default, `warning`. */
  readonly failOn?: Severity;
  /** Count a check that was not evaluated as a failure. */
  readonly strict?: boolean;
}

export interface RunOptions extends CheckOptions {
  /** Where the scans run, if not on the local engine. `warn` is told of each table that has to stay local. */
  readonly router?: (engine: Engine, warn: (message: string) => void) => Promise<Router>;
}

export interface CheckReport {
  /** No failure counts, and no table was partial. */
  readonly ok: boolean;
  /** Its number in the history, or null if that is read-only. */
  readonly run: number | null;
  readonly checkedAt: string;
  readonly summary: Readonly<Record<CheckStatus, number>>;
  readonly checks: readonly OwnedResult[];
  /** For each table that a check needed and that has files that cannot be read: which, why, and the way out. */
  readonly partial: readonly string[];
  readonly changes: readonly Change[];
  /** Why a webhook did not take its changes. They are sent again at the next run. */
  readonly webhookError: string | null;
  /** What zod schemas and ODCS documents say that their contracts do not. The rules among it are in `checks` too. */
  readonly notCarried: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
}

/** Work that needs more spills to disk. */
const MEMORY_LIMIT = `${Math.max(600, 125 * availableParallelism())}MB`;

async function resultsOf(contracts: Contracts, engine: Engine, route: Router, entities: readonly Entity[], now: Date) {
  const { catalog } = contracts;
  const needsBaselines = entities.some(({ contract }) => tableTypeOf(contract) === 'event');
  const baselines = needsBaselines ? await readHistory(catalog.workspace, baselinesIn) : undefined;
  const opened = new Map<unknown, Promise<Opened>>();
  const policy = PrivacyPolicy.of(contracts, 'operator');
  const context: Context = {
    contracts,
    policy,
    engine,
    route,
    now,
    partial: new Set(),
    baseline: (entity) => baselines?.get(fold(entity)),
    droppedRows: ({ entry }) => entry && readableManifest(catalog.workspace, entry)?.droppedRows,
    open: (target) => {
      const key = target.entry ?? target.declaration;
      const damage = target.entry && contracts.unusable.get(target.entry);
      if (damage) return Promise.resolve({ state: 'broken', message: diagnosticText(damage) });
      const table = opened.get(key) ?? openTarget(catalog, engine, target);
      opened.set(key, table);
      return table;
    },
  };
  // Each file is read once, so keeping its bytes would only take memory.
  await engine.run('SET enable_external_file_cache = false');
  const results: OwnedResult[][] = [];
  for (const entity of entities) {
    const { contract, entry } = entity;
    const whose = {
      owner: contract.owner === NO_OWNER ? (entry?.owner ?? null) : contract.owner,
      version: entry?.package?.version ?? null,
    };
    const own = [
      ...(await evaluate(context, entity).finally(() => engine.endQuery())),
      ...deprecationChecks(contracts, entity, now),
    ];
    results.push(own.map((result) => ({ ...result, ...whose })));
  }
  return {
    checks: results.flat().map((one) => policy.check(one)),
    partial: [...context.partial].map((text) => policy.text(text)),
  };
}

/** Files that cannot be read need no contract to be a failure, and keep one from being drafted. */
async function refuseUncheckable(contracts: Contracts, names: readonly string[]): Promise<void> {
  const { catalog } = contracts;
  const asked = names.length > 0 || contracts.entities.length > 0 ? names : catalog.names;
  for (const name of asked) {
    const { entry, declaration } = contracts.target(name) ?? {};
    if (entry?.unreadFiles && !declaration?.contract) await withEngine((engine) => wholeAsset(catalog, entry, engine));
  }
}

/** Derives the checks of a workspace's contracts, runs them on storage as it is now, and adds the run to the history. */
export async function check(catalog: Catalog, options: RunOptions = {}): Promise<CheckReport> {
  const { entities: names = [], now = new Date() } = options;
  const { workspace } = catalog;
  const config = readConfig(workspace);
  const contracts = await Contracts.require(catalog);
  await refuseUncheckable(contracts, names);
  const entities = names.length ? [...new Set(names.map((name) => contracts.entity(name)))] : contracts.entities;
  if (entities.length === 0)
    throw new InputError(
      'There is no contract to check. Write one with "cadastre entity draft <asset>", or run "cadastre build".',
    );
  const tables = new Map(entities.map((entity) => [entity.contract.entity, tableNameOf(entity)]));

  const forOthers = <T extends CheckResult>(result: T): T => PrivacyPolicy.of(contracts, 'member').check(result);

  const run = async (engine: Engine): Promise<CheckReport> => {
    const routingWarnings = new Set<string>();
    const route = (await options.router?.(engine, (message) => routingWarnings.add(message))) ?? localRouter(engine);
    const { checks, partial } = await resultsOf(contracts, engine, route, entities, now);
    const record = () =>
      writeHistory(workspace, async (transaction, kind) => {
        const history = new HistoryWriter(transaction, kind);
        const changes = await history.changesIn(checks);
        const run = await history.record(checks.map(forOthers), now, (entity) => tables.get(entity) ?? entity);
        // Under the lock, so that two runs at once do not both announce one change.
        const { untold, error } = await postChanges(config, changes.map(forOthers), now);
        await history.announce(
          changes.filter((_, i) => !untold.has(i)),
          run,
        );
        return { run, changes, webhookError: error ?? null };
      });
    const recorded = whyHistoryIsReadOnly(workspace) ? { run: null, changes: [], webhookError: null } : await record();
    if (existsSync(metadataFile(workspace)) && !whyReadOnly(workspace.statePath())) await buildMetadata(workspace);
    const { ok, summary } = summarize(checks, options);
    return {
      ok: ok && partial.length === 0,
      checkedAt: now.toISOString(),
      summary,
      checks,
      partial,
      ...recorded,
      notCarried: contracts.notCarried,
      warnings: [
        ...contracts.warnings,
        ...entities.flatMap((declaration) =>
          deprecatedIn({ declaration, entry: declaration.entry }).map(([what, deprecation]) => ({
            ...declaration.locate({ path: ['deprecated'], message: '' }),
            message: `${what} ${deprecationText(deprecation, now)}.`,
          })),
        ),
        ...checks.flatMap(({ entity, column, kind, warning }) =>
          warning
            ? contracts
                .entity(entity)
                .locate({ path: [kind], message: `${kind} of ${[entity, column ?? []].flat().join('.')}: ${warning}.` })
            : [],
        ),
        ...[...routingWarnings].map((message) => ({ file: CONFIG_FILE, line: null, path: 'trino', message })),
      ],
    };
  };
  return withEngine(run, { memoryLimit: MEMORY_LIMIT });
}

/** Accepts the row count that an entity's last run failed on. Later runs are held to that count. */
export async function acceptDrop(catalog: Catalog, name: string, note?: string): Promise<AcceptedDrop> {
  const { entity } = (await Contracts.require(catalog)).entity(name).contract;
  const accepted = await writeHistory(catalog.workspace, (transaction, kind) =>
    new HistoryWriter(transaction, kind).acceptDrop(entity, note),
  );
  if (!accepted)
    throw new InputError(`${entity} has no drop in rows to accept. Run "cadastre check ${entity}" to see its count.`);
  return accepted;
}

import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts, type Entity, tableNameOf } from '@cadastre/catalog/contracts/contracts';
import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { localRouter, type Router } from '@cadastre/catalog/router';
import { metadataFile } from '@cadastre/catalog/state/metadata-file';
import type { Severity } from '@cadastre/contract/contract';
import { deprecationText } from '@cadastre/contract/deprecation';
import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { inSteps } from '@cadastre/system/progress';
import { whyReadOnly } from '@cadastre/system/read-only';
import { readConfig } from '@cadastre/workspace/config';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import { CheckRun } from './check-run.ts';
import { deprecatedIn } from './checks/deprecation.ts';
import { type CheckResult, type CheckStatus, type OwnedResult, summarize } from './checks/model.ts';
import { readHistory, writeHistory } from './history/open.ts';
import { NO_PAST, pastIn } from './history/past.ts';
import { whyHistoryIsReadOnly } from './history/read-only.ts';
import { type AcceptedDrop, type Change, HistoryWriter } from './history.ts';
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
  /** Read every file, and not only those that changed since the last run. */
  readonly full?: boolean;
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

/** Files that cannot be read need no contract to be a failure, and keep one from being drafted. */
async function refuseUncheckable(contracts: Contracts, names: readonly string[]): Promise<void> {
  const { catalog } = contracts;
  const asked = names.length > 0 || contracts.entities.length > 0 ? names : catalog.names;
  for (const name of asked) {
    const { entry, declaration } = contracts.target(name) ?? {};
    if (entry?.unreadFiles && !declaration?.contract) await withEngine((engine) => wholeAsset(catalog, entry, engine));
  }
}

/** The entities that were asked for, and the assets among them that have no contract. */
function chosen(contracts: Contracts, names: readonly string[]): { entities: Entity[]; assets: Entry[] } {
  const { entities, catalog } = contracts;
  if (names.length === 0) return { entities, assets: catalog.entries.filter((entry) => !contracts.of(entry)) };
  const bare = names.map((name) => (contracts.target(name)?.declaration ? undefined : contracts.target(name)?.entry));
  return {
    entities: [...new Set(names.flatMap((name, i) => (bare[i] ? [] : contracts.entity(name))))],
    assets: [...new Set(bare.flatMap((entry) => entry ?? []))],
  };
}

function warningsOf(
  contracts: Contracts,
  entities: readonly Entity[],
  checks: readonly CheckResult[],
  now: Date,
): Diagnostic[] {
  return [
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
  ];
}

type Recorded = Pick<CheckReport, 'run' | 'changes' | 'webhookError'>;

/** Adds a run to the history, and tells the webhooks what changed. */
async function record(
  contracts: Contracts,
  checks: readonly OwnedResult[],
  measurements: CheckRun['measurements'],
  now: Date,
): Promise<Recorded> {
  const { workspace } = contracts.catalog;
  if (whyHistoryIsReadOnly(workspace)) return { run: null, changes: [], webhookError: null };
  const tables = new Map(contracts.entities.map((entity) => [entity.contract.entity, tableNameOf(entity)]));
  const forOthers = <T extends CheckResult>(result: T): T => PrivacyPolicy.of(contracts, 'member').check(result);
  return writeHistory(workspace, async (transaction, kind) => {
    const history = new HistoryWriter(transaction, kind);
    const changes = await history.changesIn(checks);
    const run = await history.record(checks.map(forOthers), now, (entity) => tables.get(entity) ?? entity);
    await history.measured(measurements, run);
    // Under the lock, so that two runs at once do not both announce one change.
    const { untold, error } = await postChanges(readConfig(workspace), changes.map(forOthers), now);
    await history.announce(
      changes.filter((_, i) => !untold.has(i)),
      run,
    );
    return { run, changes, webhookError: error ?? null };
  });
}

/** With nothing to judge, a run that exits 0 would look like one that passed. */
function refuseUnchecked(contracts: Contracts, names: readonly string[], checks: readonly CheckResult[]): void {
  const checked = new Set(checks.map(({ entity }) => entity));
  // This throws for an asset with no contract.
  for (const name of names) if (!checked.has(contracts.target(name)?.entry?.name ?? '')) contracts.entity(name);
  if (checks.length === 0)
    throw new InputError(
      'There is no contract to check. Write one with "cadastre entity draft <asset>", or run "cadastre build".',
    );
}

/**
 * Derives the checks of a workspace's contracts, runs them and the anomaly checks on storage as it is now, and adds the
 * run to the history.
 */
export async function check(catalog: Catalog, options: RunOptions = {}): Promise<CheckReport> {
  const { entities: names = [], now = new Date(), full = false } = options;
  const { workspace } = catalog;
  const contracts = await Contracts.require(catalog);
  await refuseUncheckable(contracts, names);
  const { entities, assets } = chosen(contracts, names);
  if (entities.length + assets.length === 0) refuseUnchecked(contracts, names, []);

  const runOn = async (engine: Engine): Promise<CheckReport> => {
    const notices: Diagnostic[] = [];
    const warner = (path: string) => (message: string) =>
      void notices.push({ file: CONFIG_FILE, line: null, path, message });
    const route = (await options.router?.(engine, warner('trino'))) ?? localRouter(engine);
    const reading = readHistory(workspace, (session) => pastIn(session, now.getTime()));
    // The engine starts meanwhile.
    const past = (await Promise.all([reading, engine.connection()]))[0] ?? NO_PAST;
    const run = new CheckRun(contracts, { engine, route, now, past, full, warn: warner('lakes') });
    const results: OwnedResult[][] = [];
    for await (const entity of inSteps(entities, ({ contract }) => `Checking ${contract.entity}`))
      results.push(await run.ofEntity(entity));
    for await (const entry of inSteps(assets, ({ name }) => `Looking for anomalies in ${name}`))
      results.push(await run.ofAsset(entry));
    const [checks, partial] = [results.flat(), [...run.partial].map((text) => run.policy.text(text))];
    const recorded = await record(contracts, checks, run.measurements, now);
    refuseUnchecked(contracts, names, checks);
    if (existsSync(metadataFile(workspace)) && !whyReadOnly(workspace.statePath()))
      await buildMetadata(workspace, { engine });
    const { ok, summary } = summarize(checks, options);
    return {
      ok: ok && partial.length === 0,
      checkedAt: now.toISOString(),
      summary,
      checks,
      partial,
      ...recorded,
      notCarried: contracts.notCarried,
      warnings: [...warningsOf(contracts, entities, checks, now), ...distinct(notices)],
    };
  };
  return withEngine(runOn, { memoryLimit: MEMORY_LIMIT });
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

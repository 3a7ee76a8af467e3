import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { openCatalog } from '@cadastre/catalog/open';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { unionNamed } from '@cadastre/catalog/unions';
import { type Column, requireColumn } from '@cadastre/contract/columns';
import { groupBy } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { ANYTHING, predicateOf } from '@cadastre/cost/predicate';
import type { Constant, StorageFormat } from '@cadastre/cost/price';
import { stemOf } from '@cadastre/lake/files/formats';
import type { Engine } from '@cadastre/lake/query/engine';
import { tableName } from '@cadastre/trino/cluster';
import { readConfig } from '@cadastre/workspace/config';
import { constantOf } from '@cadastre/workspace/constant';
import { Workspace } from '@cadastre/workspace/workspace';
import { type Arrangement, type NamedStore, storeOf } from '../arrangements.ts';
import type { ScenarioDocument } from '../document.ts';
import { openScenario, pricingOf } from '../measure.ts';
import { type Model, modelOf } from '../model.ts';
import { Rows } from '../rows.ts';
import { type RowsNamed, sqlWorkload } from './sql-workload.ts';
import { type Script, scriptOf } from './statements.ts';
import { withStandIns } from './withheld-values.ts';
import { declaredQueries, queryOf, type Workload, workloadOf } from './workload.ts';

export interface CaseOptions {
  /** Of a scenario; by default its first. */
  readonly arrangement?: string;
  /** Of a scenario; by default its first. */
  readonly mix?: string;
  /** A file of SQL statements, or a Trino query log. */
  readonly workload?: string;
  /** Take the statements that `cadastre sql` has logged. */
  readonly log?: boolean;
}

/** Rows, the stores that hold them now, and what is asked of them. */
export interface Case {
  /** The asset or the arrangement. */
  readonly name: string;
  /** Left out for a scenario. */
  readonly asset?: { readonly catalog: Catalog; readonly entry: Entry };
  readonly rows: Rows;
  readonly splitBy?: Column;
  readonly stores: readonly NamedStore[];
  readonly workload: Workload;
  readonly format: StorageFormat;
  readonly constant: Constant;
  readonly labels: Readonly<Record<string, string>>;
  /** Columns whose values must not appear in paths. */
  readonly personal: readonly string[];
  readonly warnings: readonly string[];
}

/** The assets that a name in a statement stands for. A cluster has them in schemas of its own, and under plainer names. */
export function assetsNamed(catalog: Catalog, isTrino: boolean): (name: string) => readonly Entry[] {
  const { unions } = readConfig(catalog.workspace);
  const exactly = (name: string): readonly Entry[] => {
    const found = catalog.named(name);
    return unionNamed(catalog, unions, name) ?? (found.length === 1 ? found : []);
  };
  const synced = groupBy(catalog.entries, ({ name }) => tableName(name));
  return (name) => {
    if (!isTrino || exactly(name).length > 0) return exactly(name);
    const table = name.slice(name.indexOf('/') + 1);
    const found = synced.get(tableName(table)) ?? [];
    return found.length === 1 ? found : exactly(table);
  };
}

async function personalIn(catalog: Catalog, entries: readonly Entry[]): Promise<string[]> {
  const policy = await PrivacyPolicy.now(catalog, 'operator');
  return entries.flatMap((entry) => policy.asset(entry).withheld());
}

/** With no script, the workload is that of the options, or else the product's questions or the log. */
export async function assetCase(
  engine: Engine,
  catalog: Catalog,
  entry: Entry,
  options: CaseOptions,
  given?: Script,
): Promise<Case> {
  if ((options.mix ?? options.arrangement) !== undefined)
    throw new InputError(`--mix and --arrangement are for a scenario, and ${entry.name} is an asset. Leave them out.`);
  const current = await wholeAsset(catalog, entry, engine);
  const rows = new Rows(engine, [current]);
  if (rows.count === 0) throw new InputError(`${entry.name} has no rows, so there is nothing to advise on.`);
  const { questions = {} } = entry;
  const isDeclared = options.workload === undefined && !options.log && Object.keys(questions).length > 0;
  const script = given ?? (isDeclared ? undefined : await scriptOf(engine, options.workload, catalog.workspace));
  const behind = assetsNamed(catalog, script?.isTrino ?? false);
  const workload = script
    ? await sqlWorkload(engine, script, rows.columns, (table) => (behind(table).includes(entry) ? ANYTHING : undefined))
    : workloadOf('the questions that the product declares', await declaredQueries(rows, questions));
  const personal = await personalIn(catalog, [entry]);
  return {
    name: entry.name,
    asset: { catalog, entry },
    rows,
    stores: [await storeOf(entry, current)],
    workload: await withStandIns(rows, workload, personal),
    format: 'columnar',
    constant: constantOf(catalog.workspace),
    labels: {},
    personal,
    warnings: current.drift
      ? [`The entry of ${entry.name} is stale (${current.drift.degree}), so its files are used.`]
      : [],
  };
}

function pick<T>(kind: string, items: ReadonlyMap<string, T>, wanted: string | undefined): [string, T] {
  const found = [...items].find(([name]) => name === (wanted ?? name));
  if (!found) throw new InputError(`Unknown ${kind} "${wanted}". ${suggest(wanted ?? '', [...items.keys()])}`);
  return found;
}

function mixWorkload({ scenario }: ScenarioDocument, model: Model, wanted: string | undefined): Workload {
  const [name, mix] = pick('mix', model.mixes, wanted);
  const queries = [...model.questions].map(([question, priced]) => {
    const select = scenario.questions[question]?.select ?? [];
    const columns = select.map((column) => requireColumn(model.rows.columns, column));
    return queryOf(priced, columns, Object.hasOwn(mix, question) ? (mix[question] ?? 0) : 0);
  });
  return workloadOf(`mix ${name}`, queries);
}

/** A statement calls a scenario's rows `rows`, or by their file, asset or union. A store's asset is that store's rows. */
function scenarioNames(
  document: ScenarioDocument,
  parts: readonly Entry[],
  { splitBy, stores }: Arrangement,
  isTrino: boolean,
): RowsNamed {
  const { rows } = document.scenario;
  const behind = parts.length ? assetsNamed(document.catalog([]), isTrino) : () => [];
  return (name) => {
    const entries = behind(name);
    if (sameName(name, 'rows') || (typeof rows === 'string' && sameName(name, stemOf(basename(rows))))) return ANYTHING;
    if (parts.length > 0 && parts.every((part) => entries.includes(part))) return ANYTHING;
    const values = stores
      .filter(({ asset }) => entries.some((entry) => entry.name === asset))
      .map(({ value }) => value);
    return splitBy && values.length > 0 ? predicateOf([{ column: splitBy.name, values }]) : undefined;
  };
}

async function scenarioCase(engine: Engine, document: ScenarioDocument, options: CaseOptions): Promise<Case> {
  const { scenario, workspace } = document;
  const [name] = pick('arrangement', new Map(Object.entries(scenario.arrangements)), options.arrangement);
  const model = await modelOf(document, engine, [name]);
  const [arrangement] = model.arrangements as [Arrangement];
  const parts = typeof scenario.rows === 'string' ? [] : document.assets(scenario.rows.assets, []);
  const { format, labels, sweep: _, ...constant } = pricingOf(document);
  const script =
    options.workload !== undefined || options.log ? await scriptOf(engine, options.workload, workspace) : undefined;
  const workload = script
    ? await sqlWorkload(engine, script, model.rows.columns, scenarioNames(document, parts, arrangement, script.isTrino))
    : mixWorkload(document, model, options.mix);
  const personal = parts.length ? await personalIn(document.catalog([]), parts) : [];
  return {
    ...arrangement,
    rows: model.rows,
    workload,
    format,
    constant,
    labels,
    personal,
    warnings: [...document.warnings],
  };
}

/** `target` is a scenario file, from the folder `from`, or an asset. Without one, it is the workspace's own scenario. */
export async function caseOf(
  engine: Engine,
  target: string | undefined,
  options: CaseOptions,
  from: string,
): Promise<Case> {
  if ([options.mix !== undefined, options.workload !== undefined, options.log].filter(Boolean).length > 1)
    throw new InputError('Give one workload: --mix, --workload or --log.');
  const workspace = Workspace.find(from);
  const catalog = target !== undefined && workspace && (await openCatalog(workspace));
  const isFile = (path: string): boolean =>
    /\.(ya?ml|json)$/i.test(path) || Boolean(statSync(resolve(from, path), { throwIfNoEntry: false })?.isFile());
  if (target !== undefined && ((catalog && catalog.named(target).length > 0) || !isFile(target))) {
    const known = catalog || (await openCatalog(Workspace.require(from)));
    return assetCase(engine, known, known.require(target), options);
  }
  if (/\.(parquet|csv|sql)$/i.test(target ?? '')) {
    throw new InputError(`${target} is no scenario. Give an asset's name ("cadastre scan" adds one) and --workload.`);
  }
  return scenarioCase(engine, await openScenario(target && resolve(from, target), workspace), options);
}

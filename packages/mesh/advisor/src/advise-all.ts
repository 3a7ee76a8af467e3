import type { Catalog } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { CadastreError, InputError, StorageError } from '@cadastre/core/errors';
import { compareText, count } from '@cadastre/core/text';
import { type LayoutSpec, layoutIn } from '@cadastre/cost/layout';
import type { Engine } from '@cadastre/lake/query/engine';
import { nameOf } from '@cadastre/sql/plan';
import type { Statement } from '@cadastre/sql/statements';
import { tablesIn } from '@cadastre/sql/table-names';
import { inSteps } from '@cadastre/system/progress';
import { readConfig } from '@cadastre/workspace/config';
import { assetCase, assetsNamed } from './advice/case.ts';
import type { StoreAdvice } from './advice/result.ts';
import { parsedStatement, remarkOn } from './advice/sql-workload.ts';
import { distinctStatements, type Script, scriptOf } from './advice/statements.ts';
import type { Remark } from './advice/workload.ts';
import { type AdviceOptions, adviseOn, withAdviceEngine } from './advise.ts';

export type AdviseAllOptions = Pick<AdviceOptions, 'workload' | 'constant' | 'model' | 'maxFiles'>;

export interface AssetAdvice
  extends Pick<StoreAdvice, 'verdict' | 'cost' | 'saving' | 'runsToRepay' | 'contributions'> {
  readonly asset: string;
  /** How many statements of the workload read it. */
  readonly queries: number;
  readonly presentCost: number;
  /** The advised one. Null for an asset that the workload does not read. */
  readonly layout: LayoutSpec | null;
}

export interface MeshAdvice {
  /** The greatest saving first. */
  readonly assets: readonly AssetAdvice[];
  /** Assets that the workload reads and that could not be priced. */
  readonly failed: readonly { readonly asset: string; readonly reason: string; readonly unreachable: boolean }[];
  readonly presentCost: number;
  readonly saving: number;
  readonly workload: { readonly source: string; readonly elsewhere: number; readonly unpriced: readonly Remark[] };
  readonly warnings: readonly string[];
}

/** Sorts the statements by the assets that they name, so that an asset is priced with only its own. */
async function byAsset(engine: Engine, catalog: Catalog, script: Script) {
  const behind = assetsNamed(catalog, script.isTrino);
  const [reads, unpriced]: [{ entry: Entry; statement: Statement }[], Remark[]] = [[], []];
  let elsewhere = 0;
  for (const statement of distinctStatements(script)) {
    try {
      const tables = await tablesIn(engine, await parsedStatement(engine, statement));
      const entries = new Set(tables.flatMap((table) => behind(nameOf(table))));
      for (const entry of entries) reads.push({ entry, statement });
      if (entries.size === 0) elsewhere += statement.times;
    } catch (error) {
      unpriced.push(remarkOn(statement, error));
    }
  }
  return { reads: groupBy(reads, ({ entry }) => entry), unpriced, elsewhere };
}

function nothingToRank({ workspace }: Catalog, source: string, elsewhere: number, unpriced: number): InputError {
  const { scenario } = readConfig(workspace);
  const left =
    elsewhere + unpriced > 0
      ? ` ${count(elsewhere, 'statement')} read other tables, and ${unpriced} could not be parsed.`
      : '';
  return new InputError(
    `Nothing in ${source} reads an asset.${left} Run some queries with "cadastre sql" first, or give --workload a file of ` +
      `SQL or a Trino query log.${scenario ? ` For the scenario, run "cadastre advise ${scenario}".` : ''}`,
  );
}

/** Ranks every asset by what its advised layout would save on one workload. It changes no table. */
export async function adviseAll(catalog: Catalog, options: AdviseAllOptions): Promise<MeshAdvice> {
  const { script, reads, unpriced, elsewhere } = await withAdviceEngine({}, async (engine) => {
    const whole = await scriptOf(engine, options.workload, catalog.workspace);
    return { script: whole, ...(await byAsset(engine, catalog, whole)) };
  });
  if (reads.size === 0)
    throw nothingToRank(
      catalog,
      script.source,
      elsewhere,
      sum(unpriced, ({ times }) => times),
    );
  const [assets, failed, warnings]: [AssetAdvice[], MeshAdvice['failed'][number][], string[]] = [[], [], []];
  for await (const entry of inSteps(catalog.entries, ({ name }) => `Pricing ${name}`)) {
    const [asset, statements] = [entry.name, reads.get(entry)?.map(({ statement }) => statement) ?? []];
    const unread = {
      asset,
      queries: 0,
      verdict: 'keep',
      layout: null,
      presentCost: 0,
      cost: 0,
      saving: 0,
      runsToRepay: null,
    } as const;
    const adviceOf = async (engine: Engine): Promise<AssetAdvice> => {
      const subject = await assetCase(engine, catalog, entry, {}, { ...script, statements });
      unpriced.push(...subject.workload.unpriced);
      if (subject.workload.queries.length === 0) return unread;
      const advice = await adviseOn(subject, { ...options, top: 1 });
      warnings.push(...advice.warnings.map((warning) => `${asset}: ${warning}`));
      const store = at(advice.stores, 0);
      const { verdict, cost, saving, runsToRepay, contributions } = store;
      const [queries, layout] = [advice.workload.priced, layoutIn(store)];
      return {
        asset,
        queries,
        verdict,
        layout,
        presentCost: advice.presentCost,
        cost,
        saving,
        runsToRepay,
        contributions,
      };
    };
    try {
      assets.push(statements.length > 0 && entry.rows > 0 ? await withAdviceEngine({}, adviceOf) : unread);
    } catch (error) {
      if (!(error instanceof CadastreError)) throw error;
      failed.push({ asset, reason: error.message, unreachable: error instanceof StorageError });
    }
  }
  return {
    assets: assets.sort(
      (a, b) => b.saving - a.saving || b.presentCost - a.presentCost || compareText(a.asset, b.asset),
    ),
    failed,
    presentCost: sum(assets, ({ presentCost }) => presentCost),
    saving: sum(assets, ({ saving }) => saving),
    workload: { source: script.source, elsewhere, unpriced },
    warnings,
  };
}

import type { Catalog } from '@cadastre/catalog/catalog';
import type { EngineName } from '@cadastre/lake/query/row-source';
import { type CheckReport, type CheckOptions as RunOptions, check as runChecks } from '@cadastre/quality/check';
import { chosenEngine, trinoRouter } from '@cadastre/trino/choose';

export interface CheckOptions extends Omit<RunOptions, 'router'> {
  /** Where the scans run. By default, as the workspace says. */
  readonly engine?: EngineName;
}

/** Runs the checks of a workspace's contracts on storage as it is now, and adds the run to the history. */
export async function check(catalog: Catalog, { engine, ...options }: CheckOptions = {}): Promise<CheckReport> {
  if (chosenEngine(catalog.workspace, engine) === 'duckdb') return runChecks(catalog, options);
  return runChecks(catalog, { ...options, router: (local, warn) => trinoRouter(catalog, local, warn) });
}

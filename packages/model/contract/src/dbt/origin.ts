import { isDictionary } from '@cadastre/core/json';
import type { Contract } from '../contract.ts';

/** An entity's `sources.dbt`, as an import writes it. */
export interface DbtOrigin {
  readonly project: string;
  /** The node's unique id, by which the next import finds the file. */
  readonly node: string;
  /** Its table in the warehouse. */
  readonly relation?: string;
  /** While there is no `lakehouse` source: the name of its asset, should that be scanned. */
  readonly table?: string;
}

/** Any source but `lakehouse` and `file` is free in form, so people may have a `dbt` of their own there. */
export function dbtOriginOf(sources: Contract['sources']): DbtOrigin | undefined {
  const { project, node, relation, table } = isDictionary(sources?.dbt) ? sources.dbt : ({} as Record<string, unknown>);
  if (typeof project !== 'string' || typeof node !== 'string') return undefined;
  return { project, node, relation: relation?.toString(), table: table?.toString() };
}

/** The name of the asset that a contract is about. One that it only has from dbt need not be in the catalog. */
export function assetNameIn(sources: Contract['sources']): string | undefined {
  return sources?.lakehouse?.table ?? (sources?.file ? undefined : dbtOriginOf(sources)?.table);
}

import type { Contract } from '@cadastre/contract/contract';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Catalog } from '../catalog.ts';
import type { CatalogState } from '../state/store.ts';
import { Contracts } from './contracts.ts';

/**
 * The contracts to store with a shared catalog, by asset name, for servers that have no entity files or manifests.
 * Where this machine has no usable file, the stored contract is kept for as long as the entry says that it has one.
 */
export async function contractsOf(workspace: Workspace, state: CatalogState): Promise<[string, Contract][]> {
  const contracts = await Contracts.read(new Catalog(workspace, state));
  const stored = new Map(state.contracts);
  return state.entries.flatMap((entry): [string, Contract][] => {
    const found = contracts.of(entry);
    const fromFile = found?.isFallback ? undefined : found?.contract;
    const hasContract = entry.origin.kind === 'package' || entry.entity !== undefined;
    const contract = fromFile ?? (hasContract ? stored.get(entry.name) : undefined);
    return contract ? [[entry.name, contract]] : [];
  });
}

import type { Contracts } from '@cadastre/catalog/contracts/contracts';
import { type Breakage, type Reached, reachOf } from '@cadastre/catalog/lineage/reach';
import { assetFor } from '@cadastre/catalog/products/majors';

/** What a change to a product breaks in a catalog. `version` is the one that it changes, which decides among several majors. */
export function consumersOf(
  contracts: Contracts,
  breakages: readonly (Breakage & { readonly version?: string })[],
): Promise<Reached[]> {
  const nameOf = ({ asset, version }: (typeof breakages)[number]): string =>
    (version && assetFor(contracts.catalog, { name: asset, version })?.name) || asset;
  return reachOf(
    contracts,
    breakages.map((one) => ({ asset: nameOf(one), columns: one.columns })),
  );
}

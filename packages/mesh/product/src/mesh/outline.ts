import { messageOf } from '@cadastre/core/errors';
import { loadProducts } from '../load.ts';
import { type Outline, outlineOf } from '../order.ts';
import { planOf } from '../plan.ts';

/** A package's products, or why they cannot be told. */
export type PackageOutline = { readonly folder: string } & (
  | { readonly products: readonly Outline[] }
  | { readonly error: string }
);

/** Runs a package's product file, without reading its rows. */
export async function outlinePackage(folder: string, library?: object): Promise<PackageOutline> {
  try {
    const { definitions, placeOf } = await loadProducts(folder, library);
    return {
      folder,
      products: definitions.map((one) => outlineOf(planOf(one, (path) => placeOf(path, one)).contract)),
    };
  } catch (error) {
    return { folder, error: messageOf(error) };
  }
}

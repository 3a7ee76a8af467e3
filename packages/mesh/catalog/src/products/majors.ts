import type { InputVersion } from '@cadastre/contract/manifest';
import { majorOf } from '@cadastre/contract/semver';
import { sameName } from '@cadastre/core/text';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';

export const majorName = (product: string, major: number): string => `${product}_v${major}`;

/** What a name such as `orders_v1` would stand for. */
export function productIn(name: string): { name: string; major: number } | undefined {
  const [, product, major] = /^(.+)_v(\d+)$/i.exec(name) ?? [];
  return product === undefined ? undefined : { name: product, major: Number(major) };
}

/** The asset that stands for a version of a product: its own major if that is catalogued, and otherwise the highest. */
export function assetFor(
  catalog: Catalog,
  { name, version }: Pick<InputVersion, 'name' | 'version'>,
): Entry | undefined {
  const pinned = version === null ? [] : catalog.named(majorName(name, majorOf(version)));
  const [entry, other] = pinned[0]?.origin.kind === 'package' ? pinned : catalog.named(name);
  const plain = productIn(name);
  if (!entry && plain && version !== null) return assetFor(catalog, { name: plain.name, version });
  return other ? undefined : entry;
}

/** The name in the catalog of one of a product's inputs. */
export function inputName(catalog: Catalog, madeFrom: readonly InputVersion[] | undefined, name: string): string {
  const made = madeFrom?.find((one) => sameName(one.name, name) && one.version !== null);
  return (made && assetFor(catalog, made)?.name) ?? name;
}

import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import { readConfig } from '@cadastre/workspace/config';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import type { Catalog } from './catalog.ts';
import type { Entry } from './entry.ts';
import { unknownAsset } from './names.ts';
import { productIn } from './products/majors.ts';

export type Unions = Readonly<Record<string, readonly string[]>>;

/** A member is an asset's name, in which `*` stands for any text. Without one, it has to name a single asset. */
export function unionMember(catalog: Catalog, member: string): { found: Entry[]; isValid: boolean } {
  const pattern = new RegExp(`^${member.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'is');
  const isPattern = member.includes('*');
  // An earlier major version would add the same rows again.
  const isMatch = ({ name, product }: Entry): boolean =>
    pattern.test(name) && (!product || productIn(member) !== undefined);
  const found = isPattern ? catalog.entries.filter(isMatch) : catalog.named(member);
  return { found, isValid: found.length === 1 || (isPattern && found.length > 1) };
}

/** The assets of the union that has a name, if one does. */
export function unionNamed(catalog: Catalog, unions: Unions, name: string): Entry[] | undefined {
  const [union, members] = Object.entries(unions).find(([other]) => sameName(other, name)) ?? [];
  if (!members) return undefined;
  const entries = members.flatMap((member) => {
    const { found, isValid } = unionMember(catalog, member);
    if (isValid) return found;
    throw new InputError(`${CONFIG_FILE}: unions.${union}: ${unknownAsset(member, found, catalog.names)}`);
  });
  return distinct(entries, (entry) => entry);
}

/** An asset, or a union with its assets. */
export interface AssetOrUnion {
  readonly name: string;
  readonly entries: readonly Entry[];
  /** Set for an asset. */
  readonly asset?: Entry;
}

/** A name is an asset's own, or else a union's, or else another name of one asset. */
export function tableNamed(catalog: Catalog, name: string): AssetOrUnion | undefined {
  const [asset, other] = catalog.named(name);
  const { unions } = readConfig(catalog.workspace);
  const members = !(asset && sameName(asset.name, name)) && unionNamed(catalog, unions, name);
  if (members) return { name: Object.keys(unions).find((one) => sameName(one, name)) ?? name, entries: members };
  return asset && !other ? { name: asset.name, entries: [asset], asset } : undefined;
}

/** The message for a name that `tableNamed` finds nothing for. */
export function unknownTable(catalog: Catalog, name: string): string {
  const unions = Object.keys(readConfig(catalog.workspace).unions);
  return unknownAsset(name, catalog.named(name), [...catalog.names, ...unions]);
}

export function requireTable(catalog: Catalog, name: string): AssetOrUnion {
  const table = tableNamed(catalog, name);
  if (!table) throw new InputError(unknownTable(catalog, name));
  return table;
}

import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import type { Catalog } from './catalog.ts';
import type { Entry } from './entry.ts';
import { unknownAsset } from './names.ts';

export type Unions = Readonly<Record<string, readonly string[]>>;

/** The assets of the union that has a name, if one does. A member is an asset's name, in which `*` stands for any text. */
export function unionNamed(catalog: Catalog, unions: Unions, name: string): Entry[] | undefined {
  const [union, members] = Object.entries(unions).find(([other]) => sameName(other, name)) ?? [];
  if (!members) return undefined;
  const entries = members.flatMap((member) => {
    const pattern = new RegExp(`^${member.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`, 'is');
    const isPattern = member.includes('*');
    const found = isPattern ? catalog.entries.filter((entry) => pattern.test(entry.name)) : catalog.named(member);
    if (found.length === 1 || (isPattern && found.length > 1)) return found;
    throw new InputError(`${CONFIG_FILE}: unions.${union}: ${unknownAsset(member, found, catalog.names)}`);
  });
  return distinct(entries, (entry) => entry);
}

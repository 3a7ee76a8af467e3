import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { namesOf } from '@cadastre/contract/columns';
import type { Contract } from '@cadastre/contract/contract';
import { assetNameIn } from '@cadastre/contract/dbt/origin';
import { logicalTypeOf, valueType } from '@cadastre/contract/logical-types';
import { NO_OWNER } from '@cadastre/contract/owner';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';
import { entryFinder } from '../names.ts';
import { markedIn } from '../privacy/marks.ts';
import { readEntityFiles } from './entity-files.ts';

/** What an entity file adds to a scanned asset's entry. */
export type Description = Partial<Pick<Entry, 'owner' | 'description' | 'inputs' | 'declared' | 'personal' | 'entity'>>;

type Named = Pick<Entry, 'name' | 'origin'> & Description;

/** Gives the description of each of some assets. They are all needed at once, because a short name may fit several. */
export type Describer = (assets: readonly Named[]) => (asset: Named) => Description;

export function declaredBy({ fields }: Contract): NonNullable<Entry['declared']> {
  return fields.map((field) => {
    const { name, description, logical_type: logical } = field;
    const type = valueType(field);
    // Such a logical type covers several column types and spellings, so no one cast would suit all that fits it.
    const isOpen = logical === 'any' || (logical && /^(date|timestamp|array|object)$/.test(logicalTypeOf(type)));
    const isRequired = !field.is_nullable && type === 'VARCHAR';
    return { name, type, description, ...(isOpen && { isOpen }), ...(isRequired && { isRequired }) };
  });
}

function descriptionOf(contract: Contract): Description {
  const facts = {
    ...(contract.owner !== NO_OWNER && { owner: contract.owner }),
    description: contract.description,
    inputs: contract.lineage.upstream,
    declared: declaredBy(contract),
    personal: namesOf(contract.fields.filter(({ is_pii }) => is_pii)),
  };
  return {
    ...facts,
    entity: { name: contract.entity, digest: createHash('sha1').update(JSON.stringify(facts)).digest('hex') },
  };
}

/** While a file has mistakes, its asset keeps what it had, so that a typo cannot bring personal values back. */
function lastDescription(
  { entity, owner, description, inputs, declared, personal = [] }: Named,
  marked: string[],
): Description {
  return {
    ...(entity && { entity, owner, description, inputs, declared }),
    personal: [...new Set([...personal, ...marked])],
  };
}

export async function describerOf(workspace: Workspace, places: readonly string[]): Promise<Describer> {
  // A workspace without entity files does not wait for their readers to load.
  if (!places.some((place) => /[*?{[]/.test(place) || existsSync(resolve(workspace.root, place))))
    return () => () => ({});
  const { declarations, problems } = await readEntityFiles(workspace, places);
  return (assets) => {
    const found = new Map<Named, Description>();
    const named = entryFinder(workspace, assets);
    for (const declaration of declarations) {
      const { outline, contract } = declaration;
      const table = assetNameIn(outline.sources);
      const [asset, other] = table === undefined ? [] : named(table);
      if (!asset || other || found.has(asset)) continue;
      found.set(asset, contract ? descriptionOf(contract) : lastDescription(asset, markedIn(declaration)));
    }
    return (asset) => found.get(asset) ?? (problems.length > 0 && asset.entity ? lastDescription(asset, []) : {});
  };
}

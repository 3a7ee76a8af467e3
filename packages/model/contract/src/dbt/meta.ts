import { isDictionary, isList, type Json, type Metadata } from '@cadastre/core/json';
import type { DbtColumn, DbtNode, DbtOwner } from './manifest.ts';

// dbt gives `meta` no meaning. These are the keys that projects and other catalogs commonly use.
const OWNER_KEYS = ['owner', 'owners', 'team'];
const PERSONAL =
  /^((contains|has|is)[_ -]?)?(pii|phi|sensitive|personal([_ -]?data)?)([_ -](type|level|category)|[:=/].*)?$/i;
const DENIAL = /^(false|no|none|0)?$/i;

const isKnownKey = (key: string): boolean =>
  PERSONAL.test(key) || [...OWNER_KEYS, 'contact', 'classification', 'external_location'].includes(key);

/** A table's own `meta` outranks that of its source. */
export function metaOf(holder: DbtNode | DbtColumn): Metadata {
  return { ...('source_meta' in holder && holder.source_meta), ...holder.config.meta, ...holder.meta };
}

/** A reason for each key of `meta` that is left out. */
export function unknownMeta(holder: DbtNode | DbtColumn): string[] {
  return Object.keys(metaOf(holder)).flatMap((key) =>
    isKnownKey(key) ? [] : `contracts have no place for the meta key ${key}`,
  );
}

export function tagsOf({ tags, config }: DbtNode | DbtColumn): string[] {
  return [...new Set([...tags, ...config.tags])].filter(Boolean);
}

export function textIn(value: Json | undefined): string | undefined {
  return (typeof value === 'string' && value.trim()) || undefined;
}

/** Whether `meta` or a tag marks something as personal. False only where it is denied in so many words. */
export function personalMark(holder: DbtNode | DbtColumn): boolean | undefined {
  const meta = metaOf(holder);
  const answers = Object.entries(meta).flatMap(([key, value]) =>
    PERSONAL.test(key) && value !== null ? isDictionary(value) || !DENIAL.test(String(value)) : [],
  );
  const labels = [...tagsOf(holder), textIn(meta.classification) ?? ''];
  const marks = labels.flatMap((label) =>
    PERSONAL.test(label) || /^pii[_ .-](?!free)/i.test(label) ? !/[:=]\s*(false|no|none)$/i.test(label) : [],
  );
  const all = [...answers, ...marks];
  return all.length ? all.includes(true) : undefined;
}

/** Whether a description calls its column personal, as in "The customer's name. PII." */
export function mentionsPersonal(description = ''): boolean {
  return /\bPII\b/.test(description) && !/\b(no|not|non|never|without)\b[^.]{0,30}\bPII\b/i.test(description);
}

export interface Owner {
  readonly owner?: string;
  readonly contact?: string;
}

function ownerIn(value: Json | undefined): Owner {
  if (isList(value)) return ownerIn(value[0]);
  if (!isDictionary(value)) return { owner: textIn(value) };
  const contact = textIn(isList(value.email) ? value.email[0] : value.email);
  return { owner: textIn(value.name) ?? contact, contact };
}

/** From `meta`, or else from an exposure's own owner, or else from the node's group. */
export function ownerOf(node: DbtNode, groups: ReadonlyMap<string, DbtOwner>): Owner {
  const meta = metaOf(node);
  const group = node.group ?? node.config.group;
  const declared = [node.owner, groups.get(group ?? '')].map((one) => ({
    name: one?.name ?? null,
    email: one?.email ?? [],
  }));
  const found = [...OWNER_KEYS.map((key) => meta[key]), ...declared, group].map(ownerIn).find(({ owner }) => owner);
  return { owner: found?.owner, contact: textIn(meta.contact) ?? found?.contact };
}

import { messageOf } from '@cadastre/core/errors';
import type { Scalar } from '@cadastre/core/json';
import type { Named, NamedQuery } from '@cadastre/registry/model';
import { get, patch, post, remove } from '../data/http.ts';
import { did } from '../data/registry.ts';
import { queryText } from '../router.ts';
import type { Asked } from './summary.ts';

export type Saved = 'named query' | 'dataset';

export interface Saving {
  readonly as: Saved;
  readonly named: Named & { readonly description?: string };
  /** Without one, the dataset is empty. */
  readonly asked?: Asked;
  /** Of a named query: each `$name`, with its default or null. */
  readonly parameters: Readonly<Record<string, Scalar | null>>;
  /** What the user has agreed to, after a refusal. */
  readonly consent?: 'replace' | 'namespace';
}

/** A named query is only its text, so the option has to be said there. */
export function sourceOf({ query, includeRetired }: Asked): string {
  return includeRetired ? `with include_retired = true\n${query}` : query;
}

async function replace({ as, named, asked, parameters }: Saving & { readonly asked: Asked }): Promise<void> {
  const which = { did: did(named) };
  if (as === 'dataset') {
    await post(`dataset/files/replace${queryText(which)}`, { selection: asked });
    if (named.description) await patch('dataset', which, { description: named.description });
    return;
  }
  const before = new Map(Object.entries((await get<NamedQuery>('named-query', which)).parameters));
  const kept = Object.entries(parameters).map(([name, value]) => [name, value ?? before.get(name) ?? null]);
  await post('named-queries?replace=true', { ...named, source: sourceOf(asked), parameters: Object.fromEntries(kept) });
}

/**
 * Tells whether it was saved. A request that is broken off may still be carried out, so a cancelled one is awaited,
 * and what it made is removed. Only a replacement cannot be undone.
 */
export async function save(saving: Saving, isCancelled: () => boolean): Promise<boolean> {
  const { as, named, asked, parameters, consent } = saving;
  if (asked && consent === 'replace') return replace({ ...saving, asked }).then(() => true);
  const namespace = { name: named.namespace };
  const removeNamespace = async (): Promise<unknown> => consent === 'namespace' && remove('namespace', namespace);
  if (consent === 'namespace') await post('namespaces', namespace);
  try {
    if (as === 'dataset') await post('datasets', { dataset: named, selection: asked });
    else await post('named-queries', { ...named, source: asked && sourceOf(asked), parameters });
  } catch (error) {
    // The refusal is what the user has to read.
    await removeNamespace().catch(() => {});
    throw error;
  }
  if (!isCancelled()) return true;
  await remove(as === 'dataset' ? 'dataset' : 'named-query', { did: did(named) }).catch((error) => {
    throw new Error(`${did(named)} was saved, and could not be removed again. ${messageOf(error)}`);
  });
  await removeNamespace();
  return false;
}

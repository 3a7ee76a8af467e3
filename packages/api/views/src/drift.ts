import { type DriftOptions, drift } from '@cadastre/catalog/drift/drift';
import type { DriftPage } from './schemas/assets.ts';
import type { Snapshot } from './snapshot.ts';

/** Compares entries with storage. By default it records the outcome, as the command does. */
export async function driftIn({ catalog, policy }: Snapshot, options: DriftOptions): Promise<Omit<DriftPage, 'next'>> {
  const comparedAt = new Date().toISOString();
  return { ...policy.drift(await drift(catalog, options)), comparedAt };
}

import { BUMPS, type Bump, type Change, largestBump } from '@cadastre/contract/diff/change';
import { diffContracts } from '@cadastre/contract/diff/contracts';
import { diffManifests } from '@cadastre/contract/diff/manifests';
import { historyChanges } from './lost-history.ts';
import type { Version } from './versions.ts';

export interface AssetChange extends Change {
  readonly asset: string;
}

export interface Comparison {
  readonly bump: Bump;
  /** The largest first. */
  readonly changes: readonly AssetChange[];
}

/** Assets are paired by name, unless each side has just one. */
export function pairs(before: readonly Version[], after: readonly Version[]): [Version, Version | undefined][] {
  const isSingle = before.length === 1 && after.length === 1;
  return before.map((old) => [old, after.find(({ name }) => isSingle || name === old.name)]);
}

async function changesOf(old: Version, now: Version | undefined): Promise<Change[]> {
  if (!now) return [{ bump: 'major', kind: 'asset-removed', message: 'the asset is removed' }];
  if (!old.manifest || !now.manifest) return diffContracts(old.contract, now.contract);
  return diffManifests(old.manifest, now.manifest, await historyChanges(old.manifest, now.manifest, now.filesAt));
}

export async function compareVersions(before: readonly Version[], after: readonly Version[]): Promise<Comparison> {
  const paired = pairs(before, after);
  const changes: AssetChange[] = [];
  for (const [old, now] of paired)
    for (const change of await changesOf(old, now)) changes.push({ asset: old.name, ...change });
  for (const { name } of after.filter((now) => !paired.some(([, other]) => other === now))) {
    changes.push({ asset: name, bump: 'minor', kind: 'asset-added', message: 'the asset is added' });
  }
  return { bump: largestBump(changes), changes: changes.sort((a, b) => BUMPS.indexOf(b.bump) - BUMPS.indexOf(a.bump)) };
}

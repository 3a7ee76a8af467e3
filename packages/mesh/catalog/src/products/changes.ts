import { findColumn } from '@cadastre/contract/columns';
import type { Bump } from '@cadastre/contract/diff/change';
import { allowanceOf, stepBetween } from '@cadastre/contract/semver';
import type { Contracts } from '../contracts/contracts.ts';
import type { Entry } from '../entry.ts';
import { reachOf } from '../lineage/reach.ts';

/** A product whose package has another version than at the last build. */
export interface VersionChange {
  readonly asset: string;
  readonly from: string;
  readonly to: string;
  readonly bump: Bump;
  /** The consumers that it breaks. */
  readonly reaches: readonly string[];
}

/** A major version that changes no column has changed something that holds for them all. */
function brokenColumns(old: Entry, now: Entry, isMajor: boolean): string[] | undefined {
  const changed = (old.declared ?? []).filter(({ name, type, promise }) => {
    const kept = findColumn(now.declared ?? [], name);
    return kept?.name !== name || kept.type !== type || (isMajor && promise !== undefined && kept.promise !== promise);
  });
  return changed.length === 0 && isMajor ? undefined : changed.map(({ name }) => name);
}

export async function versionChanges(before: readonly Entry[], contracts: Contracts): Promise<VersionChange[]> {
  const changes: VersionChange[] = [];
  for (const old of before) {
    const [now] = contracts.catalog.named(old.name);
    const [from, to] = [old.package?.version, now?.package?.version];
    if (!now || !from || !to || from === to || old.refused || now.packageFault) continue;
    const columns = brokenColumns(old, now, [allowanceOf(from, to), allowanceOf(to, from)].includes('major'));
    const reached = columns?.length === 0 ? [] : await reachOf(contracts, [{ asset: now.name, columns }]);
    changes.push({
      asset: old.name,
      from,
      to,
      bump: stepBetween(from, to),
      reaches: reached.map(({ asset }) => asset),
    });
  }
  return changes;
}

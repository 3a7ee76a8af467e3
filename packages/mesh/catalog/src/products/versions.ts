import type { KeptVersion } from '@cadastre/contract/history';
import { HISTORY_FILE } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { readIfPresent } from '@cadastre/system/files';
import { joinPath, shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, placeOf } from '../entry.ts';
import type { TablePrivacy } from '../privacy/table.ts';

export interface ShownVersion
  extends Pick<
    KeptVersion,
    'number' | 'fingerprint' | 'publishedAt' | 'rows' | 'files' | 'bytes' | 'changes' | 'releases'
  > {
  readonly current: boolean;
}

/** A product's kept versions, newest first, from its package's copy of the history. An installed package has none. */
export async function versionsOf(
  workspace: Workspace,
  { origin }: Entry,
  privacy: TablePrivacy,
): Promise<ShownVersion[]> {
  const file = joinPath(workspace.absolute(placeOf(origin)), HISTORY_FILE);
  const text = origin.kind === 'package' ? readIfPresent(file) : undefined;
  if (text === undefined) return [];
  const { parseHistory } = await import('@cadastre/contract/history');
  const named = ({ count, first }: KeptVersion['changes']['added']) => ({
    count,
    first: privacy.hidesPaths ? [] : first.map((folder) => privacy.text(folder)),
  });
  try {
    const { versions, current } = parseHistory(text, shortPath(file));
    return versions.toReversed().map(({ number, fingerprint, publishedAt, rows, files, bytes, changes, releases }) => ({
      ...{ number, current: number === current, fingerprint, publishedAt, rows, files, bytes, releases },
      changes: {
        ...changes,
        added: named(changes.added),
        changed: named(changes.changed),
        removed: named(changes.removed),
      },
    }));
  } catch (error) {
    // It is only a copy, which the next publish writes again.
    if (error instanceof InputError) return [];
    throw error;
  }
}

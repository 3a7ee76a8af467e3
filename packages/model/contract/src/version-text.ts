import { count, grouped } from '@cadastre/core/text';
import type { VersionChanges } from './history.ts';

/** What a version changed, in a line. */
export function changesText({ rows, definition, ...partitions }: VersionChanges): string {
  const parts = (['added', 'changed', 'removed'] as const).flatMap((verb) => {
    const { count: total, first } = partitions[verb];
    if (total === 0) return [];
    const more = total > first.length ? ` and ${grouped(total - first.length)} more` : '';
    return `${verb} ${first.length ? first.join(', ') + more : count(total, 'partition')}`;
  });
  const growth = rows === 0 ? [] : `${rows > 0 ? '+' : '-'}${count(Math.abs(rows), 'row')}`;
  return [growth, parts, definition.map((kind) => kind.replace('-', ' '))].flat().join('; ') || 'its description';
}

import type { Standing } from '@cadastre/catalog/state/verifications';
import { byteSize } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { Asset } from '@cadastre/operations/catalog/list';
import type { ReportTable } from '@cadastre/output/document';

export function standingText({ verifiedAt, status }: Standing): string {
  const time = verifiedAt ? `${verifiedAt.slice(0, 16).replace('T', ' ')} UTC` : 'never';
  if (status === null || status === 'fresh') return time;
  if (status === 'partial') return `${time}, only in part`;
  return `${time}, now ${status === 'unchecked' || status === 'unreadable' ? status : `stale (${status})`}`;
}

export function assetTable<T extends Asset>(entries: readonly T[], standingOf?: (entry: T) => Standing): ReportTable {
  return {
    head: ['Asset', 'Owner', 'Key', 'Files', 'Rows', 'Columns', 'Size', ...(standingOf ? ['Verified'] : [])],
    rows: entries.map((entry) => [
      `${entry.name}${entry.deprecated ? ' (deprecated)' : ''}`,
      entry.owner ?? '-',
      ...[
        `${keyText(entry.partitionKey)}${entry.unmeasured ? ' (unmeasured)' : ''}`,
        entry.files,
        entry.rows,
        entry.columns.length,
        byteSize(entry.bytes),
      ].map((cell) => (entry.refused ? '?' : cell)),
      ...(standingOf ? [standingText(standingOf(entry))] : []),
    ]),
  };
}

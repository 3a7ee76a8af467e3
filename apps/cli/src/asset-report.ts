import type { Entry } from '@cadastre/catalog/entry';
import { isUnmeasured } from '@cadastre/catalog/entry';
import type { Standing } from '@cadastre/catalog/state/verifications';
import { byteSize } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { Table } from '@cadastre/output/document';

export { assetJson } from '@cadastre/views/asset-json';
export { keyText };

export function standingText({ verifiedAt, status }: Standing): string {
  const time = verifiedAt ? `${verifiedAt.slice(0, 16).replace('T', ' ')} UTC` : 'never';
  if (status === null || status === 'fresh') return time;
  return `${time}, now ${status === 'unchecked' ? status : `stale (${status})`}`;
}

/** An entry, or an asset as a server lists it. */
type Listed = Pick<Entry, 'name' | 'owner' | 'partitionKey' | 'files' | 'rows' | 'columns' | 'bytes'> & {
  readonly unmeasured: boolean;
};

export function assetTable<T extends Entry | Listed>(
  entries: readonly T[],
  standingOf?: (entry: T) => Standing,
): Table {
  return {
    head: ['Asset', 'Owner', 'Key', 'Files', 'Rows', 'Columns', 'Size', ...(standingOf ? ['Verified'] : [])],
    rows: entries.map((entry) => [
      entry.name,
      entry.owner ?? '-',
      `${keyText(entry.partitionKey)}${('unmeasured' in entry ? entry.unmeasured : isUnmeasured(entry)) ? ' (unmeasured)' : ''}`,
      entry.files,
      entry.rows,
      entry.columns.length,
      byteSize(entry.bytes),
      ...(standingOf ? [standingText(standingOf(entry))] : []),
    ]),
  };
}

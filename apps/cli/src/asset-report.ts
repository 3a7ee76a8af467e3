import { type Entry, placeOf, subjectOf } from '@cadastre/catalog/entry';
import { isUnmeasured } from '@cadastre/catalog/unmeasured';
import type { Standing } from '@cadastre/catalog/verifications';
import { byteSize } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { Table } from '@cadastre/output/document';

/** An entry as commands print it, without what only the catalog needs. */
export function assetJson(entry: Entry) {
  const { name, owner, description, format, partitionKey, files, rows, bytes, columns, coverage, error } = entry;
  return {
    name,
    owner,
    description: description ?? null,
    subject: subjectOf(entry),
    package: entry.package ?? null,
    inputs: entry.inputs ?? [],
    source: entry.origin.source,
    path: placeOf(entry.origin),
    format,
    partitionKey,
    questions: entry.questions ?? {},
    unmeasured: isUnmeasured(entry),
    files,
    rows,
    bytes,
    columns,
    coverage,
    error: error ?? null,
  };
}

export { keyText };

export function standingText({ verifiedAt, status }: Standing): string {
  const time = verifiedAt ? `${verifiedAt.slice(0, 16).replace('T', ' ')} UTC` : 'never';
  if (status === null || status === 'fresh') return time;
  return `${time}, now ${status === 'unchecked' ? status : `stale (${status})`}`;
}

export function assetTable(entries: readonly Entry[], standingOf?: (entry: Entry) => Standing): Table {
  return {
    head: ['Asset', 'Owner', 'Key', 'Files', 'Rows', 'Columns', 'Size', ...(standingOf ? ['Verified'] : [])],
    rows: entries.map((entry) => [
      entry.name,
      entry.owner ?? '-',
      `${keyText(entry.partitionKey)}${isUnmeasured(entry) ? ' (unmeasured)' : ''}`,
      entry.files,
      entry.rows,
      entry.columns.length,
      byteSize(entry.bytes),
      ...(standingOf ? [standingText(standingOf(entry))] : []),
    ]),
  };
}

import { columnDescription, type Entry, isUnmeasured, placeOf, subjectOf } from '@cadastre/catalog/entry';
import type { Column } from '@cadastre/contract/columns';

/** An entry as commands and the API give it, without what only the catalog needs. */
export function assetJson(entry: Entry) {
  const { name, owner, description, format, partitionKey, files, rows, bytes, columns, coverage, error } = entry;
  const refused = entry.refused ?? false;
  return {
    name,
    owner,
    description: description ?? null,
    subject: subjectOf(entry),
    package: entry.package ?? null,
    deprecated: entry.deprecated ?? null,
    inputs: entry.inputs ?? [],
    uses: entry.columnLineage?.uses ?? {},
    source: entry.origin.source,
    path: placeOf(entry.origin),
    refused,
    format: refused ? null : format,
    partitionKey,
    questions: entry.questions ?? {},
    unmeasured: isUnmeasured(entry),
    files,
    rows: refused ? null : rows,
    bytes,
    unreadFiles: entry.unreadFiles ?? 0,
    columns: columns.map((column): Column & { description?: string } => ({
      ...column,
      description: columnDescription(entry, column.name),
    })),
    coverage,
    error: error ?? null,
  };
}
